package project

import (
	"bytes"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// built returns the template of another target, or nil for a file that is not meant to be YAML.
func (p *Project) built(target *plan.Target) (*Template, error) {
	p.dependOnTarget(target)
	return p.targets.Get(target, func() (*Template, error) { return p.root.ofTarget(target) })
}

// plainFile returns the template for another file of the project, which is its own source.
func (p *Project) plainFile(name string) (*Template, error) {
	p.dependOnFile(name)
	return p.files.Get(name, func() (*Template, error) { return p.root.ReadFile(name) })
}

// ReadFile returns the template for a file of the project.
func (p *Project) ReadFile(name string) (*Template, error) {
	file, err := p.Plan.Tree.Read(name)
	if err != nil {
		return nil, source.Unreadable(finding.Pos{File: name}, "this file", err)
	}
	return p.ofFile(name, &tree.File{Path: name, Data: file.Data})
}

func (p *Project) ofTarget(target *plan.Target) (*Template, error) {
	p.dependOnTarget(target)
	t, err := p.traceTarget(target)
	return t, finding.Join(finding.Reaching(target.Output, finding.All(err)))
}

func (p *Project) traceTarget(target *plan.Target) (*Template, error) {
	built := p.Runner.Result(p.Ctx, target)
	switch {
	case built.Failed():
		return nil, finding.Join(built.Errors)
	case !target.IsKustomized() && !manifest.IsYAMLName(target.Output):
		return nil, nil
	}
	traced, gaps, err := p.traceAroundGaps(built)
	if err != nil {
		return nil, err
	}
	t := p.newTemplate(target.Output, built.Data, traced)
	t.Target = target
	t.setGaps(gaps)
	switch {
	case target.IsRun():
		t.File = target.Output
	case target.IsFile() && bytes.Equal(built.Data, built.Built):
		t.File = target.Sources[0]
	}
	return t, nil
}

// traceAroundGaps traces a result. If it is not YAML, it tries again without the lines that are left to variables.
func (p *Project) traceAroundGaps(built *pipeline.Result) (*trace.Template, unfilled.Gaps, error) {
	traced, err := p.Runner.Trace(p.Ctx, built)
	if err == nil {
		return traced, nil, nil
	}
	blanked := *built
	data, gaps := unfilled.BlankGaps(built.Data, built.Data)
	blanked.Data = data
	blanked.Built, _ = unfilled.BlankGaps(built.Built, built.Built)
	traced, err = p.Runner.Trace(p.Ctx, &blanked)
	return traced, gaps, err
}

// setGaps records the documents that have a gap, and that their objects are not checked in full.
func (t *Template) setGaps(gaps unfilled.Gaps) {
	t.gaps = gaps
	t.Trace.Documents = slice.Without(t.Trace.Documents, gaps.Touch) // in the branches of an if, a key may come twice
	for _, o := range slice.Filter(t.Objects, (*Object).HasGap) {
		t.Skip(Skip{
			What: "the values of the " + o.ID.String(),
			Why:  "a part of the object is only YAML once it is filled in",
		})
	}
}

// ofFile returns a template whose findings point at a file.
func (p *Project) ofFile(name string, file *tree.File) (*Template, error) {
	documents, gaps, err := unfilled.DecodeAroundGaps(file.Path, file.Data, file.Data)
	if err != nil {
		return nil, err
	}
	traced := trace.OfFile(file.Path, trace.ObjectsOf(documents))
	traced.Documents = documents
	t := p.newTemplate(name, file.Data, traced)
	t.File = file.Path
	t.setGaps(gaps)
	return t, nil
}

// Untraced returns the template of a target without its history, so its lines are those of the output. That
// saves building the target again. objects may be nil, or else those that the caller has parsed from data.
func (p *Project) Untraced(target *plan.Target, data []byte, objects []manifest.Object) (t *Template, err error) {
	if objects != nil {
		t = p.newTemplate(target.Output, data, trace.OfFile(target.Output, objects))
	} else {
		t, err = p.ofFile(target.Output, &tree.File{Path: target.Output, Data: data})
	}
	if err != nil {
		return nil, err
	}
	t.Target = target
	return t, nil
}

// Traced returns the template of a target with its sources, or nil if it cannot be read as objects.
func (p *Project) Traced(target *plan.Target) *Template {
	t, _ := p.built(target) // lint reports the reason
	return t
}
