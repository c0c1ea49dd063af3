package project

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

// CheckSubject checks each template of the subject, in parallel.
func (p *Project) CheckSubject() ([]*Result, error) {
	if _, err := p.Runner.Run(p.Ctx, p.Subject.Targets); err != nil {
		return nil, err
	}
	var checks []func() *Result
	isGiven := map[string]bool{}
	for _, file := range p.Subject.Files {
		if !isGiven[file.Path] {
			isGiven[file.Path] = true
			checks = append(checks, func() *Result { return p.checkGiven(file) })
		}
	}
	for _, target := range p.Subject.Targets {
		checks = append(checks, func() *Result { return p.checkTarget(target) })
	}
	for _, name := range p.Subject.Kept {
		if !isGiven[name] {
			checks = append(checks, func() *Result { return p.CheckKept(name) })
		}
	}
	return pipeline.Each(p.Ctx, p.Runner.Jobs(), checks, func(check func() *Result) *Result { return check() })
}

func (p *Project) checkTarget(target *plan.Target) *Result {
	open := func(view *Project) (*Template, error) { return view.ofTarget(target) }
	return p.checkOnce(targetID(target), target.Output, open)
}

// CheckKept checks a hand-written template of the project.
func (p *Project) CheckKept(name string) *Result {
	return p.checkOnce(name, name, func(view *Project) (*Template, error) {
		if !manifest.IsYAMLName(name) {
			return nil, nil
		}
		return view.ReadFile(name)
	})
}

// checkGiven does not use the cache, since the file may be stdin or lie outside the project.
func (p *Project) checkGiven(file *tree.File) *Result {
	t, err := p.plainFile(file.Path) // New has read it
	return p.runRules(file.Path, t, err)
}

func (p *Project) checkOnce(id, name string, open func(view *Project) (*Template, error)) *Result {
	r, _ := p.results.Get(id, func() (*Result, error) {
		if r := p.cachedResult(id); r != nil {
			return r, nil
		}
		view := p.recording()
		t, err := open(view)
		r := view.runRules(name, t, err)
		view.store(id, r)
		return r, nil
	})
	return r
}

// runRules takes the results of opening a template. Both are nil for a file that is not meant to be YAML.
func (p *Project) runRules(name string, t *Template, failure error) *Result {
	switch {
	case failure != nil:
		return &Result{Name: name, Failure: failure}
	case t == nil:
		skip := Skip{Why: "lint reads only .yaml and .yml files", Targets: []string{name}}
		return &Result{Name: name, NotYAML: true, Skips: []Skip{skip}}
	}
	p.Setup.Check(t)
	return t.Result
}
