package rules

import "github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"

// Components is the name of the rule. Package lint gives it to the errors of the components' build.
const Components = "components"

var _ = register(Rule{
	Name:        Components,
	Severity:    finding.Warning,
	Description: "Components of the release that do not build",
})
