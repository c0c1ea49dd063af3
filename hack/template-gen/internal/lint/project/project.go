// Package project is what a lint rule sees. A target, a kept file and any other file
// all become a Template, in which every value knows its place in the sources.
//
// Templates are checked one at a time. Each leaves a small Result, which is cached
// with a list of the files that its check read. Rules about the whole project work on those results.
package project

import (
	"context"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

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
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Subject is what to check, in one state of a project.
type Subject struct {
	Runner  *pipeline.Runner
	Targets []*plan.Target
	Kept    []string     // the hand-written templates of the selected entries
	Files   []*tree.File // named on the command line
}

// Setup is how a project is checked.
type Setup struct {
	Schemas     crd.Loader // its config also gives the lint settings
	ShowSecrets bool
	Reference   bool            // kustomize's own library built the outputs
	Check       func(*Template) // runs the rules on one template
}

// Project is what a rule may know beyond its template. A rule reads only through
// the project that it is given, so that the cache learns what its findings depend on.
type Project struct {
	*shared
	Plan *plan.Plan    // its tree has the outputs as they are built now
	read *dependencies // nil unless this is the view for one template
}

// shared is common to all views of a project. Each part is worked out when a rule
// first asks for it, so that a narrow selection stays quick.
type shared struct {
	Ctx      context.Context
	Subject  Subject
	Runner   *pipeline.Runner
	Setup    Setup
	Settings config.Lint
	schemas  *crd.Set
	server   *server.Server
	cache    *cache.Cache // nil for none
	key      string
	root     *Project    // the view that records nothing
	given    []*Template // the files that were named, which may lie anywhere
	Skips    []Skip      // of the rules about the whole project

	Readers      func() readers
	allClasses   func() []*Object
	results      memo.Map[string, *Result]
	targets      memo.Map[*plan.Target, *Template] // only those that another template needs
	files        memo.Map[string, *Template]       // likewise
	texts        memo.Map[string, Lines]
	secretTexts  memo.Map[scopedText, bool]
	repeatedKeys memo.Map[*source.YAML, []*finding.Finding]
}

// New loads the schemas and the named files. It builds nothing yet.
func New(ctx context.Context, subject Subject, setup Setup) (*Project, error) {
	subject.Targets = plan.Templates(subject.Targets)
	p := &Project{Plan: planOfOutputs(ctx, subject.Runner), shared: &shared{
		Ctx: ctx, Subject: subject, Runner: subject.Runner, Setup: setup, Settings: setup.Schemas.Config.Lint,
	}}
	p.root = p
	if !p.Runner.HasOutsideValues() && !setup.Reference { // a cached finding could quote such a value
		p.cache = p.Runner.Cache()
	}
	if err := p.loadSchemas(); err != nil {
		return nil, err
	}
	p.server = server.New(p.schemas)
	p.key = p.settingsKey(setup.Schemas.Config, setup.Schemas.Files)
	p.Readers = sync.OnceValue(p.findReaders)
	p.allClasses = sync.OnceValue(p.findClasses)
	for _, file := range subject.Files {
		t, err := p.files.Get(file.Path, func() (*Template, error) { return p.ofFile(file.Path, file) })
		if err == nil { // checkGiven reports the error
			t.isGiven = true
			p.given = append(p.given, t)
		}
	}
	return p, nil
}

// planOfOutputs returns a copy of the runner's plan, whose tree has the outputs as they are built now.
// It leaves out the pages, which have nothing to check, and whose reading a file does not make it used.
func planOfOutputs(ctx context.Context, runner *pipeline.Runner) *plan.Plan {
	p := *runner.Plan
	p.Targets, p.Inactive = plan.Templates(p.Targets), plan.Templates(p.Inactive)
	var outputs memo.Map[string, *tree.File] // so that each is hashed once
	p.Tree = runner.Files(ctx).Fresh(func(output string) (*tree.File, error) {
		return outputs.Get(output, func() (*tree.File, error) { return runner.Files(ctx).Read(output) })
	})
	return &p
}

func (p *Project) loadSchemas() (err error) {
	if p.IsDisabled("schema") {
		p.schemas = &crd.Set{}
		return nil
	}
	p.schemas, err = p.Setup.Schemas.Load(p.Ctx)
	if err != nil {
		return err
	}
	for _, dir := range p.schemas.Unbuilt {
		what := "what " + dir + " patches in the CRDs"
		p.Skip(Skip{Rule: "schema", What: what, Why: "that kustomization does not build"})
	}
	return nil
}

// IsDisabled reports whether the config switches a rule off.
func (p *Project) IsDisabled(rule string) bool { return slices.Contains(p.Settings.Disable, rule) }

// AllKept returns the hand-written templates of the project, whatever is selected.
func (p *Project) AllKept() []string { return p.Plan.Kept(p.Plan.Targets) }

// classes returns the ClusterClasses of the project, whatever is selected.
func (p *Project) classes() []*Object {
	classes := p.allClasses()
	p.dependOnClasses(classes)
	return classes
}

// Lines returns the text of a source, or none if it cannot be read.
func (p *Project) Lines(name string) Lines {
	p.dependOnFile(name)
	text, _ := p.texts.Get(name, func() (Lines, error) {
		if given := slice.Find(p.Subject.Files, func(file *tree.File) bool { return file.Path == name }); given != nil {
			return SplitLines(given.Data), nil
		}
		file, err := p.root.Plan.Tree.Read(name)
		if err != nil {
			return nil, err
		}
		return SplitLines(file.Data), nil
	})
	return text
}

// DuplicateKeys checks a source once for all the targets that share it.
func (p *Project) DuplicateKeys(file *source.YAML) []*finding.Finding {
	found, _ := p.repeatedKeys.Get(file, func() ([]*finding.Finding, error) {
		return DuplicateKeysIn(file.File, file.Documents), nil
	})
	return found
}

// DuplicateKeysIn finds the keys that are given twice in the documents of a file.
func DuplicateKeysIn(file string, documents []*yaml.Node) (found []*finding.Finding) {
	for _, document := range documents {
		found = append(found, manifest.DuplicateKeys(file, document)...)
	}
	return found
}
