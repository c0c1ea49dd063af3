package tree

import (
	"errors"
	"os/exec"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// commit resolves a revision.
func (r repository) commit(ref string) (string, error) {
	id, err := r.ask("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) == 0 {
		return "", finding.New("git knows no commit %q", ref).
			Then("check the name; in a shallow clone, fetch the commit first")
	}
	if err != nil {
		return "", r.failure(err)
	}
	return id, nil
}

// baseline resolves what the working tree is compared with: a revision, or as in
// `git diff main...` the commit at which the current branch left another.
func (r repository) baseline(ref string) (commit string, warning *finding.Finding, err error) {
	other, end, isRange := strings.Cut(ref, "..")
	if !isRange || strings.ContainsAny(ref, ":{") { // as in the search :/wait...
		commit, err = r.commit(ref)
		if err != nil {
			return "", nil, err
		}
		return commit, r.checkAncestor(ref, commit), nil
	}
	end, hasThreeDots := strings.CutPrefix(end, ".")
	if !hasThreeDots || other == "" || !r.isHead(end) {
		return "", nil, finding.New("%q is a range of commits, and --since always compares with the working tree", ref).
			Then("name one commit, or write BRANCH... for the commit at which your branch left BRANCH")
	}
	commit, err = r.commit(other)
	if err != nil {
		return "", nil, err
	}
	commit = r.mergeBase(commit)
	if commit == "" {
		return "", nil, finding.New("git finds no commit that %s and HEAD have in common", other).
			Then("in a shallow clone, run `git fetch --unshallow`, or set fetch-depth: 0 for actions/checkout")
	}
	return commit, nil, nil
}

// isHead reports whether the end of a range is the commit that is checked out.
func (r repository) isHead(end string) bool {
	if end == "" {
		return true
	}
	head, _ := r.commit("HEAD") // without one, nothing is equal to it
	commit, err := r.commit(end)
	return err == nil && commit == head
}

// mergeBase returns the last commit that the working tree shares with another, or "" if git
// finds none. During a merge, the working tree also has the commits that are being merged.
func (r repository) mergeBase(commit string) string {
	args := []string{"merge-base", commit, "HEAD"}
	if merged, err := r.commit("MERGE_HEAD"); err == nil {
		args = append(args, merged)
	}
	base, _ := r.ask(args...)
	return base
}

// checkAncestor warns of a commit that has changes of its own. It says nothing without a
// shared commit, since a shallow clone has none even with an ancestor.
func (r repository) checkAncestor(ref, commit string) *finding.Finding {
	if base := r.mergeBase(commit); base == "" || base == commit {
		return nil
	}
	return finding.New("%s is not an ancestor of HEAD, so its own changes show as if you had undone them", ref).
		Then("to see only your changes, use --since %s...", ref).AsWarning()
}
