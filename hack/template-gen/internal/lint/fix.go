package lint

import (
	"slices"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// settleFixes keeps a finding's fixes only if every template that reads the file asks for the same edits.
func (p *project) settleFixes(found []*finding.Finding) {
	offers, kept := map[*result]map[finding.Fix]bool{}, sync.OnceValue(p.allKept)
	isAgreed := func(fix finding.Fix) bool {
		users := p.resultsReading(fix.Pos.File)
		if slices.Contains(kept(), fix.Pos.File) {
			users = append(users, p.checkKept(fix.Pos.File))
		}
		return !slices.ContainsFunc(users, func(r *result) bool {
			if offers[r] == nil {
				offers[r] = r.fixes()
			}
			return !offers[r][fix]
		})
	}
	for _, f := range found {
		if slices.ContainsFunc(f.Fixes, func(fix finding.Fix) bool { return !isAgreed(fix) }) {
			f.Fixes = nil
		}
		if len(f.Fixes) > 0 {
			f.Next += ", or run `template-gen lint --fix`"
		}
	}
}

func (r *result) fixes() map[finding.Fix]bool {
	found := slices.Clone(r.Findings)
	for _, use := range r.Selectors {
		if use.Dead != nil {
			found = append(found, use.Dead)
		}
	}
	fixes := map[finding.Fix]bool{}
	for _, f := range found {
		for _, fix := range f.Fixes {
			fixes[fix] = true
		}
	}
	return fixes
}
