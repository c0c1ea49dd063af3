// Package rules holds the lint rules. Each is defined and registered in the file of its
// name, and files that start with that name hold its parts.
package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Rule is one check.
type Rule struct {
	Name        string
	Severity    finding.Severity // a rule of errors may lower a finding to a warning, but not the reverse
	Description string           // one line, for the docs and for reports

	// each checks one template.
	each func(*project.Template) []*finding.Finding
	// all checks the project, once each selected template has been checked.
	all func(*project.Project, []*project.Result) []*finding.Finding
}

var registered = map[string]Rule{}

//nolint:unparam // the result lets a file register its rule in a var declaration
func register(r Rule) Rule {
	registered[r.Name] = r
	return r
}

// All returns every rule: the errors first, then by name.
func All() []Rule {
	return slices.SortedFunc(maps.Values(registered), func(a, b Rule) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Name, b.Name))
	})
}

// CheckTemplate runs the enabled rules on one template, and adds their findings to its result.
func CheckTemplate(t *project.Template) {
	rules := All()
	if hasGluedObjects(t) && !t.Project.IsDisabled(duplicateKeyRule) {
		// The other rules would report only what follows from that.
		t.Skip(project.Skip{Why: "a glued --- has made one object of two", Help: "fix that, and run lint again"})
		rules = []Rule{registered[duplicateKeyRule]}
	}
	for _, rule := range rules {
		if rule.each != nil && !t.Project.IsDisabled(rule.Name) {
			t.Result.Findings = append(t.Result.Findings, rule.label(finding.Reaching(t.Name, rule.each(t)))...)
		}
	}
}

// CheckProject runs the enabled rules that look across templates.
func CheckProject(p *project.Project, checked []*project.Result) (found []*finding.Finding) {
	for _, rule := range All() {
		if p.IsDisabled(rule.Name) {
			p.Skip(project.Skip{What: "the rule " + rule.Name, Why: "the config disables it"})
		} else if rule.all != nil {
			found = append(found, rule.label(rule.all(p, checked))...)
		}
	}
	return found
}

// label gives findings the rule's name, and at most its severity.
func (r Rule) label(found []*finding.Finding) []*finding.Finding {
	for _, f := range found {
		f.Rule = r.Name
		if r.Severity == finding.Warning {
			f.Severity = finding.Warning
		}
	}
	return found
}
