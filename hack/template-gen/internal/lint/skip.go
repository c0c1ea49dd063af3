package lint

import (
	"cmp"
	"slices"
	"sync"
)

// Skip is something that a rule did not check. The summary reads
// "not checked: WHAT, because WHY", and joins the skips that differ only in What.
type Skip struct {
	Rule    string
	What    string   // such as `the patch "proxy"`
	Why     string   // such as "external patches need a running extension"
	Help    string   // how to get it checked, if there is a way
	Targets []string // the templates in which it was skipped
}

type skipList struct {
	mu   sync.Mutex
	list []Skip
}

func (l *skipList) add(s Skip) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.list = append(l.list, s)
}

// skip records that a rule left a part of the template unchecked.
func (t *template) skip(s Skip) {
	s.Targets = []string{t.name}
	t.skips.add(s)
}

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
