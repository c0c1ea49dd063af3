// Package rules holds the lint rules. Each is defined and registered in the file of its
// name, and files that start with that name hold its parts.
package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Rule is one check.
type Rule struct {
	Name        string
	Severity    finding.Severity // a rule of errors may lower a finding to a warning, but not the reverse
	Description string           // one line, for the docs and for reports

	// each checks one template.
	each func(*project.Template) []*finding.Finding
	// claims is set for the rule of a file that is no template, and recognises that file. No other rule gets it.
	claims func(*project.Template) bool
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
	for _, rule := range rulesFor(t) {
		if rule.each == nil || t.Project.IsDisabled(rule.Name) {
			continue
		}
		earlier := len(t.Result.Skips)
		found := finding.Reaching(t.Name, rule.each(t))
		rule.label(found, t.Result.Skips[earlier:])
		t.Result.Findings = append(t.Result.Findings, found...)
	}
}

func rulesFor(t *project.Template) []Rule {
	for _, rule := range All() {
		if rule.claims != nil && t.IsOwnSource() && rule.claims(t) {
			return []Rule{rule}
		}
	}
	if hasGluedObjects(t) && !t.Project.IsDisabled(duplicateKeyRule) {
		// The other rules would report only what follows from that.
		t.Skip(project.Skip{Why: "a glued --- has made one object of two", Help: "fix that, and run lint again"})
		return []Rule{registered[duplicateKeyRule]}
	}
	return slice.Filter(All(), func(rule Rule) bool { return rule.claims == nil })
}

// CheckProject runs the enabled rules that look across templates.
func CheckProject(p *project.Project, checked []*project.Result) (found []*finding.Finding) {
	for _, rule := range All() {
		if p.IsDisabled(rule.Name) {
			p.Skip(project.Skip{What: "the rule " + rule.Name, Why: "the config disables it"})
		} else if rule.all != nil {
			earlier := len(p.Skips)
			own := rule.all(p, checked)
			rule.label(own, p.Skips[earlier:])
			found = append(found, own...)
		}
	}
	return found
}

// label gives the rule's name to what it found and what it skipped, and limits the findings to its severity.
func (r Rule) label(found []*finding.Finding, skips []project.Skip) {
	for _, f := range found {
		f.Rule = r.Name
		if r.Severity == finding.Warning {
			f.Severity = finding.Warning
		}
	}
	for i := range skips {
		skips[i].Rule = r.Name
	}
}
