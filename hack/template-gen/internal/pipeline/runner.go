// Package pipeline takes targets through the cache, the builder and their
// processor, in parallel, and then writes or compares the results.
//
// The order between targets is not planned. A build that reads another target's
// output waits for that target, and starts it if nobody has.
package pipeline

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Options are the flags that apply wherever there is a build.
type Options struct {
	Jobs      int             // 0 for one a core
	Cache     *cache.Cache    // nil for none
	Fetcher   *remote.Fetcher // shared by the runners of one run; nil for one of the runner's own
	NoExec    bool
	Reference bool // build through krusty alone
	Progress  func(done, total int)

	// Values come from outside the config, and win over the targets' own. They may be secret.
	Values vars.Values
	// Placeholders builds with a placeholder for each of the Values, so that the results can be shown.
	Placeholders bool
	// ShowSecrets lets verify and --since show the Values.
	ShowSecrets bool
}

// Result is what became of one target.
type Result struct {
	Target   *plan.Target
	Data     []byte
	Built    []byte // Data before replace, the processor and the header
	Reads    tree.Accesses
	Cached   bool
	Warnings []*finding.Finding
	Errors   []*finding.Finding // there is no Data if there are any

	// Private is set if Data depends on Options.Values, directly or through another
	// output. Unless it was built with placeholders, it must be neither cached nor shown.
	Private bool
	// Untracked says why Data depends on more than Reads, if it does.
	Untracked string

	replaced          map[string]bool // the keys of replace that matched
	privateSettings   string          // the actions and config values of the replacements that are Private
	isCommittedOutput bool            // Built is a committed output, so it has its header and the rest
}

// Failed reports whether the target has no result.
func (r *Result) Failed() bool { return len(r.Errors) > 0 }

// Runner builds each target of one plan at most once.
type Runner struct {
	Plan    *plan.Plan
	options Options
	files   *tree.Tree // the plan's tree, with the outputs on top
	builder *engine.Builder
	remotes *remote.Resolver
	disk    *tree.Tree // what a program sees: the working tree, without fresh outputs
	runs    memo.Map[*config.Entry, programRun]

	withPlaceholders     func() *Runner // the same runner under Options.Placeholders
	withoutOutsideValues func() *Runner // the one that builds pages; often this one

	mu   sync.Mutex
	jobs map[*plan.Target]*job
}

type job struct {
	target   *plan.Target
	waitsFor *job
	done     chan struct{}
	result   *Result
	inputs   []*Result // the outputs that it read
}

// New prepares to build a plan's targets.
func New(p *plan.Plan, options Options) *Runner {
	if options.Progress == nil {
		options.Progress = func(int, int) {}
	}
	if options.Fetcher == nil {
		options.Fetcher = remote.NewFetcher(options.Cache.Remotes(), options.NoExec)
	}
	r := &Runner{
		Plan: p, options: options, files: p.Tree.WithOutputs(p.Outputs()), disk: p.Tree.WorkingTree(),
		builder: &engine.Builder{}, jobs: map[*plan.Target]*job{},
	}
	r.useLock(func() (remote.Lock, error) { return remote.ReadLock(p.Tree) })
	r.withPlaceholders = sync.OnceValue(func() *Runner {
		options := r.options
		options.Placeholders, options.Progress = true, nil
		return r.twin(options)
	})
	r.withoutOutsideValues = sync.OnceValue(r.newRunnerForPages)
	return r
}

// twin is a runner of the same plan with other options. It shares what has been read and fetched.
func (r *Runner) twin(options Options) *Runner {
	other := New(r.Plan, options)
	other.builder, other.remotes = r.builder, r.remotes
	return other
}

// HidesValues reports whether results may hold values from outside the config that reports must not show.
func (r *Runner) HidesValues() bool { return !r.options.Placeholders && !r.options.ShowSecrets }

// ForReports returns a runner of the same plan whose results may be shown.
func (r *Runner) ForReports() *Runner {
	if r.HidesValues() {
		return r.withPlaceholders()
	}
	return r
}

// Cache is where results are kept between runs. It is nil under --no-cache.
func (r *Runner) Cache() *cache.Cache { return r.options.Cache }

// Run builds targets and returns their results in the same order. A target that
// fails stops no other. The only error is that ctx ended.
func (r *Runner) Run(ctx context.Context, targets []*plan.Target) ([]*Result, error) {
	return r.run(ctx, targets, r.options.Progress)
}

func (r *Runner) run(ctx context.Context, targets []*plan.Target, progress func(done, total int)) ([]*Result, error) {
	defer r.options.Cache.Trim()
	var done atomic.Int64
	progress(0, len(targets))
	return Each(ctx, r.options.Jobs, targets, func(target *plan.Target) *Result {
		result := r.Result(ctx, target)
		progress(int(done.Add(1)), len(targets))
		return result
	})
}

// Result builds one target, unless that has been done.
func (r *Runner) Result(ctx context.Context, target *plan.Target) *Result {
	result, _ := r.await(ctx, target, &job{}) // nothing waits for a new job, so there is no cycle
	return result
}

// Jobs is the --jobs flag, for further work that is done in parallel.
func (r *Runner) Jobs() int { return r.options.Jobs }

// await returns a target's result for the job that needs it.
func (r *Runner) await(ctx context.Context, target *plan.Target, waiter *job) (*Result, error) {
	r.mu.Lock()
	needed, started := r.jobs[target]
	if !started {
		needed = &job{target: target, done: make(chan struct{})}
		r.jobs[target] = needed
	}
	if cycle := cycleBetween(needed, waiter); cycle != nil {
		r.mu.Unlock()
		return nil, cycle
	}
	waiter.waitsFor = needed
	r.mu.Unlock()

	if !started {
		needed.result = r.produce(ctx, needed)
		close(needed.done)
	}
	<-needed.done

	r.mu.Lock()
	defer r.mu.Unlock()
	waiter.waitsFor = nil
	return needed.result, nil
}

func cycleBetween(needed, waiter *job) error {
	var outputs []string
	for at := needed; at != nil; at = at.waitsFor {
		outputs = append(outputs, at.target.Output)
		if at != waiter {
			continue
		}
		if len(outputs) == 1 {
			return finding.New("the target reads its own output %s, and would write over it", outputs[0]).
				Then("give the target a different `to:` path")
		}
		slices.Sort(outputs)
		return finding.New("these outputs read each other in a cycle: %s", strings.Join(outputs, ", ")).
			Then("make one of these targets read the other's sources instead of its output")
	}
	return nil
}

// filesFor is the tree as one job sees it, with every output fresh.
func (r *Runner) filesFor(ctx context.Context, reader *job) *tree.Tree {
	return r.files.WithRemotes(r.remotes.In(ctx)).Fresh(func(output string) (*tree.File, error) {
		result, err := r.await(ctx, r.Plan.Producer(output), reader)
		if err != nil {
			return nil, err
		}
		if result.Failed() {
			return nil, result.Errors[0] // one cause, which then lists both targets
		}
		if reader.target != nil && !slices.Contains(reader.inputs, result) {
			reader.inputs = append(reader.inputs, result)
		}
		return tree.NewFile(output, result.Data), nil
	})
}

// Files is the project's tree with every output fresh, built when it is read.
// One view serves one goroutine.
func (r *Runner) Files(ctx context.Context) *tree.Tree { return r.filesFor(ctx, &job{}) }

// Problems gathers the warnings and the errors of results, each once.
func Problems(results []*Result) (warnings []*finding.Finding, err error) {
	var errs []*finding.Finding
	for _, result := range results {
		warnings = append(warnings, result.Warnings...)
		errs = append(errs, finding.Reaching(result.Target.Output, result.Errors)...)
	}
	return finding.Merge(warnings), finding.Join(finding.Merge(errs))
}
