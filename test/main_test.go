// Package test runs the built binary as a user does, beside the real kustomize,
// clusterctl, git and make. The scripts in script/ read as a specification.
package test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/template-gen/template-gen/test/testkit"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare with")

// binary is the template-gen under test.
var binary string

func TestMain(m *testing.M) {
	scratch, err := os.MkdirTemp("", "template-gen-test")
	if err == nil {
		defer os.RemoveAll(scratch)
		err = setUp(scratch)
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func setUp(scratch string) error {
	binary = filepath.Join(scratch, "bin", "template-gen")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "../hack/template-gen").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return errors.Join(
		os.Setenv("TEMPLATE_GEN_CACHE", filepath.Join(scratch, "cache")),
		os.Unsetenv("GITHUB_ACTIONS"), os.Unsetenv("GITHUB_STEP_SUMMARY"), os.Unsetenv("MAKEFLAGS"), os.Unsetenv("MAKELEVEL"),
	)
}

// run runs template-gen in dir.
func run(t testing.TB, dir string, args ...string) testkit.Result {
	t.Helper()
	return testkit.Run(t, testkit.Command(dir, binary, args...))
}

// TestScripts runs each file of script/. Besides testscript's own commands there are:
//
//	exits CODE PROGRAM ARG…   run a program, and check its exit code
//	includes FILE             check that stdout has all of the JSON in FILE
//	needs TOOL…               put outside programs on PATH; the quick tier skips the rest of the script
func TestScripts(t *testing.T) {
	prependPath := func(path, dir string) string { return dir + string(filepath.ListSeparator) + path }
	testscript.Run(t, testscript.Params{
		Dir:                 "script",
		RequireExplicitExec: true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", prependPath(env.Getenv("PATH"), filepath.Dir(binary)))
			env.Setenv("TEMPLATE_GEN_CACHE", filepath.Join(env.WorkDir, ".tmp", "cache"))
			env.Setenv("CHECKOUT", testkit.Root(t))
			env.Vars = append(env.Vars, testkit.GitEnv...)
			env.Values["test"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":    exits,
			"includes": includes,
			"needs": func(ts *testscript.TestScript, _ bool, tools []string) {
				for _, tool := range tools {
					ts.Setenv("PATH", prependPath(ts.Getenv("PATH"), filepath.Dir(testkit.Tool(ts.Value("test").(testscript.T), tool))))
				}
			},
		},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG…")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
