package tree

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// repository runs git in one checkout.
type repository struct {
	ctx context.Context
	dir string
	env []string // on top of the environment
}

func (t *Tree) repository(ctx context.Context) repository {
	return repository{ctx: ctx, dir: t.boundary}
}

func (r repository) command(args ...string) *exec.Cmd {
	cmd := child.Git(r.ctx, r.dir, args...)
	cmd.Env = append(cmd.Env, r.env...)
	return cmd
}

// ask runs a command that prints one line.
func (r repository) ask(args ...string) (string, error) {
	printed, err := r.command(args...).Output()
	return strings.TrimSpace(string(printed)), err
}

// list runs a command whose output is separated by NUL.
func (r repository) list(args ...string) ([]string, error) {
	printed, err := r.command(args...).Output()
	if err != nil {
		return nil, r.failure(err)
	}
	return strings.FieldsFunc(string(printed), func(r rune) bool { return r == 0 }), nil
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
		quoted := strings.ReplaceAll(filepath.ToSlash(r.dir), "'", `'\''`)
		command := "git config --global --add safe.directory '" + quoted + "'"
		return problem.Then("the checkout belongs to another user; if you trust it, run: %s", command)
	}
	if _, found := FindUp(r.dir, ".git"); !found {
		return problem.Then("run this in a git checkout")
	}
	return problem
}
