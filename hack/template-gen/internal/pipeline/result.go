package pipeline

import (
	"context"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

// Result is Run for one target, without a report of progress.
func (r *Runner) Result(ctx context.Context, target *plan.Target) *Result {
	result, _ := r.await(ctx, target, &job{}) // nothing waits for a new job, so there is no cycle
	return result
}
