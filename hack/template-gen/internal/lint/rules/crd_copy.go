package rules

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const crdCopyRule = "crd-copy"

var _ = register(Rule{
	Name:        crdCopyRule,
	Severity:    finding.Warning,
	Description: "A copy of a CRD that its kustomization leaves out, and that differs from the one in use",
	each:        staleCRDCopies,
})

// staleCRDCopies looks only at the kinds that a template has, since no other CRD is parsed.
func staleCRDCopies(t *project.Template) (found []*finding.Finding) {
	for _, kind := range t.Kinds() {
		if kind == crd.Kind { // every file of CRDs has that word
			continue
		}
		for _, pair := range t.Server.Copies(kind) {
			if pair.Unused.IsLeftOut && !pair.Used.IsLeftOut {
				const cause = "this copy of the CRD of %s differs from the one in use, " +
					"and its kustomization does not list it"
				problem := finding.At(pair.Unused.Pos, cause, kind).
					Noting(pair.Used.Pos, "lint uses the other one").Then("delete the copy, or generate it again")
				problem.HideLine = true
				found = append(found, problem)
				continue
			}
			t.Skip(project.Skip{ // the order of schemas may be meant to choose one
				What: kind + " against " + pair.Unused.Pos.File,
				Why:  "an earlier entry of schemas has a CRD of that kind that differs",
			})
		}
	}
	return found
}
