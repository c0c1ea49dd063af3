package pipeline

import (
	"context"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

// orphans returns the orphans of these targets' entries, judged against all
// targets. If some sources cannot be read, unsure says why: one of the files
// may be among what they read.
func (r *Runner) orphans(ctx context.Context, targets []*plan.Target) (files []string, unsure error) {
	files = r.Plan.Unclaimed(targets)
	if len(files) == 0 {
		return nil, nil
	}
	all, err := r.Sources(ctx, slices.Concat(r.Plan.Targets, r.Plan.Inactive))
	if err != nil {
		return nil, err
	}
	for _, sources := range all {
		read := sources.Reads.Files()
		files = slices.DeleteFunc(files, func(file string) bool { return slices.Contains(read, file) })
	}
	return files, SourceErrors(all)
}
