package pipeline

import (
	"context"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// orphans returns the orphans of these targets' entries, judged against all targets,
// including those of other profiles and those that a sparse checkout leaves out. If
// some sources cannot be read, unreadable says why: they may need one of the files.
func (r *Runner) orphans(ctx context.Context, targets []*plan.Target) (files []string, unreadable error) {
	files = r.Plan.Unclaimed(targets)
	if len(files) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	whole, absentSubmodules, err := r.complete(ctx)
	if err != nil {
		return files, err
	}
	if len(absentSubmodules) > 0 {
		files = r.Plan.Unclaimed(slice.Without(targets, func(t *plan.Target) bool {
			return slices.ContainsFunc(absentSubmodules, t.MayHaveSiblingsIn)
		}))
	}
	whole = whole.ForReports()
	all, err := whole.LocalSources(ctx, slices.Concat(whole.Plan.Targets, whole.Plan.Inactive))
	if err != nil {
		return nil, err
	}
	needed := whole.Plan.Kept(whole.Plan.Targets)
	for _, sources := range all {
		needed = append(needed, sources.Target.Output)
		needed = append(needed, sources.Reads.Files()...)
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		return slices.ContainsFunc(needed, func(name string) bool {
			return name == file || strings.EqualFold(name, file) && r.Plan.Tree.SameFile(name, file)
		})
	})
	isMadeFromNeededFile := func(file string) bool {
		leftover := r.Plan.LeftoverBehind(file)
		return leftover != "" && !slices.Contains(files, leftover)
	}
	return slice.Without(files, isMadeFromNeededFile), SourceErrors(all)
}

// complete returns a runner that also sees the files that a sparse checkout leaves
// off the disk, and lists the submodules that are not checked out.
func (r *Runner) complete(ctx context.Context) (whole *Runner, absentSubmodules []string, err error) {
	files, absentSubmodules, err := r.Plan.Tree.Complete(ctx)
	if err != nil || files == r.Plan.Tree {
		return r, absentSubmodules, err
	}
	p, err := plan.Partial(r.Plan.Config, files)
	if err != nil {
		return nil, nil, err
	}
	return New(p, r.options), absentSubmodules, nil
}
