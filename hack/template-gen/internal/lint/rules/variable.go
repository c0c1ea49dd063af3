package rules

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/variable"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

const variableRule = "variable"

var _ = register(Rule{
	Name:        variableRule,
	Severity:    finding.Error,
	Description: "A `${VAR}` that clusterctl rejects, or does not fill in as intended",
	each:        variables,
})

func variables(t *project.Template) []*finding.Finding {
	if t.IsForClusterctl() {
		return variable.Check(t)
	}
	if placeholder.Variable.In(string(t.Data)) {
		t.Skip(project.Skip{
			Why:  "nothing shows that clusterctl fills in the variables",
			Help: "if it does, list the templates under lint.clusterctl",
		})
	}
	return nil
}
