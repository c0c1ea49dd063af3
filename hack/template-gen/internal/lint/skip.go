package lint

import (
	"cmp"
	"slices"
)

// Skip is something that was not checked. The summary reads "not checked: WHAT,
// because WHY", and joins the skips that differ only in What.
type Skip struct {
	Rule    string   // empty if it is not about one rule
	What    string   // such as `the patch "proxy"`; empty for all of Targets
	Why     string   // such as "external patches need a running extension"
	Help    string   // how to get it checked, if there is a way
	Targets []string // the templates in which it was skipped
}

// skip records that a rule left a part of the template unchecked.
func (t *template) skip(s Skip) {
	t.resultMu.Lock()
	defer t.resultMu.Unlock()
	s.Targets = []string{t.name}
	t.result.Skips = append(t.result.Skips, s)
}

// skip records that a rule about the whole project left something unchecked.
func (p *project) skip(s Skip) { p.skips = append(p.skips, s) }

// mergeSkips sorts skips, and joins those that differ only in their templates.
func mergeSkips(skips []Skip) (merged []Skip) {
	compare := func(a, b Skip) int {
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Why, b.Why), cmp.Compare(a.Help, b.Help), cmp.Compare(a.What, b.What))
	}
	for _, s := range slices.SortedFunc(slices.Values(skips), compare) {
		if last := len(merged) - 1; last >= 0 && compare(merged[last], s) == 0 {
			merged[last].Targets = append(merged[last].Targets, s.Targets...)
			continue
		}
		s.Targets = slices.Clone(s.Targets)
		merged = append(merged, s)
	}
	for i := range merged {
		slices.Sort(merged[i].Targets)
		merged[i].Targets = slices.Compact(merged[i].Targets)
	}
	return merged
}
