package pipeline

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Remotes knows the remote sources that the runner's builds have used.
func (r *Runner) Remotes() *remote.Resolver { return r.remotes }

// useLock makes the builds go by a lock. Call it before the first build.
func (r *Runner) useLock(read func() (remote.Lock, error)) {
	mode := remote.Locked
	if r.options.Reference {
		mode = remote.Unmoved
	}
	r.remotes = remote.NewResolver(r.options.Fetcher, mode, read)
}

// unpinnedReason is Result.Untracked for a build with a remote source that the project does not pin, and otherwise "".
func unpinnedReason(reads tree.Accesses) string {
	if slices.ContainsFunc(reads.Remotes(), func(each tree.Remote) bool { return !each.IsLocked && !each.IsCommit }) {
		return "it has remote sources that may have changed, and there is no " + remote.LockFile
	}
	return ""
}

// useCommittedOutput serves an earlier commit whose lock names content that its server no
// longer has. It returns err if that is not the cause, or if the commit has no output.
func (r *Runner) useCommittedOutput(result *Result, err error) error {
	if r.Plan.Commit == "" || !remote.IsGone(err) || result.Target.Entry.UsesValues() {
		return err
	}
	old, readErr := r.Plan.Tree.Read(result.Target.Output)
	if readErr != nil {
		return err
	}
	result.Built, result.isCommittedOutput = old.Data, true
	result.Untracked = "a remote source that the old lock names is gone, so the committed output was used for that side"
	return nil
}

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
		return nil, errors.Join(err, finding.In(remote.LockFile, "nothing was written, because not all sources could be read"))
	}
	update := &LockUpdate{Warnings: r.chartCopyWarnings(ctx, selected)}

	// An entry can go only once it is known that no other target needs it, in any profile.
	rest := fresh
	if !isAll {
		rest = r.resolving(remote.Locked, old.With(fresh.remotes.Used()))
	}
	unselected := slices.DeleteFunc(slices.Concat(r.Plan.Targets, r.Plan.Inactive), func(t *plan.Target) bool { return slices.Contains(targets, t) })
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

// resolving returns a new runner of the same plan that uses a lock in some way.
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
	all, err := r.Sources(ctx, targets)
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

// chartCopyWarnings warns of a chart that the lock leaves out for a copy which other checkouts lack.
func (r *Runner) chartCopyWarnings(ctx context.Context, all []Sources) (warnings []*finding.Finding) {
	for _, sources := range all {
		for _, graph := range sources.Graphs {
			for _, chart := range graph.ChartCopies {
				uncommitted, _ := r.Plan.Tree.Uncommitted(ctx, []string{chart.Dir + "/Chart.yaml"}) // without git's word there is no warning
				if len(uncommitted) > 0 && !tree.IsRemote(chart.Dir) {
					warnings = append(warnings, finding.At(chart.Pos, "this chart is not locked, because it is read from %s, which is not committed", chart.Dir).
						Then("delete that directory and update the lock again, or commit it").AsWarning())
				}
			}
		}
	}
	return finding.Merge(warnings)
}

// alsoMoved warns of each output that is not generated now, and shares a source that has moved.
func alsoMoved(others []Sources, changes []remote.Change) (warnings []*finding.Finding) {
	for _, sources := range others {
		remotes := sources.Reads.Remotes()
		i := slices.IndexFunc(changes, func(change remote.Change) bool {
			return change.From.ID != "" && slices.ContainsFunc(remotes, func(used tree.Remote) bool { return used.Pin == change.To.ID })
		})
		if i >= 0 && sources.Target.HasOutput() {
			warnings = append(warnings, finding.In(sources.Target.Output, "this output also uses %s, which has moved", changes[i].Remote).
				Then("generate it too").AsWarning())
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
