package rules

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

var _ = register(Rule{
	Name:        "ref-kind",
	Severity:    finding.Warning,
	Description: "A reference to a template where Cluster API needs an object, or the reverse",
	each:        wrongReferenceKinds,
})

func wrongReferenceKinds(t *project.Template) (found []*finding.Finding) {
	for _, r := range referencesIn(t) {
		needsTemplate, isKnown := capi.KindOf(r.from.Manifest()).NeedsTemplates()
		plain, isTemplate := strings.CutSuffix(r.kind, "Template")
		isWrong := isKnown && needsTemplate != isTemplate && !r.IsRemediation() && !placeholder.Has(r.kind)
		if !isWrong || !t.Has(r.kind, r.name) { // dangling-ref reports a missing object
			continue
		}
		needed := plain
		if needsTemplate {
			needed += "Template"
		}
		found = append(found, finding.At(r.pos("kind"), "%s names a %s, and a %s needs a %s",
			r.Field(), r.kind, r.from.ID.Kind, needed).
			Then("turn the object into a %s, and change the kind here", needed).Marking(r.kind))
	}
	return found
}
