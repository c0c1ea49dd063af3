package pipeline

import (
	"context"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// LeftOutOfGit finds what a commit would leave out, so that verify would fail in a fresh checkout:
// the outputs and sources of targets that git does not track, and their changes that are not staged.
func (r *Runner) LeftOutOfGit(ctx context.Context, targets []*plan.Target, ignoreFormatting bool) (
	[]*finding.Finding, error) {
	isUntracked, err := r.Plan.Tree.Untracked(ctx)
	if err != nil {
		return nil, err
	}
	unstaged, err := r.staleAsStaged(ctx, targets, ignoreFormatting)
	if err != nil {
		return nil, err
	}
	all, err := r.Sources(ctx, plan.Generated(targets))
	if err != nil {
		return nil, err
	}
	unstaged = slice.Without(unstaged, func(f *finding.Finding) bool { return isUntracked(f.Pos.File) })
	untracked := slice.FlatMap(all, func(each Sources) []*finding.Finding { return r.untrackedOf(each, isUntracked) })
	return finding.Merge(append(untracked, unstaged...)), nil
}

func (r *Runner) untrackedOf(sources Sources, isUntracked func(string) bool) (found []*finding.Finding) {
	target, inputs := sources.Target, sources.Reads.Files()
	if !target.Entry.Committed {
		return nil
	}
	if isUntracked(target.Output) && isWhollyNew(target, inputs, isUntracked) {
		return append(found, finding.In(target.Output, "this output is untracked, and so are its own sources").
			Then("when they are ready, `git add` them together").AsWarning())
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
	return found
}

// stagedFaults words the verdicts on the staged files that fail a commit.
var stagedFaults = map[Status]string{
	Stale:      "the staged output does not match the staged sources, so the commit would hold a stale template",
	Formatting: "the staged output is formatted differently from what the staged sources give",
	Missing:    "the commit would hold the sources of this output, and not the output",
	Orphan:     "the commit would hold this output, and not its sources",
	Failed:     "this output cannot be built from the staged sources",
}

// staleAsStaged verifies the project as it is in git's index, if that differs from the working tree.
func (r *Runner) staleAsStaged(ctx context.Context, selected []*plan.Target, ignoreFormatting bool) (
	found []*finding.Finding, err error) {
	files, err := r.Plan.Tree.Staged(ctx)
	if err != nil || files == r.Plan.Tree {
		return nil, err
	}
	staged, err := r.Plan.In(files)
	if err != nil {
		return append(found, finding.In(r.Plan.Config.File, "the staged version of this config is not valid").
			Then("`git add` it")), nil
	}
	targets := slice.Filter(plan.Generated(staged.Targets), func(target *plan.Target) bool {
		onDisk := r.Plan.Producer(target.Output)
		isSelected := onDisk == nil || slices.Contains(selected, onDisk)
		return isSelected && target.Entry.Committed
	})
	verified, err := New(staged, r.options).Verify(ctx, targets, ignoreFormatting)
	if err != nil {
		return nil, err
	}
	for _, check := range verified.Checks {
		if verified.Fails(check) || check.Status == Failed {
			found = append(found, finding.In(check.Path, "%s", stagedFaults[check.Status]).
				Then("`git add` the output together with its sources"))
		}
	}
	return found, nil
}

// isWhollyNew reports whether git has no file of an overlay that a glob found.
// A fresh checkout then has no such target.
func isWhollyNew(target *plan.Target, inputs []string, isUntracked func(string) bool) bool {
	isTrackedPart := func(name string) bool { return tree.Within(target.Sources[0], name) && !isUntracked(name) }
	isNamedInConfig := len(target.Sources) != 1 || !tree.IsGlob(target.Entry.From)
	return !isNamedInConfig && !slices.ContainsFunc(inputs, isTrackedPart)
}
