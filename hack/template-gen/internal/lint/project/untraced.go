package project

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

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
