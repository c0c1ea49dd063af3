package release

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const builtMode = 0o644

// gathering collects a provider's assets, and all that is wrong with them.
type gathering struct {
	*provider
	plan     *plan.Plan
	files    *tree.Tree // includes the outputs that are not committed
	repo     repository
	byName   map[string]*asset // in lower case, since some file systems ignore case
	renamed  map[string]bool   // the sources that release.files gives another name
	problems []*finding.Finding
	warnings []*finding.Finding
}

func (p *provider) gathering(ctx context.Context, runner *pipeline.Runner, repo repository) *gathering {
	return &gathering{
		provider: p, plan: runner.Plan, files: runner.Files(ctx), repo: repo,
		byName: map[string]*asset{}, renamed: map[string]bool{},
	}
}

// gather lists and reads the provider's assets.
func (g *gathering) gather(ctx context.Context, runner *pipeline.Runner) error {
	g.metadata = g.add(g.settings.Pos("metadata"), config.MetadataName, g.settings.MetadataFile())
	g.addComponents()
	g.addFiles()
	g.addTemplates()
	g.checkNames()
	if len(g.problems) == 0 {
		if err := g.load(ctx, runner); err != nil {
			return err
		}
	}
	slices.SortStableFunc(g.assets, func(a, b *asset) int { return cmp.Compare(a.name, b.name) })
	return finding.Join(g.problems)
}

func (g *gathering) fail(problems ...*finding.Finding) { g.problems = append(g.problems, problems...) }

func (g *gathering) warn(problem *finding.Finding) {
	g.warnings = append(g.warnings, problem.AsWarning())
}

// add lists a file of the release. load reads it later.
func (g *gathering) add(pos finding.Pos, name, from string) *asset {
	other := g.byName[strings.ToLower(name)]
	if other != nil && other.source == from {
		return other
	}
	a := &asset{name: name, source: from, mode: builtMode}
	switch {
	case !g.exists(pos, from):
	case other != nil:
		g.fail(finding.At(pos, "%s and %s would both be %s in the release", other.source, from, name).
			Then("leave one out, or give it another name under release.files with {from: PATH, to: NAME}"))
	case strings.EqualFold(name, checksumsName):
		g.fail(finding.At(pos, "%s would overwrite the release's own %s", from, checksumsName).
			Then("leave it out, or give it another name"))
	default:
		g.byName[strings.ToLower(name)] = a
		g.assets = append(g.assets, a)
	}
	return a
}

func (g *gathering) exists(pos finding.Pos, from string) bool {
	_, err := g.files.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		g.fail(finding.At(pos, "the release needs %s, which does not exist", from).
			Then("create it, or correct the path, which is relative to the config"))
	} else if err != nil {
		g.fail(finding.All(source.Unreadable(pos, from, err))...)
	}
	return err == nil
}

func (g *gathering) addComponents() {
	components := g.settings.Components
	for _, name := range slices.Sorted(maps.Keys(components)) {
		pos, sources := g.settings.Pos("components", name), components[name]
		switch {
		case output.CheckName(name) != nil || strings.ContainsAny(name, `/\`):
			g.fail(finding.At(pos, "the components file cannot be called %.60q", name).
				Then("use a name without a directory, such as infrastructure-components.yaml"))
		case len(sources) == 0 || slices.Contains(sources, ""):
			g.fail(finding.At(pos, "%s has no source", name).
				Then("name the directory or the file to make it from, such as config/default"))
		default:
			parts := []*asset{g.add(pos, name, path.Clean(sources[0]))}
			for _, from := range sources[1:] {
				from = path.Clean(from)
				if g.exists(pos, from) {
					parts = append(parts, &asset{name: name, source: from, mode: builtMode})
				}
			}
			for _, part := range parts {
				part.isComponents, part.isBuilt = true, g.files.IsDir(part.source)
			}
			g.assets = append(g.assets, parts[1:]...)
		}
	}
	if len(components) == 0 {
		g.warn(finding.At(g.settings.Pos(),
			"the release has no components file, so clusterctl cannot install the provider").
			Then("add release.components, such as {%s: config/default}", g.kind.ComponentsName()))
	}
}

func (g *gathering) addTemplates() {
	targets, texts := g.plan.Targets, g.settings.Templates
	if texts == nil && g.settings.IsListed && g.kind != clusterctl.Infrastructure {
		return // clusterctl reads templates from no other type
	}
	if texts != nil {
		selectors := make([]plan.Selector, len(texts))
		for i, text := range texts {
			selectors[i] = plan.Selector{Text: text, Path: path.Clean(text)}
			if len(g.plan.Matching(selectors[i:i+1])) == 0 {
				problem := g.plan.NoMatch(selectors[i])
				problem.Pos = g.settings.Pos("templates", strconv.Itoa(i))
				g.fail(problem)
			}
		}
		targets = g.plan.Matching(selectors)
	}
	names := g.plan.Kept(targets)
	for _, target := range plan.Templates(targets) {
		if !target.IsBuildOnly() {
			names = append(names, target.Output)
		}
	}
	for _, name := range names {
		if !g.renamed[name] {
			g.add(g.settings.Pos("templates"), path.Base(name), name)
		}
	}
}

func (g *gathering) addFiles() {
	for i, file := range g.settings.Files {
		pos, matches := g.settings.Pos("files", strconv.Itoa(i)), []string{path.Clean(file.From)}
		if _, err := g.files.Stat(matches[0]); err != nil && tree.IsGlob(file.From) {
			matches = g.files.Glob(file.From)
		}
		// A directory brings its files, so ** must not add them a second time.
		matches = slice.Without(matches, func(match string) bool {
			holds := func(dir string) bool { return dir != match && tree.Within(dir, match) }
			return slices.ContainsFunc(matches, holds)
		})
		switch {
		case len(matches) == 0 || file.From == "":
			g.fail(finding.At(pos, "%q matches nothing", file.From).
				Then("correct the path, which is relative to the config"))
		case slices.ContainsFunc(matches, func(match string) bool { return output.CheckName(path.Base(match)) != nil }):
			g.fail(finding.At(pos, "%s cannot be released as a whole", file.From).
				Then("list the files and directories in it"))
		case file.To == "":
			for _, match := range matches {
				g.addTree(pos, path.Base(match), match, nil)
			}
		case output.CheckName(file.To) != nil || strings.HasSuffix(file.To, "/"):
			g.fail(finding.At(pos, "a file of the release cannot be called %.60q", file.To).
				Then("set `to` to a name such as cluster-template.yaml"))
		case len(matches) > 1:
			g.fail(finding.At(pos, "%s matches %d paths, and they cannot all be %s", file.From, len(matches), file.To).
				Then("write one item for each, or remove `to`"))
		default:
			g.renamed[matches[0]] = true
			g.addTree(pos, path.Clean(file.To), matches[0], nil)
		}
	}
}

// addTree adds a file, or a directory with everything in it. above lists the directories that lead to it.
func (g *gathering) addTree(pos finding.Pos, name, from string, above []string) {
	entry, err := g.files.Stat(from)
	switch {
	case err == nil && g.repo.holds(g.files.Abs(entry.Path)): // skip earlier releases
	case err != nil || !entry.IsDir:
		g.add(pos, name, from)
	case slices.Contains(above, entry.Path):
		g.fail(finding.In(from, "cannot be released: %v", tree.ErrLinkLoop).Then("remove the link"))
	default:
		children, err := g.files.List(from)
		if err != nil {
			g.fail(finding.All(source.Unreadable(pos, from, err))...)
		}
		for _, child := range children {
			g.addTree(pos, path.Join(name, child), path.Join(from, child), append(above, entry.Path))
		}
	}
}

func (g *gathering) checkNames() {
	for _, a := range g.assets {
		for dir := path.Dir(a.name); dir != "."; dir = path.Dir(dir) {
			if other := g.byName[strings.ToLower(dir)]; other != nil {
				g.fail(finding.In(other.source, "this file and a directory would both be %s in the release", dir).
					Then("leave one out, or give it another name"))
				return
			}
		}
		if stem, isYML := strings.CutSuffix(a.name, ".yml"); isYML && isTemplateName(a.name) {
			g.warn(finding.In(a.source, "clusterctl only finds templates that end in .yaml").
				Then("rename the file, or add {from: %s, to: %s.yaml} to release.files", a.source, stem))
		}
	}
	if len(g.settings.Provider.Plugin) > 0 && g.plugin == nil {
		at := g.settings.Pos("provider", "plugin")
		g.warn(finding.At(at, "the plugin does not run, because provider.config is not set").
			Then("add config: {} to run it"))
	}
}

// Published is a file of a release, apart from the components and the metadata.
type Published struct {
	Provider clusterctl.ProviderType
	Name     string // in the release
	Source   string // an output, or another file of the project
}

// PublishedFiles lists what a config's release section takes from a project, and builds nothing.
// It leaves out what is missing, which the release itself reports.
func PublishedFiles(ctx context.Context, runner *pipeline.Runner, cfg *config.Config) (all []Published, err error) {
	releases, err := cfg.Releases()
	for _, settings := range releases {
		p := &provider{settings: settings, kind: clusterctl.ProviderTypeOf(settings.Provider.Type)}
		g := p.gathering(ctx, runner, repository{})
		g.addFiles()
		g.addTemplates()
		for _, a := range g.assets {
			all = append(all, Published{g.kind, a.name, a.source})
		}
	}
	return all, err
}
