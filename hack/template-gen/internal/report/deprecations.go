package report

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Deprecations says how much to tell of the fields that kustomize has deprecated.
type Deprecations string

// The values of --deprecations. The summary is the default.
const (
	SummaryOfDeprecations Deprecations = "summary"
	ListOfDeprecations    Deprecations = "list"
	NoDeprecations        Deprecations = "off"
)

// DeprecationModes lists them.
var DeprecationModes = []Deprecations{SummaryOfDeprecations, ListOfDeprecations, NoDeprecations}

const deprecationHelp = "(fix with `template-gen convert kustomize`; see --deprecations list, or off)"

func isDeprecation(f *finding.Finding) bool { return f.Rule == finding.Deprecated }

// withDeprecationsAsAsked gives one warning for each field, unless all or none are wanted.
func (p *Printer) withDeprecationsAsAsked(findings []*finding.Finding) (shown []*finding.Finding) {
	others := slice.Without(findings, isDeprecation)
	switch p.Deprecations {
	case ListOfDeprecations:
		return findings
	case NoDeprecations:
		return others
	}
	causeOf := func(f *finding.Finding) string { return f.Cause }
	for _, uses := range slice.GroupBy(slice.Filter(findings, isDeprecation), causeOf) {
		cause := uses[0].Cause
		if more := len(uses) - 1; more > 0 {
			cause += ", here and in " + count(more, "other place")
		}
		cause += " " + deprecationHelp
		summary := &finding.Finding{Pos: uses[0].Pos, Severity: uses[0].Severity, Cause: cause, HideLine: true}
		shown = append(shown, summary)
	}
	return append(shown, others...)
}
