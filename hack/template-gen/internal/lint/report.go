package lint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Report is what lint found.
type Report struct {
	Findings      []*finding.Finding // each once, by position
	Templates     int                // that were checked
	ProviderFiles int                // the components, metadata and e2e configs that were checked besides
	Failed        int                // that could not be checked
	Known         int                // findings that were left out as old
	Ignored       int                // findings that the config or a comment left out
	NoSchema      []Kind
	HasSchemas    bool // whether the config names any
	Skipped       []Skip
	Err           error
	strict        bool
}

// Count is the number of findings of one severity.
func (r *Report) Count(severity finding.Severity) int {
	return slice.Count(r.Findings, func(f *finding.Finding) bool { return f.Severity == severity })
}

// Fails reports whether the findings make lint exit with 1.
func (r *Report) Fails() bool { return r.Count(finding.Error) > 0 || r.strict && len(r.Findings) > 0 }

func kindsWithoutSchema(results []*project.Result) []Kind {
	counts := map[Kind]int{}
	for _, r := range results {
		for kind, objects := range r.NoSchema {
			counts[kind] += objects
		}
	}
	byName := func(a, b Kind) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group)) }
	kinds := slices.SortedFunc(maps.Keys(counts), byName)
	for i, kind := range kinds {
		kinds[i].Objects = counts[kind]
	}
	return kinds
}

// mergeSkips sorts skips, and joins those that differ only in their templates.
func mergeSkips(skips []Skip) (merged []Skip) {
	keyOf := func(s Skip) string { return strings.Join([]string{s.Rule, s.Why, s.Help, s.What}, "\x00") }
	for _, same := range slice.GroupBy(skips, keyOf) {
		joined := same[0]
		joined.Targets = slice.Unique(slice.FlatMap(same, func(s Skip) []string { return s.Targets }))
		merged = append(merged, joined)
	}
	slices.SortFunc(merged, func(a, b Skip) int { return cmp.Compare(keyOf(a), keyOf(b)) })
	return merged
}
