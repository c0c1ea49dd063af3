package impact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// judge holds what all templates of a comparison share.
type judge struct {
	Options
	ctx        context.Context
	comparison *pipeline.Comparison
	past, now  *side

	noSchemas error // why some of the config's CRDs are missing
	images    memo.Map[string, []string]
}

// side is the project at one of the two times.
type side struct {
	runner    *pipeline.Runner
	isPast    bool
	project   *project.Project
	templates map[string]*template // by id
}

// template is one version of a file that users may get.
type template struct {
	side   *side
	id     string // the output, or else the provider and the file's name in the release
	target *plan.Target

	built   *pipeline.Result
	objects *project.Template        // nil if it cannot be read as objects
	traced  func() *project.Template // the same with its sources
	lineSet func() map[string]bool
}

func newJudge(ctx context.Context, comparison *pipeline.Comparison, options Options) *judge {
	past := &side{runner: comparison.Past, isPast: true, templates: map[string]*template{}}
	now := &side{runner: comparison.Now, templates: map[string]*template{}}
	today, then := now.runner.Plan.Config, past.runner.Plan.Config
	hadOwnRelease := then.Release != nil && then != today
	switch {
	case today.Release == nil:
		now.listAll()
		past.listAll()
		now.addHandWritten(past, (*plan.Target).IsKept)
	case hadOwnRelease:
		now.listReleased(ctx, today)
		past.listReleased(ctx, then)
	default:
		now.listReleased(ctx, today)
		past.listReleased(ctx, today)
	}
	if today.Release == nil || !hadOwnRelease {
		past.addHandWritten(now, func(*plan.Target) bool { return true })
	}
	return &judge{Options: options, ctx: ctx, comparison: comparison, past: past, now: now}
}

// listAll takes the outputs, the kept files, and the classes that clusterctl would find beside them.
func (s *side) listAll() {
	p := s.runner.Plan
	files := p.Kept(p.Targets)
	for _, target := range p.Targets {
		if !target.IsBuildOnly() {
			files = append(files, target.Output)
		}
	}
	for _, inOneDir := range slice.GroupBy(files, path.Dir) {
		files = append(files, project.ClassFilesBeside(p, inOneDir[0])...)
	}
	for _, file := range files {
		s.add(file, file)
	}
}

func (s *side) listReleased(ctx context.Context, cfg *config.Config) {
	published, _ := release.PublishedFiles(ctx, s.runner, cfg) // release and lint report a wrong section
	for _, file := range published {
		s.add(path.Join(string(file.Provider), file.Name), file.Source)
	}
}

// addHandWritten adds the files that only the other side's config knows, as before a move to overlays.
func (s *side) addHandWritten(other *side, mayBeFile func(*plan.Target) bool) {
	for id, t := range other.templates {
		if s.templates[id] == nil && mayBeFile(t.target) && s.runner.Plan.Tree.IsFile(t.output()) {
			s.add(id, t.output())
		}
	}
}

func (s *side) add(id, file string) {
	if !manifest.IsYAMLName(id) {
		return
	}
	t := &template{side: s, id: id, target: cmp.Or(s.runner.Plan.Producer(file), plan.KeptTarget(file))}
	t.traced = sync.OnceValue(func() *project.Template { return s.project.Traced(t.target) })
	t.lineSet = sync.OnceValue(func() map[string]bool { return lineSetOf(string(t.built.Data)) })
	s.templates[id] = t
}

// lastingFlavors returns the flavors that are not new.
func (j *judge) lastingFlavors(changes []*change) []*template {
	return slice.Without(j.now.flavors(), func(t *template) bool {
		return slices.ContainsFunc(changes, func(c *change) bool { return c.after == t && c.before == nil })
	})
}

func (s *side) flavors() []*template {
	return slice.Filter(slices.SortedFunc(maps.Values(s.templates), compareTemplates), (*template).isFlavor)
}

// compareTemplates puts the default flavor first, and outputs near the top of the project before those of its tests.
func compareTemplates(a, b *template) int {
	depth := func(t *template) int { return strings.Count(t.output(), "/") }
	order := func(t *template) string {
		flavor, isFlavor := capi.FlavorOf(t.name())
		return fmt.Sprint(path.Dir(t.output()), " ", !isFlavor, " ", flavor)
	}
	return cmp.Or(depth(a)-depth(b), cmp.Compare(order(a), order(b)), cmp.Compare(a.id, b.id))
}

// openProjects prepares both sides to be read with today's settings. Only today has CRDs, since
// users upgrade the provider before they apply its templates. Missing CRDs stop no other verdict.
func (j *judge) openProjects() (err error) {
	today := j.now.runner.Plan
	withoutSchemas := *today.Config
	withoutSchemas.Schemas = nil
	modules := &crd.Modules{}
	open := func(s *side, cfg *config.Config) (err error) {
		schemas := crd.Loader{
			Config: cfg, Files: today.Tree, NoExec: j.NoExec, Cache: s.runner.Cache(), Modules: modules,
		}
		setup := project.Setup{Schemas: schemas, ShowSecrets: j.ShowSecrets}
		s.project, err = project.New(j.ctx, project.Subject{Runner: s.runner}, setup)
		return err
	}
	failure := open(j.now, today.Config)
	if failure != nil {
		err = open(j.now, &withoutSchemas)
	}
	j.noSchemas = errors.Join(failure, modules.Err())
	return errors.Join(err, open(j.past, &withoutSchemas))
}

func (t *template) output() string { return t.target.Output }

// name is the file's name for users.
func (t *template) name() string { return path.Base(t.id) }

func (t *template) dir() string { return path.Dir(t.id) }

func (t *template) isForClusterctl() bool {
	switch {
	case t == nil:
		return false
	case t.objects == nil:
		return t.isFlavor()
	}
	isRenamedFlavor := t.isFlavor() && t.name() != path.Base(t.output()) // by the release
	return isRenamedFlavor || t.objects.IsForClusterctl()
}

func (t *template) isFlavor() bool {
	_, isFlavor := capi.FlavorOf(t.name())
	return isFlavor
}

// shortName is the flavor, or else the file's name.
func (t *template) shortName() string {
	if flavor, isFlavor := capi.FlavorOf(t.name()); isFlavor {
		return cmp.Or(flavor, "default")
	}
	return t.name()
}

// title names the template in a sentence.
func (t *template) title() string {
	switch flavor, isFlavor := capi.FlavorOf(t.name()); {
	case !isFlavor:
		return "template " + code(t.name())
	case flavor == "":
		return "default flavor"
	default:
		return "flavor " + code(flavor)
	}
}

// topOfSource is the first line of the template's kustomization or file.
func (t *template) topOfSource() finding.Pos {
	if len(t.target.Sources) == 0 {
		return t.target.Entry.Pos("run")
	}
	from := t.target.Sources[0]
	if files := source.KustomizationFiles(t.side.runner.Plan.Tree, from); len(files) > 0 {
		from = files[0]
	}
	return finding.Pos{File: from, Line: 1}
}
