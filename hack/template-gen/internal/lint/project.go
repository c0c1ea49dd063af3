package lint

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// project is what a rule may know beyond its template. A rule reads only through
// the project that it is given, so that the cache learns what its findings depend on.
type project struct {
	*shared
	plan *plan.Plan    // its tree has the outputs as they are built now
	read *dependencies // nil unless this is the view for one template
}

// shared is common to all views of a project. Each part is worked out when a rule
// first asks for it, so that a narrow selection stays quick.
type shared struct {
	ctx        context.Context
	subject    Subject
	runner     *pipeline.Runner
	options    Options
	settings   config.Lint
	hasSchemas bool
	schemas    *crd.Set
	server     *server.Server
	cache      *cache.Cache // nil for none
	key        string
	root       *project    // the view that records nothing
	given      []*template // the files that were named, which may lie anywhere
	skips      []Skip      // of the rules about the whole project

	readers      func() readers
	allClasses   func() []*object
	results      memo.Map[string, *result]
	targets      memo.Map[*plan.Target, *template] // only those that another template needs
	files        memo.Map[string, *template]       // likewise
	texts        memo.Map[string, lines]
	repeatedKeys memo.Map[*source.YAML, []*finding.Finding]
	ignores      memo.Map[string, map[string][]int]
}

func newProject(ctx context.Context, subject Subject, schemas crd.Loader, options Options) (p *project, err error) {
	p = &project{plan: new(*subject.Runner.Plan), shared: &shared{
		ctx: ctx, subject: subject, runner: subject.Runner, options: options,
		settings: schemas.Config.Lint, hasSchemas: len(schemas.Config.Schemas) > 0, schemas: &crd.Set{},
	}}
	if !p.runner.HasOutsideValues() && !options.Reference { // a finding may quote a value
		p.cache = p.runner.Cache()
	}
	var outputs memo.Map[string, *tree.File] // so that each is hashed once
	p.plan.Tree = p.runner.Files(ctx).Fresh(func(output string) (*tree.File, error) {
		return outputs.Get(output, func() (*tree.File, error) { return p.runner.Files(ctx).Read(output) })
	})
	if !p.isDisabled(schemaRule) {
		if p.schemas, err = schemas.Load(ctx); err != nil {
			return nil, err
		}
	}
	p.root, p.server, p.key = p, server.New(p.schemas), p.settingsKey(schemas.Config, schemas.Files)
	p.readers, p.allClasses = sync.OnceValue(p.findReaders), sync.OnceValue(p.findClasses)
	for _, file := range subject.Files {
		if t, err := p.files.Get(file.Path, func() (*template, error) { return p.ofFile(file) }); err == nil {
			p.given, t.isGiven = append(p.given, t), true
		}
	}
	return p, nil
}

func (p *project) isDisabled(rule string) bool { return slices.Contains(p.settings.Disable, rule) }

// allKept returns the hand-written templates of the project, whatever is selected.
func (p *project) allKept() []string { return p.plan.Kept(p.plan.Targets) }

// classes returns the ClusterClasses of the project, whatever is selected.
func (p *project) classes() []*object {
	classes := p.allClasses()
	p.dependOnClasses(classes)
	return classes
}

// built returns the template of another target, or nil for a file that is not meant to be YAML.
func (p *project) built(target *plan.Target) (*template, error) {
	p.dependOnTarget(target)
	return p.targets.Get(target, func() (*template, error) { return p.root.ofTarget(target) })
}

// plainFile returns the template for another file of the project, which is its own source.
func (p *project) plainFile(name string) (*template, error) {
	p.dependOnFile(name)
	return p.files.Get(name, func() (*template, error) { return p.root.readFile(name) })
}

func (p *project) readFile(name string) (*template, error) {
	file, err := p.plan.Tree.Read(name)
	if err != nil {
		return nil, source.Unreadable(finding.Pos{File: name}, "this file", err)
	}
	return p.ofFile(&tree.File{Path: name, Data: file.Data})
}

func (p *project) ofTarget(target *plan.Target) (*template, error) {
	p.dependOnTarget(target)
	t, err := p.traceTarget(target)
	return t, finding.Join(finding.Reaching(target.Output, finding.All(err)))
}

func (p *project) traceTarget(target *plan.Target) (*template, error) {
	built := p.runner.Result(p.ctx, target)
	switch {
	case built.Failed():
		return nil, finding.Join(built.Errors)
	case !target.IsKustomized() && !manifest.IsYAMLName(target.Output):
		return nil, nil
	}
	traced, err := p.runner.Trace(p.ctx, built)
	if err != nil {
		return nil, err
	}
	t := p.newTemplate(target.Output, built.Data, traced)
	switch t.target = target; {
	case target.IsRun():
		t.file = target.Output
	case target.IsFile() && bytes.Equal(built.Data, built.Built):
		t.file = target.Sources[0]
	}
	return t, nil
}

// lines returns the text of a source, or none if it cannot be read.
func (p *project) lines(name string) lines {
	p.dependOnFile(name)
	text, _ := p.texts.Get(name, func() (lines, error) {
		if i := slices.IndexFunc(p.subject.Files, func(file *tree.File) bool { return file.Path == name }); i >= 0 {
			return splitLines(p.subject.Files[i].Data), nil
		}
		file, err := p.root.plan.Tree.Read(name)
		if err != nil {
			return nil, err
		}
		return splitLines(file.Data), nil
	})
	return text
}
