package remote

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// clone runs the user's own git in a new repository, as kustomize does. So their credentials,
// mirrors and filters apply, and the settings of the project's repository do not.
type clone struct {
	source
	ctx context.Context
	dir string
}

var (
	// gitReason starts at git's first error, after any banner of a server. If the error only says that
	// the other side has failed, the cause is on the line before it.
	gitReason = memo.Regexp(`(?ms)^(` +
		`remote: [^\n]*\n(fatal|error): |[^\n]+\n+fatal: Could not read from|` +
		`fatal: |error: ).*`)
	// gitNoise matches the lines of git that give no reason, and the words before those that do.
	gitNoise = memo.Regexp(`(?m)^(hint: |warning: |Warning: |Cloning into |Submodule ).*$|^(fatal|error): `)
)

// git returns all that a command printed.
func (c clone) git(args ...string) (string, error) {
	program := child.Program{Role: "a git source", Dir: c.dir, Timeout: c.timeout, Install: "install git"}
	// The user's hooks and background processes are meant for checkouts that last.
	program.Command = []string{"git", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=",
		"-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	if _, err := program.Find(); err != nil {
		return "", err
	}
	var printed strings.Builder
	err := program.Stream(c.ctx, &printed, args...)
	switch {
	case err == nil:
		return printed.String(), nil
	case errors.Is(err, context.DeadlineExceeded):
		problem := finding.New("git did not fetch %s within %s", c.address, c.timeout).
			Then("to allow more time, add timeout=120s to the URL's query")
		return "", finding.Tagged(problem, context.DeadlineExceeded)
	}
	reason := cmp.Or(gitReason().FindString(printed.String()), printed.String())
	return "", c.failure("git", gitNoise().ReplaceAllString(reason, ""))
}

func (c clone) init() error {
	if strings.HasPrefix(c.ref, "-") || strings.HasPrefix(c.url, "-") {
		return finding.New("git would take a part of %s for a flag", c.address).
			Then("remove the - at the start of its ref")
	}
	_, err := c.git("init", "--quiet", "--template=")
	return err
}

func (c clone) wantedRef() string { return cmp.Or(c.ref, "HEAD") }

// findRef asks a repository for the commit of a ref.
func findRef(ctx context.Context, dir string, s source) (pin, error) {
	c := clone{s, ctx, dir}
	if err := c.init(); err != nil {
		return pin{}, err
	}
	ref := c.wantedRef()
	args := []string{"ls-remote"}
	if ref != "HEAD" && !strings.HasPrefix(ref, "refs/") {
		args = append(args, "--heads", "--tags") // a server may have a ref for every pull request
	}
	listing, err := c.git(append(args, c.url, ref, ref+"^{}")...)
	if err != nil {
		return pin{}, err
	}
	commits := map[string]string{}
	for line := range strings.Lines(listing) {
		if id, name, _ := strings.Cut(strings.TrimSpace(line), "\t"); commitID().MatchString(id) {
			commits[strings.TrimSuffix(name, "^{}")] = id // the commit of an annotated tag follows the tag
		}
	}
	for _, prefix := range []string{"", "refs/", "refs/tags/", "refs/heads/"} { // in git's order
		if id := commits[prefix+ref]; id != "" {
			return pinAt(id, whyRefFloats(prefix+ref)), nil
		}
	}
	// git fetch knows further forms of a ref, and gives the best error for a ref that does not exist.
	if _, err := c.git("fetch", "--quiet", "--depth=1", c.url, ref); err != nil {
		if regexp.MustCompile(`^[0-9a-f]{7,39}$`).MatchString(ref) {
			finding.All(err)[0].Then("if the ref is a commit, write all of its digits; git cannot fetch a short one")
		}
		return pin{}, err
	}
	id, err := c.git("rev-parse", "--verify", "FETCH_HEAD^{commit}")
	return pinAt(strings.TrimSpace(id), whyRefFloats(ref)), err
}

func whyRefFloats(fullName string) string {
	branch, isBranch := strings.CutPrefix(fullName, "refs/heads/")
	switch {
	case fullName == "HEAD":
		return "it follows the repository's default branch"
	case isBranch:
		return "it follows the branch " + branch
	case strings.HasPrefix(fullName, "refs/tags/"):
		return ""
	}
	return "it follows " + fullName + ", which is no tag"
}

// checkOut gets the files of one commit.
func checkOut(ctx context.Context, dir string, s source, at pin) (download, error) {
	c := clone{s, ctx, dir}
	if err := c.init(); err != nil {
		return download{}, err
	}
	if err := c.fetch(at.ID); err != nil {
		return download{}, err
	}
	steps := [][]string{{"checkout", "--quiet", "--detach", at.ID}}
	if c.submodules { // the URL of a submodule may be relative to origin
		steps = append(steps, []string{"remote", "add", "origin", c.url},
			[]string{"submodule", "update", "--quiet", "--init", "--recursive"})
	}
	for _, args := range steps {
		if _, err := c.git(args...); err != nil {
			return download{}, err
		}
	}
	data, err := packDir(ctx, dir)
	if err != nil {
		return download{}, finding.New("cannot use %s: %s", c.address, finding.Reason(err)).
			Then("copy the files that you need into the repository")
	}
	return download{at, data}, nil
}

func (c clone) fetch(commit string) error {
	_, err := c.git("fetch", "--quiet", "--depth=1", c.url, commit)
	if err == nil || errors.Is(err, context.DeadlineExceeded) || c.isCommit() {
		return err
	}
	// An older server hands out only the tips of its refs, so look in the history of the ref.
	if _, err := c.git("fetch", "--quiet", c.url, c.wantedRef()); err != nil {
		return err
	}
	if _, err := c.git("cat-file", "-e", commit); err != nil {
		return finding.New("%s does not have the commit %.12s that %s names", c.address, commit, LockFile).
			Then(acceptChange)
	}
	return nil
}
