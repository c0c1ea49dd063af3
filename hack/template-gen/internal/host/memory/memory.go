// Package memory paces the garbage collector, and notices a run that needs too much memory.
package memory

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const (
	// Builds make much garbage and keep little. Between two collections the heap may
	// grow by this much, within 100% to 400% of what is live.
	garbage = 384 << 20

	// A heap below this size is not collected, so a small run needs no collection at all.
	smallHeap = 64 << 20

	// Limit stops what no limit on the input foresees.
	Limit = 4 << 30
)

var pace = os.Getenv("GOGC") == ""

// The Kubernetes libraries allocate enough as they initialise to start a collection, so this cannot wait for main.
func init() {
	if pace {
		debug.SetGCPercent(gcPercent(0))
	}
}

// Watch paces the garbage collector until ctx ends, and gives an error if the
// live heap passes its limit. GOGC turns the pacing off, and GOMEMLIMIT the limit.
func Watch(ctx context.Context, limit uint64) <-chan error {
	limited := os.Getenv("GOMEMLIMIT") == ""
	exceeded := make(chan error, 1)
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for percent := gcPercent(0); ctx.Err() == nil; {
			time.Sleep(50 * time.Millisecond)
			metrics.Read(live)
			if wanted := gcPercent(live[0].Value.Uint64()); pace && wanted != percent {
				percent = wanted
				debug.SetGCPercent(percent)
			}
			if limited && live[0].Value.Uint64() > limit {
				exceeded <- finding.New("the run needs more than the limit of %d GiB of memory", limit>>30).
					Then("look for a step that copies an object into itself; GOMEMLIMIT lifts the limit")
				return
			}
		}
	}()
	return exceeded
}

func gcPercent(live uint64) int {
	live = max(live, 4<<20) // the runtime's own smallest heap
	return int(max(min(100*garbage/live, 400), 100*smallHeap/live, 100))
}
