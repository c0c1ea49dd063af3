// Package releaserule reads how a repository releases its provider, and describes that as the
// config's release section.
//
//   - rule.go finds the commands that make a release. They stand in a workflow (workflow.go), in
//     GoReleaser's config (goreleaser.go), in a Makefile (makefile.go) or in a script.
//   - Package shell follows those commands at a sample tag, and makes their edits in memory.
//   - components.go compares the components that they build with the committed sources, and
//     images.go turns the difference into keys. files.go finds the other files that they publish.
//   - section.go puts the providers together, and text.go spells them.
package releaserule

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// sampleVersion is the tag at which the rule is followed. Wherever it turns up, the rule uses the version.
const (
	sampleVersion = "v" + sampleNumber
	sampleNumber  = "987.654.321"
)

// Request is what there is to read.
type Request struct {
	*survey.Repository
	Rules     *shell.Script            // the commands that the user gave, or nil
	Generated map[string][]byte        // the sources that are not committed, as the config's targets write them
	OutputOf  func(name string) string // what one of the new targets writes, or ""
	Options   pipeline.Options
}

// Rule is what a repository's release rule publishes.
type Rule struct {
	repo       *survey.Repository
	outputOf   func(name string) string
	file       string // where the rule stands, or "" if none was found
	metadata   string
	components []*components
	shipped    []shell.File // the other files beside them
	written    []shell.File // all that it writes on the way
	remarks
}

// reader follows commands as CI would run them.
type reader struct {
	Request
	ci         *shell.Project
	unfollowed string // a workflow that publishes components, although none of its steps was seen to write them
}

// run is what one make target, job or script leaves behind.
type run struct {
	name, file string
	written    []shell.File
	files      []shell.File // those of written that may be for the release
	components []*components
}

// Read returns nil if the repository has no metadata.yaml, and so is no provider.
func Read(ctx context.Context, request Request) *Rule {
	rule := &Rule{repo: request.Repository, outputOf: request.OutputOf, metadata: metadataFile(request.Repository)}
	if rule.metadata == "" {
		return nil
	}
	r := &reader{Request: request}
	r.ci = &shell.Project{Files: r.Tree, Original: func(name string) string { return name }, Version: sampleVersion}
	r.ci.Build = func(dir string, flags shell.Flags, edits []shell.File) (shell.Text, string) {
		return r.buildEdited(ctx, dir, flags, edits), ""
	}
	r.ci.GoReleaser = r.goReleaserCommands
	// CI comes first, since it may give make other goals and variables than the Makefile suggests.
	for _, follow := range []func(context.Context) []run{
		r.followWorkflows, r.followGoReleaser, r.followMakefiles, r.followGivenRules, r.followScripts,
	} {
		if runs := follow(ctx); hasComponents(runs) {
			rule.take(runs)
			break
		}
	}
	if r.unfollowed != "" && !strings.HasPrefix(rule.file, ".github/") {
		rule.doubt("init could not follow how %s makes the components that it publishes", r.unfollowed)
	}
	return rule
}

// metadataFile returns clusterctl's metadata that lies nearest to the top, or "".
func metadataFile(repo *survey.Repository) string {
	candidates := slice.Filter(repo.Files, func(name string) bool {
		isOwn := !repo.Ignored[name] && !survey.IsExample(name) && !isForTests(name)
		return isOwn && path.Base(name) == config.MetadataName && strings.Contains(repo.Text[name], "releaseSeries")
	})
	if len(candidates) == 0 {
		return ""
	}
	return slices.MinFunc(candidates, compareDepths)
}

func isForTests(name string) bool {
	return strings.Contains(name, "test") || strings.Contains(name, "e2e")
}

func compareDepths(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") }

func (r *reader) followGivenRules(ctx context.Context) []run {
	if r.Rules == nil {
		return nil
	}
	return []run{r.newRun(ctx, "", cmp.Or(r.Rules.Name, "--rules"), r.ci.Read(ctx, *r.Rules).Files)}
}

func (r *reader) followScripts(ctx context.Context) (runs []run) {
	for _, name := range r.Scripts {
		if isReleaseName(survey.Stem(name)) && strings.Contains(r.ReadText(name), "components") {
			files := r.ci.RunScript(ctx, name, versionVariables()).Files
			runs = append(runs, r.newRun(ctx, survey.Stem(name), name, files))
		}
	}
	return runs
}

var releaseWord = memo.Regexp(`release|components|manifests|dist|publish`)

func isReleaseName(name string) bool {
	return releaseWord().MatchString(name) && !survey.HasOtherPurpose(name)
}

// newRun finds the components among some files. It prefers the uploaded files, and then those in the project.
func (r *reader) newRun(ctx context.Context, name, file string, written []shell.File) run {
	uploaded := slice.Filter(written, func(f shell.File) bool { return f.IsAsset })
	choices := [][]shell.File{uploaded, slice.Without(written, shell.File.IsOutside)}
	hasSome := func(files []shell.File) bool { return slices.ContainsFunc(files, r.isComponents) }
	found := run{name: name, file: file, written: written, files: slice.Find(choices, hasSome)}
	if found.files == nil {
		found.files = written
	}
	var all []*components
	for _, file := range slice.Filter(found.files, r.isComponents) {
		if c := r.componentsOf(ctx, file, written); c != nil {
			all = append(all, c)
		}
	}
	// A step may write components for its tests on the way.
	found.components = slice.Without(all, func(c *components) bool {
		isBetter := func(other *components) bool { return other.name == c.name && other.missing == "" }
		return c.missing != "" && slices.ContainsFunc(all, isBetter)
	})
	return found
}

// isComponents is false for a source of that name, which the rule may have copied along with config/.
func (r *reader) isComponents(file shell.File) bool {
	isSource := r.Read[file.CopyOf] && path.Base(file.CopyOf) == path.Base(file.Name)
	return survey.IsComponentsName(file.Name) && !isSource && hasFixedName(file)
}

// hasFixedName is false for a file that is named after the version, which the config cannot say.
func hasFixedName(file shell.File) bool {
	return withoutMarkers(path.Base(file.Name)) == path.Base(file.Name)
}

func hasComponents(runs []run) bool {
	return slices.ContainsFunc(runs, func(r run) bool { return len(r.components) > 0 })
}

func (r run) isPublishable() bool {
	return slice.All(r.components, func(c *components) bool { return c.missing == "" })
}

// compareRuns puts the likelier release first. A longer name is that of a variant, as in release-manifests-debug.
func compareRuns(a, b run) int {
	rank := func(r run) []int {
		return []int{survey.OneIf(r.isPublishable()), survey.OneIf(strings.HasPrefix(r.name, "release")), -len(r.name)}
	}
	return slices.Compare(rank(b), rank(a))
}

// take takes each components file from the best run that writes it, and the other files from all that agree.
func (rule *Rule) take(runs []run) {
	slices.SortStableFunc(runs, compareRuns)
	runs = slice.Filter(runs, rule.takeComponents)
	dirs := slice.Set(slice.Map(rule.components, func(c *components) string { return c.dir }))
	taken := slice.Set(slice.Map(rule.components, func(c *components) string { return c.name }))
	for _, r := range runs {
		rule.written = append(rule.written, r.written...)
		if len(r.components) == 0 && dirs["."] { // what it writes at the top need not be for the release
			continue
		}
		for _, file := range r.files {
			name := path.Base(file.Name)
			if dirs[path.Dir(file.Name)] && !taken[name] {
				taken[name] = true
				rule.shipped = append(rule.shipped, file)
			}
		}
	}
}

// takeComponents reports whether a run agrees with those before it.
func (rule *Rule) takeComponents(r run) (agrees bool) {
	agrees = true
	for _, c := range r.components {
		chosen := slice.Find(rule.components, func(other *components) bool { return other.name == c.name })
		if chosen == nil {
			c.writtenBy = r.name
			rule.file = cmp.Or(rule.file, r.file)
			rule.components = append(rule.components, c)
			continue
		}
		if c.missing != "" || slices.Equal(c.sources, chosen.sources) && maps.Equal(c.images, chosen.images) {
			continue
		}
		agrees = false
		remark := rule.doubt
		if strings.HasPrefix(r.name, chosen.writtenBy+"-") { // it is named as a variant
			remark = rule.note
		}
		remark("init followed %s, but %s writes another %s", chosen.writtenBy, r.name, c.name)
	}
	return agrees
}

// buildEdited builds a directory as kustomize would find it after some commands.
func (r *reader) buildEdited(ctx context.Context, dir string, flags shell.Flags, edits []shell.File) shell.Text {
	contents := map[string][]byte{}
	maps.Copy(contents, r.Generated)
	for _, file := range edits {
		if file.Text.Text != "" {
			contents[file.Name] = []byte(file.Text.Text)
		}
	}
	text, reads := r.BuildWith(ctx, dir, survey.OrderOf(flags), contents, r.Options)
	built := shell.Text{Text: text}
	for _, file := range edits {
		if slices.Contains(reads, file.Name) || r.ByDir[dir].HasRead(file.Name) {
			built.Lost = cmp.Or(built.Lost, file.Lost)
			built.Images = append(built.Images, file.Images...)
		}
	}
	return built
}
