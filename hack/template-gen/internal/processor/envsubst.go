package processor

import (
	"context"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// envsubst is clusterctl's own processor.
type envsubst struct{}

func (envsubst) scan(t Template) (*vars.Text, error) {
	return vars.Scan(t.Name, manifest.Clean(string(t.Data)))
}

func (e envsubst) Variables(_ context.Context, t Template) ([]vars.Variable, error) {
	text, err := e.scan(t)
	if err != nil {
		return nil, err
	}
	return text.Variables(), nil
}

func (e envsubst) Render(_ context.Context, t Template, values vars.Values) ([]byte, error) {
	text, err := e.scan(t)
	if err == nil {
		err = vars.Missing(t.Name, vars.Unset(text.Variables(), values))
	}
	if err != nil {
		return nil, err
	}
	filled, err := text.Fill(values.Text)
	return []byte(filled), err
}

// names returns every variable that Render reads, including the nested ones that clusterctl does not list.
func (e envsubst) names(t Template) ([]string, error) {
	text, err := e.scan(t)
	return slice.Map(text.Uses, func(use *placeholder.Use) string { return use.Name }), err
}
