package cli

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/e2e"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
)

// withE2EVariables adds what the templates of an e2e config need. For any other file it changes nothing.
func (t *templates) withE2EVariables(file processor.Template, own []vars.Variable) ([]vars.Variable, error) {
	if !e2e.Is(file.Data) {
		return own, nil
	}
	config, err := e2e.Parse(file.Name, file.Data)
	if err != nil {
		return nil, err
	}
	all, warnings := config.WithUnset(t.runner(t.project).Files(t.ctx), own)
	t.log.Findings(warnings)
	return all, nil
}
