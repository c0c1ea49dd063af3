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

const oldRemoteGone = "a remote source of the old commit is gone or out of reach"

// lacksRemote reports whether an overlay without an output failed only because a remote source
// cannot be fetched. For a template that stays an error, since its impact on users could not be judged.
func lacksRemote(result *Result) bool {
	return result.Target.IsBuildOnly() && remote.IsUnavailable(finding.Join(result.Errors))
}
