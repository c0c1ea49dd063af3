package report

import (
	"fmt"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Deprecations says how much to tell of the fields that kustomize has deprecated.
type Deprecations string

// The values of --deprecations. The summary is the default.
const (
	SummaryOfDeprecations Deprecations = "summary"
	ListOfDeprecations    Deprecations = "list"
	NoDeprecations        Deprecations = "off"
)

const deprecationHelp = "(fix with `template-gen convert kustomize`; see --deprecations list, or off)"

// withoutDeprecations takes the deprecation warnings out of findings, unless all are
// wanted. For the summary it prints one line for each field.
func (p *Printer) withoutDeprecations(findings []*finding.Finding) (others []*finding.Finding) {
	var first []*finding.Finding
	uses := map[string]int{}
	for _, f := range findings {
		if f.Rule != finding.Deprecated || p.Deprecations == ListOfDeprecations {
			others = append(others, f)
			continue
		}
		uses[f.Cause]++
		if uses[f.Cause] == 1 && p.Deprecations != NoDeprecations {
			first = append(first, f)
		}
	}
	for _, f := range first {
		summary := finding.Finding{Pos: f.Pos, Severity: f.Severity, Cause: f.Cause, HideLine: true}
		if more := uses[f.Cause] - 1; more > 0 {
			summary.Cause += fmt.Sprintf(", here and in %s", count(more, "other place"))
		}
		summary.Cause += " " + deprecationHelp
		p.Findings([]*finding.Finding{&summary})
	}
	return others
}
