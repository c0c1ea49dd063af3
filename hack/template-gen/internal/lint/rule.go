package lint

import (
	"cmp"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Rule is one check. Each rule is defined and registered in its own file.
type Rule struct {
	Name        string
	Severity    finding.Severity // a rule of errors may lower a finding to a warning, but not the reverse
	Description string           // one line, for the docs and for reports

	each func(*project, *template) []*finding.Finding // checks one template
	all  func(*project, []*result) []*finding.Finding // checks the project, once each selected template has been checked
}

const schemaRule = "schema"

var registered = map[string]Rule{}

//nolint:unparam // the result lets a file register its rule in a var declaration
func register(r Rule) Rule {
	registered[r.Name] = r
	return r
}

// Rules returns every rule: the errors first, then by name.
func Rules() []Rule {
	return slices.SortedFunc(maps.Values(registered), func(a, b Rule) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Name, b.Name))
	})
}

// sign gives findings the rule's name, and at most its severity.
func (r Rule) sign(found []*finding.Finding) []*finding.Finding {
	for _, f := range found {
		f.Rule = r.Name
		if r.Severity == finding.Warning {
			f.Severity = finding.Warning
		}
	}
	return found
}
