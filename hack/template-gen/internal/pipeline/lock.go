package pipeline

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// LockUpdate is what UpdateLock did.
type LockUpdate struct {
	Changes  []remote.Change
	Written  bool
	Warnings []*finding.Finding
}

// UpdateLock pins the remote sources of targets to what their servers have now, and writes the
// lock. The other targets keep their pins. Call it before the first build, which then uses the new lock.
func (r *Runner) UpdateLock(ctx context.Context, targets []*plan.Target, isAll bool) (*LockUpdate, error) {
	old, err := remote.ReadLock(r.Plan.Tree)
	if err != nil && (!isAll || errors.Is(err, remote.ErrNewerLock)) { // a damaged lock can only be replaced as a whole
		return nil, err
	}
	fresh := r.resolving(remote.Updating, old)
	selected, err := fresh.loadRemotes(ctx, targets)
	if err != nil {
		refusal := finding.In(remote.LockFile, "nothing was written, because not all sources could be read")
		return nil, errors.Join(err, refusal)
	}
	update := &LockUpdate{Warnings: r.chartCopyWarnings(ctx, selected)}

	// An entry can go only once it is known that no other target needs it, in any profile.
	rest := fresh
	if !isAll {
		rest = r.resolving(remote.Locked, old.With(fresh.remotes.Used()))
	}
	everyTarget := slices.Concat(r.Plan.Targets, r.Plan.Inactive)
	unselected := slice.Without(everyTarget, func(t *plan.Target) bool { return slices.Contains(targets, t) })
	others, err := rest.loadRemotes(ctx, unselected)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	lock := fresh.remotes.Used().With(rest.remotes.Used())
	if err != nil {
		lock = old.With(lock)
		for _, problem := range finding.All(err) {
			update.Warnings = append(update.Warnings, problem.AsWarning())
		}
	}
	update.Changes = old.ChangesTo(lock)
	update.Warnings = append(update.Warnings, alsoMoved(others, update.Changes)...)
	r.useLock(func() (remote.Lock, error) { return lock, nil })
	update.Written, err = r.writeLock(lock)
	return update, err
}

// resolving returns a new runner of the same plan, which resolves remote sources with this mode and lock.
func (r *Runner) resolving(mode remote.Mode, lock remote.Lock) *Runner {
	options := r.options
	options.Placeholders, options.Reference, options.Progress = true, false, nil
	other := New(r.Plan, options)
	other.remotes = remote.NewResolver(options.Fetcher, mode, func() (remote.Lock, error) { return lock, nil })
	return other
}

// loadRemotes asks for every remote source of the targets.
func (r *Runner) loadRemotes(ctx context.Context, targets []*plan.Target) ([]Sources, error) {
	targets = slice.Filter(targets, func(t *plan.Target) bool { return t.Entry.Remote && t.IsKustomized() })
	all, err := Each(ctx, r.options.Jobs, targets, func(t *plan.Target) Sources { return r.SourcesOf(ctx, t) })
	if err != nil {
		return nil, err
	}
	for _, sources := range all {
		for _, graph := range sources.Graphs {
			if graph.Contents(graph.Root).Unforeseen { // a patch may put a URL into a plugin's config
				r.Result(ctx, sources.Target)
			}
		}
	}
	return all, SourceErrors(all)
}

// chartCopyWarnings warns of each chart that is not locked because an uncommitted copy of it is read instead.
func (r *Runner) chartCopyWarnings(ctx context.Context, all []Sources) (warnings []*finding.Finding) {
	graphs := slice.FlatMap(all, func(sources Sources) []*source.Graph { return sources.Graphs })
	charts := slice.FlatMap(graphs, func(graph *source.Graph) []source.ChartCopy { return graph.ChartCopies })
	for _, chart := range charts {
		// If git fails, there is no warning.
		uncommitted, _ := r.Plan.Tree.Uncommitted(ctx, []string{chart.Dir + "/Chart.yaml"})
		if len(uncommitted) > 0 && !tree.IsRemote(chart.Dir) {
			warnings = append(warnings, finding.At(chart.Pos,
				"this chart is not locked, because it is read from %s, which is not committed", chart.Dir).
				Then("delete that directory and update the lock again, or commit it").AsWarning())
		}
	}
	return finding.Merge(warnings)
}

// alsoMoved warns of each output that is not generated now, and shares a source that has moved.
func alsoMoved(others []Sources, changes []remote.Change) (warnings []*finding.Finding) {
	for _, sources := range others {
		pins := slice.Map(sources.Reads.Remotes(), func(used tree.Remote) string { return used.Pin })
		movesPin := func(c remote.Change) bool { return c.From.ID != "" && slices.Contains(pins, c.To.ID) }
		if i := slices.IndexFunc(changes, movesPin); i >= 0 && sources.Target.HasOutput() {
			moved := finding.In(sources.Target.Output, "this output also uses %s, which has moved", changes[i].Remote)
			warnings = append(warnings, moved.Then("generate it too").AsWarning())
		}
	}
	return warnings
}

func (r *Runner) writeLock(lock remote.Lock) (written bool, err error) {
	text := lock.Text()
	if old, err := r.Plan.Tree.Read(remote.LockFile); err == nil && bytes.Equal(manifest.Clean(old.Data), text) {
		return false, nil
	}
	project, err := output.Open(r.Plan.Tree.Root())
	if err != nil {
		return false, err
	}
	defer project.Close()
	return true, project.Write(remote.LockFile, text, 0o666)
}
