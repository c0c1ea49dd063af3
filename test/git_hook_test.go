//go:build unix

package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// Each child program runs git in a repository of its own, as a fetch or a helm plugin does.
func TestACommitThroughAHookLeavesTheRepositorySound(t *testing.T) {
	t.Parallel()
	upstream := testkit.Project(t, testkit.Files{"base/kustomization.yaml": "resources: [w.yaml]", "base/w.yaml": widget("cloned", "1")})
	testkit.Commit(t, upstream)
	usesGit := "#!/bin/sh\nset -e\nif [ \"$1\" = version ]; then echo v3.0.0; exit; fi\n" +
		"cd \"$(mktemp -d)\"; git init -q; echo $$ > foreign; git add foreign\ncat '" + upstream + "/base/w.yaml'\n"
	programs := t.TempDir()
	for _, name := range []string{"helm", "generator"} {
		testkit.Must(t, os.WriteFile(filepath.Join(programs, name), []byte(usesGit), 0o777))
	}
	for name, test := range map[string]struct{ entry, flags string }{
		"fetch":     {entry: "from: remote, remote: true"},
		"reference": {entry: "from: remote, remote: true", flags: "--reference"},
		"helm":      {entry: "from: chart, helm: true"},
		"run":       {entry: "run: [generator]"},
	} {
		t.Run(name, func(t *testing.T) {
			main := testkit.Project(t, testkit.Files{
				"template-gen.yaml":          "targets: [{to: out.yaml, " + test.entry + "}]",
				"remote/kustomization.yaml":  "resources: ['file://" + upstream + "//base']",
				"chart/kustomization.yaml":   "helmCharts: [{name: c}]",
				"chart/charts/c/values.yaml": "a: 1\n",
				"out.yaml":                   testkit.Read(t, upstream, "base/w.yaml"),
				"note":                       "first",
			})
			testkit.Commit(t, main)
			linked := filepath.Join(t.TempDir(), "linked")
			testkit.Git(t, main, "worktree", "add", "--quiet", linked)
			tool := "'" + binary + "' --no-cache " + test.flags
			hook := "#!/bin/sh\nset -e\nexport TMPDIR='" + t.TempDir() + "' PATH='" + programs + "':$PATH\n" +
				tool + " verify --ignore-formatting\n" + tool + " diff --since HEAD\n"
			testkit.Must(t, os.MkdirAll(filepath.Join(main, ".git/hooks"), 0o777))
			testkit.Must(t, os.WriteFile(filepath.Join(main, ".git/hooks/pre-commit"), []byte(hook), 0o777))
			settings := testkit.Read(t, main, ".git/config")

			for _, dir := range []string{main, linked} {
				for _, what := range []string{"--all", "note"} {
					testkit.Write(t, dir, testkit.Files{"note": dir + what})
					commit := testkit.Command(dir, "git", "commit", "--quiet", "--message", "test", what)
					commit.Env = append(commit.Env, testkit.GitEnv...)
					testkit.Run(t, commit).Want(t, 0, "none changed")
					changed := testkit.Git(t, dir, "show", "--name-only", "--format=") + testkit.Git(t, dir, "status", "--short")
					if strings.TrimSpace(changed) != "note" {
						t.Errorf("the commit and the status list:\n%s", changed)
					}
				}
			}
			if now := testkit.Read(t, main, ".git/config"); now != settings {
				t.Errorf("git's settings became:\n%s", now)
			}
			testkit.Git(t, main, "fsck", "--strict")
		})
	}
}

// A hook of one repository may check a project in another, such as a submodule.
func TestSinceReadsTheProjectsRepositoryAndNotTheHooks(t *testing.T) {
	t.Parallel()
	other := testkit.Project(t, testkit.Files{"note": "other"})
	dir := testkit.Project(t, testkit.Files{"template-gen.yaml": "targets: [{file: w.yaml, to: out.yaml}]", "w.yaml": widget("w", "1")})
	testkit.Commit(t, other)
	testkit.Commit(t, dir)
	cmd := testkit.Command(dir, binary, "diff", "--since", "HEAD")
	cmd.Env = append(cmd.Env, "GIT_DIR="+other+"/.git", "GIT_INDEX_FILE="+other+"/.git/index")
	testkit.Run(t, cmd).Want(t, 0, "1 template since HEAD: none changed")
}
