package processor

import (
	"context"

	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/gotemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
)

// goTemplate is Go's text/template between << and >>.
type goTemplate struct{}

func (goTemplate) Variables(_ context.Context, t Template) ([]vars.Variable, error) {
	return gotemplate.Variables(t.Name, templateText(t))
}

func (goTemplate) Render(_ context.Context, t Template, values vars.Values) ([]byte, error) {
	return gotemplate.Render(t.Name, templateText(t), values)
}

func templateText(t Template) []byte {
	if t.Sources != nil { // kustomize printed it
		return gotemplate.Restore(t.Data)
	}
	return t.Data
}
