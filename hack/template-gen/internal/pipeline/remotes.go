package pipeline

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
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

const lockedContentGone = "a remote source that the old lock names is gone"

// lacksLockedContent reports whether an overlay without an output failed only because servers no longer have
// what the lock names. For a template that stays an error, since its impact on users could not be judged.
func lacksLockedContent(result *Result) bool {
	return result.Target.IsBuildOnly() && remote.IsGone(finding.Join(result.Errors))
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
	result.Untracked = lockedContentGone + ", so the committed output was used for that side"
	return nil
}
