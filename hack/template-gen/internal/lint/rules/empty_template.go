package rules

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

var _ = register(Rule{
	Name:        "empty-template",
	Severity:    finding.Warning,
	Description: "A template with no objects",
	each:        emptyTemplate,
})

func emptyTemplate(t *project.Template) []*finding.Finding {
	if len(t.Objects) > 0 {
		return nil
	}
	if len(t.Trace.Graphs) == 0 {
		return []*finding.Finding{finding.At(finding.Pos{File: t.SourceOf(1).File, Line: 1},
			"the template has no objects").Then("add its objects, or delete the file")}
	}
	pos := t.Trace.Graphs[0].Root.Pos("resources")
	pos.Line = max(pos.Line, 1)
	return []*finding.Finding{finding.At(pos, "the kustomization builds a template with no objects").
		Then("list its resources, and check that no patch deletes them all")}
}
