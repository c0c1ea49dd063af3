package pipeline

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Each maps inputs to outputs on a number of goroutines, 0 for one a core.
func Each[In, Out any](ctx context.Context, jobs int, inputs []In, work func(In) Out) ([]Out, error) {
	outputs := make([]Out, len(inputs))
	unstarted := make(chan int, len(inputs))
	for i := range inputs {
		unstarted <- i
	}
	close(unstarted)
	var workers sync.WaitGroup
	var crashed atomic.Pointer[finding.Finding]
	for range min(cmp.Or(jobs, runtime.GOMAXPROCS(0)), len(inputs)) {
		workers.Go(func() {
			defer func() {
				if crash := recover(); crash != nil {
					crashed.Store(finding.Crash(crash))
				}
			}()
			for i := range unstarted {
				if ctx.Err() == nil {
					outputs[i] = work(inputs[i])
				}
			}
		})
	}
	workers.Wait()
	if crash := crashed.Load(); crash != nil {
		return nil, crash
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return outputs, nil
}
