package pipeline

import (
	"context"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// LeftOutOfGit finds the outputs and sources of targets that git does not track, and
// without which verify would fail in a fresh checkout.
func (r *Runner) LeftOutOfGit(ctx context.Context, targets []*plan.Target) ([]*finding.Finding, error) {
	isUntracked, err := r.Plan.Tree.Untracked(ctx)
	if err != nil {
		return nil, err
	}
	all, err := r.Sources(ctx, plan.Generated(targets))
	if err != nil {
		return nil, err
	}
	var found []*finding.Finding
	for _, sources := range all {
		target, inputs := sources.Target, sources.Reads.Files()
		if !target.Entry.Committed {
			continue
		}
		if isUntracked(target.Output) && isWhollyNew(target, inputs, isUntracked) {
			found = append(found, finding.In(target.Output, "this output is untracked, and so are its own sources").
				Then("when they are ready, `git add` them together").AsWarning())
			continue
		}
		if isUntracked(target.Output) {
			found = append(found, finding.In(target.Output, "this output is untracked, so the commit would lack it").
				Then("`git add` it"))
		}
		for _, name := range inputs {
			if isUntracked(name) && r.Plan.Producer(name) == nil {
				problem := finding.In(name, "this source is untracked, so the commit would lack it").Then("`git add` it")
				problem.Targets = []string{target.Output}
				found = append(found, problem)
			}
		}
	}
	return finding.Merge(found), nil
}

// isWhollyNew reports whether git has nothing of an overlay that a glob found, so that a fresh checkout has no such target.
func isWhollyNew(target *plan.Target, inputs []string, isUntracked func(string) bool) bool {
	isTrackedPart := func(name string) bool { return tree.Within(target.Sources[0], name) && !isUntracked(name) }
	isNamedInConfig := len(target.Sources) != 1 || !tree.IsGlob(target.Entry.From)
	return !isNamedInConfig && !slices.ContainsFunc(inputs, isTrackedPart)
}
