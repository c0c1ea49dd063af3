package lint

import (
	"context"
	"slices"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// project is what a rule may know beyond its template. Each part is worked out
// when a rule first asks, so that a narrow selection stays quick.
type project struct {
	ctx      context.Context
	runner   *pipeline.Runner
	plan     *plan.Plan
	settings config.Lint
	schemas  *crd.Set
	options  Options
	skips    skipList
	given    []*template // the files that were named, which may lie anywhere

	sources func() []pipeline.Sources // of all targets
	classes func() []*object          // of all targets
	targets memo.Map[*plan.Target, *template]
	files   memo.Map[string, *template]
	texts   memo.Map[string, lines]
	ignores memo.Map[string, map[string][]int]
}

func newProject(ctx context.Context, runner *pipeline.Runner, schemas crd.Loader, options Options) (*project, error) {
	p := &project{ctx: ctx, runner: runner, plan: runner.Plan, settings: schemas.Config.Lint, schemas: &crd.Set{}, options: options}
	p.classes = sync.OnceValue(p.findClasses)
	p.sources = sync.OnceValue(func() []pipeline.Sources {
		all, _ := runner.Sources(ctx, p.plan.Targets) // check sees that ctx ended
		return all
	})
	var err error
	if !p.isDisabled(schemaRule) {
		p.schemas, err = schemas.Load(ctx)
	}
	return p, err
}

func (p *project) isDisabled(rule string) bool { return slices.Contains(p.settings.Disable, rule) }

// open returns the templates of a subject, and an error for each that cannot be had.
func (p *project) open(subject Subject) (templates []*template, failures []error, err error) {
	keep := func(t *template, err error) {
		if err != nil {
			failures = append(failures, err)
		} else if t != nil && !slices.Contains(templates, t) {
			templates = append(templates, t)
		}
	}
	for _, file := range subject.Files {
		keep(p.files.Get(file.Path, func() (*template, error) { return p.ofFile(file) }))
	}
	p.given = slices.Clone(templates)
	if _, err := p.runner.Run(p.ctx, subject.Targets); err != nil {
		return nil, nil, err
	}
	if err := p.traceAll(subject.Targets); err != nil {
		return nil, nil, err
	}
	for _, target := range subject.Targets {
		keep(p.built(target))
	}
	for _, name := range p.plan.Kept(subject.Targets) {
		if manifest.IsYAMLName(name) {
			keep(p.plainFile(name))
		}
	}
	return templates, failures, nil
}

// traceAll prepares the templates of targets side by side.
func (p *project) traceAll(targets []*plan.Target) error {
	_, err := pipeline.Each(p.ctx, p.runner.Jobs(), targets, func(target *plan.Target) error {
		_, err := p.built(target)
		return err
	})
	return err
}

// built returns a target's template, or nil for a file that is not meant to be YAML.
func (p *project) built(target *plan.Target) (*template, error) {
	return p.targets.Get(target, func() (*template, error) {
		t, err := p.ofTarget(target)
		return t, finding.Join(finding.Reaching(target.Output, finding.All(err)))
	})
}

func (p *project) ofTarget(target *plan.Target) (*template, error) {
	result := p.runner.Result(p.ctx, target)
	if result.Failed() {
		return nil, finding.Join(result.Errors)
	}
	if target.IsFile() {
		if !manifest.IsYAMLName(target.Output) {
			return nil, nil
		}
		name := target.Output
		if target.Entry.Processor == "" {
			name = target.Sources[0]
		}
		t, err := p.ofFile(tree.NewFile(name, result.Data))
		if err == nil {
			t.name, t.target = target.Output, target
		}
		return t, err
	}
	sources := p.runner.SourcesOf(p.ctx, target)
	if sources.Err != nil {
		return nil, sources.Err
	}
	t := &template{project: p, name: target.Output, target: target, graphs: sources.Graphs}
	objects, err := t.parse(target.Output, result.Data)
	if err != nil {
		return nil, err
	}
	traced, err := engine.Trace(t.graphs, objects)
	if err != nil {
		return nil, err
	}
	return t.with(traced), nil
}

// plainFile returns the template for a file of the project that is its own source.
func (p *project) plainFile(name string) (*template, error) {
	return p.files.Get(name, func() (*template, error) {
		file, err := p.plan.Tree.Read(name)
		if err != nil {
			return nil, source.Unreadable(finding.Pos{File: name}, "it", err)
		}
		return p.ofFile(&tree.File{Path: name, Data: file.Data})
	})
}

// lines returns the text of a source, or none if it cannot be read.
func (p *project) lines(name string) lines {
	text, _ := p.texts.Get(name, func() (lines, error) {
		for _, t := range p.given {
			if t.file == name {
				return splitLines(t.data), nil
			}
		}
		file, err := p.plan.Tree.Read(name)
		if err != nil {
			return nil, err
		}
		return splitLines(file.Data), nil
	})
	return text
}
