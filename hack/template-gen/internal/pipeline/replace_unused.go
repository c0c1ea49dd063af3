package pipeline

import (
	"context"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// UnusedReplacement is a key of replace that changes no output.
type UnusedReplacement struct {
	Old     string
	Pos     finding.Pos
	Results []*Result // of the targets in which it was looked for
}

// UnusedReplacements finds the keys of replace, in the entries of these targets, that
// match in none of the targets that have them. It builds all of those targets.
func (r *Runner) UnusedReplacements(ctx context.Context, targets []*plan.Target) []UnusedReplacement {
	var keys, unused []UnusedReplacement
	for _, target := range targets {
		for _, old := range slices.Sorted(maps.Keys(target.Entry.Replace)) {
			keys = append(keys, UnusedReplacement{Old: old, Pos: target.Entry.Pos("replace", old)})
		}
	}
	placeOf := func(key UnusedReplacement) string { return key.Pos.String() + " " + key.Old }
	for _, same := range slice.GroupBy(keys, placeOf) {
		if r.isUnused(ctx, &same[0]) {
			unused = append(unused, same[0])
		}
	}
	return unused
}

func (r *Runner) isUnused(ctx context.Context, key *UnusedReplacement) bool {
	// Entries share a key that they inherit from the defaults, or take from an anchor.
	hasKey := func(t *plan.Target) bool {
		_, has := t.Entry.Replace[key.Old]
		return has && t.Entry.Pos("replace", key.Old) == key.Pos
	}
	if slices.ContainsFunc(r.Plan.Inactive, hasKey) {
		return false
	}
	for _, target := range r.Plan.Targets {
		if hasKey(target) {
			result := r.Result(ctx, target)
			if result.Failed() || result.replaced[key.Old] {
				return false
			}
			key.Results = append(key.Results, result)
		}
	}
	return true
}
