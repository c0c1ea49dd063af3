package adopt

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// This file follows the repository's release rule. The rule's edits are made in memory, and
// the components are built with them, so what the rule would publish is known as text.

// sampleVersion is the tag at which the rule is followed. Wherever it turns up, the rule uses the version.
const sampleVersion = "v987.654.321"

var (
	componentsName = regexp.MustCompile(`^[\w.-]*components[\w.-]*\.ya?ml$`)
	releaseName    = regexp.MustCompile(`release|components|manifests|dist`)
)

// releaseRule is what a repository's release rule publishes. It is empty if there is no such rule.
type releaseRule struct {
	file       string // the Makefile or the script
	components []*components
	shipped    []shell.File // the other files beside them
}

// releaseRun is one goal that may make a release.
type releaseRun struct {
	name       string
	file       string
	files      []shell.File
	components []*components
}

// readReleaseRule returns nil if the config needs no release section.
func (f *pairing) readReleaseRule(ctx context.Context, before *configFile, request Request) *releaseRule {
	if before.mentions("release") || f.metadataFile() == "" {
		return nil
	}
	ci := &shell.Project{Files: f.tree, Original: func(name string) string { return name }, Version: sampleVersion}
	ci.Build = func(dir string, flags shell.Flags, edits []shell.File) shell.Built {
		return shell.Built{Text: f.buildEdited(ctx, dir, flags, edits, request.Options)}
	}
	runs := f.followMakefile(ctx, ci, ".")
	if !hasComponents(runs) { // each provider may have a Makefile of its own
		for _, dir := range f.makefileDirs {
			if dir != "." && !otherPurpose.MatchString(strings.ReplaceAll(dir, "/", "-")) {
				runs = append(runs, f.followMakefile(ctx, ci, dir)...)
			}
		}
	}
	if request.Rules != nil && !hasComponents(runs) {
		runs = append(runs, f.releaseRun("", cmp.Or(request.Rules.Name, before.name), ci.Read(ctx, *request.Rules)))
	}
	for _, name := range f.scripts {
		if !hasComponents(runs) && isReleaseName(stem(name)) && strings.Contains(f.readText(name), "components") {
			runs = append(runs, f.releaseRun(stem(name), name, ci.Run(ctx, scriptRun(name, versionVariables()))))
		}
	}
	return chooseRuns(runs)
}

func isReleaseName(name string) bool {
	return releaseName.MatchString(name) && !otherPurpose.MatchString(name)
}

func hasComponents(runs []releaseRun) bool {
	return slices.ContainsFunc(runs, func(run releaseRun) bool { return len(run.components) > 0 })
}

// versionVariables are the names under which CI passes the version.
func versionVariables() map[string]string {
	return map[string]string{"RELEASE_TAG": sampleVersion, "RELEASE_VERSION": sampleVersion, "VERSION": sampleVersion, "TAG": sampleVersion}
}

// followMakefile follows the goal release. If that writes no components, it follows each goal that may.
func (f *pairing) followMakefile(ctx context.Context, ci *shell.Project, dir string) (runs []releaseRun) {
	read, err := ci.Makefile(ctx, makefile.Call{Dir: dir, Env: versionVariables()})
	if err != nil { // readGoals has warned of it
		return nil
	}
	valueOf := func(name string) string { return strings.TrimSpace(unknown.WithoutUnset(read.Value(name))) }
	production := cmp.Or(valueOf("PROD_REGISTRY"), valueOf("PRODUCTION_REGISTRY"))
	follow := func(name string) releaseRun {
		run := f.followGoal(ctx, ci, dir, name)
		if production == "" || run.isPublishable() {
			return run
		}
		if other := f.followGoal(ctx, ci, dir, name, "REGISTRY="+production); other.isPublishable() {
			return other
		}
		return run
	}
	if whole := follow("release"); len(whole.components) > 0 {
		return []releaseRun{whole}
	}
	for _, name := range read.Targets() {
		if isReleaseName(name) || !otherPurpose.MatchString(name) && strings.Contains(textOf(read.Recipe(name)), "components") {
			runs = append(runs, follow(name))
		}
	}
	return runs
}

func (f *pairing) followGoal(ctx context.Context, ci *shell.Project, dir, name string, variables ...string) releaseRun {
	read, err := ci.Makefile(ctx, makefile.Call{Dir: dir, Args: append(variables, name), Env: versionVariables()})
	if err != nil {
		return releaseRun{}
	}
	return f.releaseRun(name, f.makefileIn(dir), ci.Run(ctx, read.Make(name)))
}

func (f *pairing) releaseRun(name, file string, result shell.Result) releaseRun {
	run := releaseRun{name: name, file: file, files: result.Files}
	for _, written := range result.Files {
		// The rule may work on a copy of config/, which may hold a file of such a name.
		isSource := written.CopyOf != "" && f.read[written.CopyOf] && path.Base(written.CopyOf) == path.Base(written.Name)
		if !componentsName.MatchString(path.Base(written.Name)) || isSource {
			continue
		}
		if c := f.componentsOf(written, result.Files); c != nil {
			run.components = append(run.components, c)
		}
	}
	return run
}

func (run releaseRun) isPublishable() bool {
	return !slices.ContainsFunc(run.components, func(c *components) bool { return c.missing != "" })
}

// chooseRuns takes each components file from the best goal that writes it, and the other files from all.
func chooseRuns(runs []releaseRun) *releaseRule {
	rank := func(run releaseRun) []int {
		return []int{oneIf(run.isPublishable()), oneIf(strings.HasPrefix(run.name, "release")), len(run.files)}
	}
	slices.SortStableFunc(runs, func(a, b releaseRun) int { return slices.Compare(rank(b), rank(a)) })
	rule := &releaseRule{}
	taken, dirs := map[string]bool{}, map[string]bool{}
	for _, run := range runs {
		for _, c := range run.components {
			if !taken[c.name] {
				taken[c.name], dirs[c.dir] = true, true
				rule.file, rule.components = cmp.Or(rule.file, run.file), append(rule.components, c)
			}
		}
	}
	for _, run := range runs {
		if len(run.components) == 0 && dirs["."] { // what it writes at the top need not be for the release
			continue
		}
		for _, file := range run.files {
			if name := path.Base(file.Name); dirs[path.Dir(file.Name)] && !taken[name] {
				taken[name], rule.shipped = true, append(rule.shipped, file)
			}
		}
	}
	return rule
}

// buildEdited builds a directory as kustomize would find it after some commands.
func (r *repository) buildEdited(
	ctx context.Context, dir string, flags shell.Flags, edits []shell.File, options pipeline.Options,
) shell.Text {
	committed := r.byDir[dir]
	isEdited := func(file shell.File) bool { return committed.hasRead(file.Name) }
	if committed != nil && committed.graph != nil && !slices.ContainsFunc(edits, isEdited) {
		return shell.Text{Text: committed.builtIn(orderOf(flags))}
	}
	contents := map[string][]byte{}
	for _, file := range edits {
		if file.Text.Text != "" {
			contents[file.Name] = []byte(file.Text.Text)
		}
	}
	edited := &overlay{dir: dir, needs: source.Options{Unrestricted: true}}
	options.Cache, options.Progress = nil, nil
	runner := pipeline.New(&plan.Plan{Config: config.Default(), Tree: r.tree.WithEdits(contents)}, options)
	result := runner.Result(ctx, edited.target(orderOf(flags)))
	built, reads := shell.Text{Text: string(result.Data)}, result.Reads.Files()
	for _, file := range edits {
		if slices.Contains(reads, file.Name) || isEdited(file) {
			built.Lost, built.Images = cmp.Or(built.Lost, file.Lost), append(built.Images, file.Images...)
		}
	}
	return built
}
