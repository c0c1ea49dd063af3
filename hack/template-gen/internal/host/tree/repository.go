package tree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// repository runs git in one checkout.
type repository struct {
	ctx context.Context
	dir string
	env []string // nil for the caller's environment
}

func (r repository) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, "git", args...)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

// list runs a command whose output is separated by NUL.
func (r repository) list(args ...string) ([]string, error) {
	printed, err := r.command(args...).Output()
	if err != nil {
		return nil, r.failure(err)
	}
	return strings.FieldsFunc(string(printed), func(r rune) bool { return r == 0 }), nil
}

// commit resolves a revision.
func (r repository) commit(ref string) (string, error) {
	id, err := r.command("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) == 0 {
		return "", finding.New("git knows no commit %q", ref).Then("check the name; in a shallow clone, fetch the commit first")
	}
	if err != nil {
		return "", r.failure(err)
	}
	return string(bytes.TrimSpace(id)), nil
}

// failure passes on git's own reason, with advice only where the cause is certain.
func (r repository) failure(err error) error {
	exit, ran := errors.AsType[*exec.ExitError](err)
	if !ran {
		if errors.Is(err, exec.ErrNotFound) {
			return finding.New("this needs git, which is not on PATH").Then("install git")
		}
		return finding.New("cannot run git: %v", err)
	}
	stderr := strings.TrimSpace(string(exit.Stderr))
	reason, _, _ := strings.Cut(stderr, "\n")
	problem := finding.New("git failed: %s", cmp.Or(strings.TrimPrefix(reason, "fatal: "), exit.String()))
	if strings.Contains(stderr, "safe.directory") { // the one word that is the same in every language
		return problem.Then("the checkout belongs to another user; if you trust it, run: git config --global --add safe.directory '%s'",
			strings.ReplaceAll(filepath.ToSlash(r.dir), "'", `'\''`))
	}
	if _, found := FindUp(r.dir, ".git"); !found {
		return problem.Then("run this in a git checkout")
	}
	return problem
}
