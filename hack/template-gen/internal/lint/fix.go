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
	kept := sync.OnceValue(p.AllKept)
	offered := map[*project.Result]map[finding.Fix]bool{}
	isAgreed := func(fix finding.Fix) bool {
		readers := p.ResultsReading(fix.Pos.File)
		if slices.Contains(kept(), fix.Pos.File) {
			readers = append(readers, p.CheckKept(fix.Pos.File))
		}
		for _, r := range readers {
			if offered[r] == nil {
				offered[r] = fixesOf(r)
			}
			if !offered[r][fix] {
				return false
			}
		}
		return true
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
