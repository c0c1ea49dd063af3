package change

import (
	"cmp"
	"context"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// pages builds, before and after the edits, each page that describes an edited file or one of these targets.
// A page proves nothing, so one that fails for a reason of its own stops no edit.
func (e *Edited) pages(ctx context.Context, targets []*plan.Target) (pairs []Pair, err error) {
	isAffected := func(described *plan.Target) bool {
		return slices.ContainsFunc(targets, func(t *plan.Target) bool { return t.Output == described.Output }) ||
			slices.ContainsFunc(e.Sources, func(source edit.Change) bool { return source.Name == described.Output })
	}
	affected := slice.Filter(e.before.Runner.Plan.Targets, func(t *plan.Target) bool {
		now := cmp.Or(e.runner.Plan.Producer(t.Output), t) // the edits may give it more to describe
		return slices.ContainsFunc(slices.Concat(t.Described, now.Described), isAffected)
	})
	if len(affected) == 0 {
		return nil, nil
	}
	after, err := e.withEditedConfig()
	if err != nil {
		return nil, err
	}
	for _, page := range affected {
		if same := after.Plan.Producer(page.Output); same != nil {
			pairs = append(pairs, Pair{e.before.Runner.Result(ctx, page), after.Result(ctx, same)})
		}
	}
	return slice.Filter(pairs, func(pair Pair) bool { return !pair.New.Failed() }), ctx.Err()
}

// withEditedConfig returns the project as the next generate will see it. The other runner keeps the old config.
func (e *Edited) withEditedConfig() (*pipeline.Runner, error) {
	old, files := e.before.Runner.Plan, contents(e.Sources)
	if files[old.Config.File] == nil {
		return e.runner, nil
	}
	edited, err := Replanned(old, files)
	if err != nil {
		return nil, err
	}
	return pipeline.New(edited, e.before.options), nil
}
