package lint

import (
	"slices"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// settleFixes keeps a finding's fixes only if every template that reads the file asks for the same edits.
func settleFixes(p *project.Project, found []*finding.Finding) {
	offers, kept := map[*project.Result]map[finding.Fix]bool{}, sync.OnceValue(p.AllKept)
	isAgreed := func(fix finding.Fix) bool {
		users := p.ResultsReading(fix.Pos.File)
		if slices.Contains(kept(), fix.Pos.File) {
			users = append(users, p.CheckKept(fix.Pos.File))
		}
		return slice.All(users, func(r *project.Result) bool {
			if offers[r] == nil {
				offers[r] = fixesOf(r)
			}
			return offers[r][fix]
		})
	}
	for _, f := range found {
		if !slice.All(f.Fixes, isAgreed) {
			f.Fixes = nil
		}
		if len(f.Fixes) > 0 {
			f.Next += ", or run `template-gen lint --fix`"
		}
	}
}

func fixesOf(r *project.Result) map[finding.Fix]bool {
	found := slices.Clone(r.Findings)
	for _, use := range r.Selectors {
		if use.Dead != nil {
			found = append(found, use.Dead)
		}
	}
	return slice.Set(slice.FlatMap(found, func(f *finding.Finding) []finding.Fix { return f.Fixes }))
}
