package lint

import (
	"errors"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// result is all that is kept of a template once it is checked. The exported fields are cached.
type result struct {
	Name     string
	NotYAML  bool
	Findings []*finding.Finding
	Skips    []Skip
	NoSchema map[Kind]int

	Untraced   bool          // the build could not be followed step by step
	Selectors  []selectorUse // for dead-patch
	SourceDirs []string      // for unused-file

	failure   error // why the template could not be checked
	schemaErr error // a file of CRDs that it needs does not parse
}

func (p *project) checkTarget(target *plan.Target) *result {
	return p.checkOnce(targetID(target), target.Output, func(view *project) (*template, error) { return view.ofTarget(target) })
}

func (p *project) checkKept(name string) *result {
	return p.checkOnce(name, name, func(view *project) (*template, error) {
		if !manifest.IsYAMLName(name) {
			return nil, nil
		}
		return view.readFile(name)
	})
}

// checkGiven does not use the cache, since the file may be stdin or lie outside the project.
func (p *project) checkGiven(file *tree.File) *result {
	t, err := p.plainFile(file.Path) // newProject has read it
	return p.runRules(file.Path, t, err)
}

func (p *project) checkOnce(id, name string, open func(view *project) (*template, error)) *result {
	r, _ := p.results.Get(id, func() (*result, error) {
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

// runRules takes the outcome of opening a template. That is nil for a file that is not meant to be YAML.
func (p *project) runRules(name string, t *template, failure error) *result {
	switch {
	case failure != nil:
		return &result{Name: name, failure: failure}
	case t == nil:
		return &result{Name: name, NotYAML: true, Skips: []Skip{{Why: "lint reads only .yaml and .yml files", Targets: []string{name}}}}
	}
	r := t.result
	for _, rule := range Rules() {
		if rule.each != nil && !p.isDisabled(rule.Name) {
			r.Findings = append(r.Findings, rule.sign(finding.Reaching(name, rule.each(p, t)))...)
		}
	}
	if p.isDisabled(schemaRule) {
		return r
	}
	for _, o := range t.objects {
		if verdict, err := o.verdict(); err != nil {
			r.schemaErr = errors.Join(r.schemaErr, err)
		} else if !verdict.HasSchema && o.ID.Kind != "" {
			t.lacksSchema(o.ID)
		}
	}
	return r
}

// lacksSchema counts an object that was not checked against a schema.
func (t *template) lacksSchema(id manifest.ID) {
	t.resultMu.Lock()
	defer t.resultMu.Unlock()
	t.result.NoSchema[Kind{Group: id.Group, Kind: id.Kind}]++
}
