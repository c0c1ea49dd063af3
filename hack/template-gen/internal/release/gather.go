package release

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const (
	metadataName = "metadata.yaml"
	builtMode    = 0o644
)

// content is what goes into a release.
type content struct {
	config   *config.Config
	assets   []*asset // by name
	metadata *asset
	warnings []*finding.Finding
}

// gathering collects the content, and all that is wrong with it.
type gathering struct {
	content
	plan     *plan.Plan
	files    *tree.Tree // with the outputs on top, for those that are not committed
	repo     repository
	byName   map[string]*asset // in lower case, as some file systems compare
	problems []*finding.Finding
}

func gather(ctx context.Context, runner *pipeline.Runner, repo repository) (*content, error) {
	cfg := runner.Plan.Config
	g := &gathering{content: content{config: cfg}, plan: runner.Plan, files: runner.Files(ctx), repo: repo, byName: map[string]*asset{}}
	g.metadata = g.add(cfg.Pos("release", "metadata"), metadataName, path.Clean(cmp.Or(cfg.Release.Metadata, metadataName)))
	g.addComponents()
	g.addTemplates()
	g.addFiles()
	g.checkNames()
	if len(g.problems) == 0 {
		if err := g.load(ctx, runner); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(g.assets, func(a, b *asset) int { return cmp.Compare(a.name, b.name) })
	return &g.content, finding.Join(g.problems)
}

func (g *gathering) fail(problem *finding.Finding) { g.problems = append(g.problems, problem) }

func (g *gathering) warn(problem *finding.Finding) {
	g.warnings = append(g.warnings, problem.AsWarning())
}

// add names an asset, which load then reads.
func (g *gathering) add(pos finding.Pos, name, from string) *asset {
	other := g.byName[strings.ToLower(name)]
	if other != nil && other.source == from {
		return other
	}
	a := &asset{name: name, source: from, mode: builtMode}
	switch _, err := g.files.Stat(from); {
	case errors.Is(err, fs.ErrNotExist):
		g.fail(finding.At(pos, "the release needs %s, which does not exist", from).Then("create it, or correct the path; it is relative to the config"))
	case err != nil:
		g.problems = append(g.problems, finding.All(source.Unreadable(pos, from, err))...)
	case other != nil:
		g.fail(finding.At(pos, "%s and %s would both be %s in the release", other.source, from, name).Then("leave one out, or rename it"))
	case strings.EqualFold(name, checksumsName):
		g.fail(finding.At(pos, "%s would be the release's own %s", from, checksumsName).Then("leave it out, or rename it"))
	default:
		g.byName[strings.ToLower(name)], g.assets = a, append(g.assets, a)
	}
	return a
}

func (g *gathering) addComponents() {
	components := g.config.Release.Components
	for _, name := range slices.Sorted(maps.Keys(components)) {
		pos, from := g.config.Pos("release", "components", name), path.Clean(components[name])
		switch {
		case output.CheckName(name) != nil || strings.ContainsAny(name, `/\`):
			g.fail(finding.At(pos, "the components file cannot be called %.60q", name).Then("give it a name without a directory, such as infrastructure-components.yaml"))
		case components[name] == "":
			g.fail(finding.At(pos, "%s has no source", name).Then("name the directory or the file that it is made from"))
		default:
			a := g.add(pos, name, from)
			a.isComponents, a.isBuilt = true, g.files.IsDir(from)
		}
	}
	if len(components) == 0 {
		g.warn(finding.At(g.config.Pos("release"), "the release has no components, so clusterctl can make clusters from it but not install it").Then("name them with components"))
	}
}

func (g *gathering) addTemplates() {
	targets := g.plan.Targets
	if texts := g.config.Release.Templates; texts != nil {
		selectors := make([]plan.Selector, len(texts))
		for i, text := range texts {
			selectors[i] = plan.Selector{Text: text, Path: path.Clean(text)}
			if len(g.plan.Matching(selectors[i:i+1])) == 0 {
				problem := g.plan.NoMatch(selectors[i])
				problem.Pos = g.config.Pos("release", "templates", strconv.Itoa(i))
				g.fail(problem)
			}
		}
		targets = g.plan.Matching(selectors)
	}
	names := g.plan.Kept(targets)
	for _, target := range targets {
		names = append(names, target.Output)
	}
	for _, name := range names {
		g.add(g.config.Pos("release", "templates"), path.Base(name), name)
	}
}

func (g *gathering) addFiles() {
	for i, pattern := range g.config.Release.Files {
		pos, matches := g.config.Pos("release", "files", strconv.Itoa(i)), []string{path.Clean(pattern)}
		if _, err := g.files.Stat(matches[0]); err != nil && tree.IsGlob(pattern) {
			matches = g.files.Glob(pattern)
		}
		if len(matches) == 0 || pattern == "" {
			g.fail(finding.At(pos, "%q matches nothing", pattern).Then("correct it; paths are relative to the config"))
			continue
		}
		for _, match := range matches {
			// What ** finds within a directory that it found too comes with that directory.
			if slices.ContainsFunc(matches, func(dir string) bool { return dir != match && tree.Within(dir, match) }) {
				continue
			}
			if name := path.Base(match); output.CheckName(name) != nil {
				g.fail(finding.At(pos, "%s cannot be released as a whole", match).Then("name the files and directories within it"))
			} else {
				g.addTree(pos, name, match, nil)
			}
		}
	}
}

// addTree adds a file, or a directory with all that it holds. above are the directories on the way to it.
func (g *gathering) addTree(pos finding.Pos, name, from string, above []string) {
	entry, err := g.files.Stat(from)
	switch {
	case err == nil && g.repo.holds(g.files.Abs(entry.Path)): // no release takes in an earlier one
	case err != nil || !entry.IsDir:
		g.add(pos, name, from)
	case slices.Contains(above, entry.Path):
		g.fail(finding.In(from, "cannot be released: %v", tree.ErrLinkLoop).Then("remove the link"))
	default:
		children, err := g.files.List(from)
		if err != nil {
			g.problems = append(g.problems, finding.All(source.Unreadable(pos, from, err))...)
		}
		for _, child := range children {
			g.addTree(pos, path.Join(name, child), path.Join(from, child), append(above, entry.Path))
		}
	}
}

func (g *gathering) checkNames() {
	for _, a := range g.assets {
		top, _, isNested := strings.Cut(a.name, "/")
		if other := g.byName[strings.ToLower(top)]; isNested && other != nil {
			g.fail(finding.In(other.source, "would be %s in the release, which is a directory there", top).Then("leave one out, or rename it"))
			return
		}
		if isTemplateName(a.name) && path.Ext(a.name) == ".yml" {
			g.warn(finding.In(a.source, "clusterctl looks only for templates that end in .yaml").Then("rename it"))
		}
	}
	if provider := g.config.Release.Provider; len(provider.Plugin) > 0 && (provider.Config.IsZero() || manifest.IsNull(&provider.Config)) {
		g.warn(finding.At(g.config.Pos("release", "provider", "plugin"), "the plugin is not called, since provider.config is not set").Then("add config: {} to call it"))
	}
}

// load reads or builds each asset, and refuses an output that is not current.
func (g *gathering) load(ctx context.Context, runner *pipeline.Runner) error {
	var outputs, builds []*plan.Target
	var built []*asset
	for _, a := range g.assets {
		if a.isBuilt {
			builds, built = append(builds, g.plan.TargetFor(a.source)), append(built, a)
			a.isKustomized = true
		} else if entry, _ := g.files.Stat(a.source); g.plan.Producer(entry.Path) != nil {
			outputs = append(outputs, g.plan.Producer(entry.Path))
			a.isKustomized = !g.plan.Producer(entry.Path).IsFile()
		}
	}
	found, err := runner.Verify(ctx, outputs, false)
	if err != nil {
		return err
	}
	results, err := runner.Run(ctx, builds)
	if err != nil {
		return err
	}
	warnings, err := pipeline.Problems(results)
	g.warnings, g.problems = finding.Merge(slices.Concat(g.warnings, found.Warnings, warnings)), finding.Merge(finding.All(errors.Join(found.Err, err)))
	for _, check := range found.Checks {
		isReleased := slices.ContainsFunc(g.assets, func(a *asset) bool { return a.source == check.Path })
		switch {
		case !found.Fails(check) || check.Status == pipeline.Orphan && isReleased:
		case check.Status == pipeline.Orphan:
			g.warn(finding.In(check.Path, "is an orphan, and is not released").Then("prune it, or list it under keep"))
		case check.Status == pipeline.Missing:
			g.fail(finding.In(check.Path, "is missing, and a release takes no stale templates").Then("run `template-gen generate`"))
		default:
			g.fail(finding.In(check.Path, "is stale, and a release takes no stale templates").Then("run `template-gen generate`"))
		}
	}
	if len(g.problems) > 0 {
		return nil
	}
	for i, a := range built {
		a.data = results[i].Data
	}
	for _, a := range g.assets {
		if !a.isBuilt {
			g.read(a)
		}
	}
	return nil
}

func (g *gathering) read(a *asset) {
	entry, _ := g.files.Stat(a.source)                             // add has checked it
	if info, err := os.Stat(g.files.Abs(entry.Path)); err == nil { // an output that is not committed may be absent
		a.mode = info.Mode().Perm()
	}
	switch file, err := g.files.Read(a.source); {
	case errors.Is(err, tree.ErrTooLarge) && !manifest.IsYAMLName(a.name):
		a.large = g.files.Abs(entry.Path)
	case err != nil:
		g.problems = append(g.problems, finding.All(source.Unreadable(finding.Pos{File: a.source}, a.source, err))...)
	default:
		if a.data = file.Data; a.isText() && manifest.IsYAMLName(a.name) {
			a.data = manifest.Clean(a.data) // so that a checkout on Windows gives the same release
		}
	}
}
