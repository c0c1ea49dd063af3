package testkit

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// toolModules says which module pins each tool.
var toolModules = map[string]string{
	"kustomize": "tools", "clusterctl": "tools", "ytt": "tools/engines", "cue": "tools/engines",
}

var builtTools sync.Map

// Tool is the path of an outside program. Go builds the pinned ones on first use, and
// caches them. Any other, such as helm, must be on PATH.
func Tool(t Skipper, name string) string {
	Slow(t, "it needs "+name)
	if toolModules[name] == "" {
		path, err := exec.LookPath(name)
		if err != nil {
			unavailable(t, "it needs "+name+", which is not on PATH")
		}
		return path
	}
	build, _ := builtTools.LoadOrStore(name, sync.OnceValues(func() ([]byte, error) {
		goMod, err := moduleRoot()
		if err != nil {
			return nil, err
		}
		root := filepath.Dir(strings.TrimSpace(string(goMod)))
		return exec.Command("go", "-C", filepath.Join(root, toolModules[name]), "tool", "-n", name).Output()
	}))
	path, err := build.(func() ([]byte, error))()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		t.Fatal("building " + name + ": " + string(exit.Stderr))
	} else if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(path))
}

// Result is how a program ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Output is all that the program printed.
func (r Result) Output() string { return r.Stdout + r.Stderr }

// Want ends the test unless the program had this exit code and printed each of the words.
func (r Result) Want(t testing.TB, code int, words ...string) Result {
	t.Helper()
	if r.Code != code {
		t.Fatalf("exit code %d, want %d:\n%s", r.Code, code, r.Output())
	}
	for _, word := range words {
		if !strings.Contains(r.Output(), word) {
			t.Fatalf("the output lacks %q:\n%s", word, r.Output())
		}
	}
	return r
}

// Command prepares a program to run in dir.
func Command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, os.Environ()
	return cmd
}

// Run runs a command to its end.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Kustomize runs the real `kustomize build` in dir.
func Kustomize(t testing.TB, dir string, args ...string) Result {
	t.Helper()
	return Run(t, Command(dir, Tool(t, "kustomize"), append([]string{"build"}, args...)...))
}

// GitEnv lets git commit on a machine where it is not set up, and ignore one where it is.
var GitEnv = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.test",
	"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.test",
}

// Git runs git in dir, and returns what it printed.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := Command(dir, "git", args...)
	cmd.Env = append(cmd.Env, GitEnv...)
	return Run(t, cmd).Want(t, 0).Stdout
}

// Commit commits all of dir, to a new repository if it has none.
func Commit(t testing.TB, dir string) {
	t.Helper()
	Git(t, dir, "init", "--quiet")
	Git(t, dir, "add", "--all")
	Git(t, dir, "commit", "--quiet", "--allow-empty", "--message", "test")
}
