package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/test/testkit"
)

// hookEntries are the arguments of each pre-commit hook, by its id.
func hookEntries(t *testing.T) map[string][]string {
	t.Helper()
	var hooks []struct {
		ID, Entry     string
		PassFilenames *bool `yaml:"pass_filenames"`
	}
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, testkit.Root(t), ".pre-commit-hooks.yaml")), &hooks))
	entries := map[string][]string{}
	for _, hook := range hooks {
		if hook.PassFilenames == nil || *hook.PassFilenames {
			t.Errorf("%s would get the changed files as selectors", hook.ID)
		}
		entries[hook.ID] = strings.Fields(strings.TrimPrefix(hook.Entry, "template-gen "))
	}
	return entries
}

func TestAHookRefusesACommitThatLeavesAFileOut(t *testing.T) {
	t.Parallel()
	const (
		object  = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n"
		overlay = "resources: [a.yaml]\n"
	)
	for _, id := range []string{"template-gen-verify", "template-gen-generate"} {
		top := testkit.Project(t, testkit.Files{
			"sub/template-gen.yaml":       "targets:\n- {from: 'in/*', to: 'out/{name}.yaml'}\n- {from: in/a, to: local.yaml, committed: false}\n",
			"sub/in/a/kustomization.yaml": overlay, "sub/in/a/a.yaml": object,
		})
		dir := filepath.Join(top, "sub")
		run(t, dir, "generate").Want(t, 0)
		testkit.Commit(t, top)
		testkit.Git(t, dir, "rm", "--quiet", "--cached", "local.yaml")
		hook := "#!/bin/sh\nexec '" + binary + "' -C sub " + strings.Join(hookEntries(t)[id], " ") + "\n"
		testkit.Must(t, os.MkdirAll(filepath.Join(top, ".git/hooks"), 0o777))
		testkit.Must(t, os.WriteFile(filepath.Join(top, ".git/hooks/pre-commit"), []byte(hook), 0o777))
		commit := func(args ...string) testkit.Result {
			return runWithEnv(t, dir, testkit.GitEnv, "git", append([]string{"commit", "--allow-empty", "--message", "test"}, args...)...)
		}

		testkit.Write(t, dir, testkit.Files{"in/b/kustomization.yaml": overlay, "in/b/a.yaml": object})
		run(t, dir, "generate").Want(t, 0)
		commit().Want(t, 0, "out/b.yaml: warning:") // work in progress does not hold up other commits
		testkit.Git(t, dir, "add", "in/b")
		commit().Want(t, 1, "out/b.yaml: error: this output is untracked")
		commit("--all").Want(t, 1, "out/b.yaml: error: this output is untracked")
		testkit.Git(t, dir, "add", "out/b.yaml")
		commit("--only", "in/b").Want(t, 1, "out/b.yaml: error: this output is untracked")
		commit().Want(t, 0)

		testkit.Write(t, dir, testkit.Files{"in/b/kustomization.yaml": "resources: [new.yaml]\n", "in/b/new.yaml": object})
		commit("--all").Want(t, 1, "in/b/new.yaml: error: this source is untracked", "affects: out/b.yaml")
		testkit.Git(t, dir, "add", "in")
		commit("--all").Want(t, 0)

		// A plain hook sees the working tree, and the commit takes the index.
		const stale = "out/a.yaml: error: the staged output does not match the staged sources"
		rename := func(name string) {
			testkit.Write(t, dir, testkit.Files{"in/a/a.yaml": strings.Replace(object, "name: a", "name: "+name, 1)})
			run(t, dir, "generate").Want(t, 0)
		}
		rename("second")
		commit().Want(t, 0) // neither half is staged
		commit("--only", "out").Want(t, 1, stale)
		testkit.Git(t, dir, "add", "in")
		commit().Want(t, 1, stale)
		testkit.Git(t, dir, "add", "out")
		rename("third")
		commit().Want(t, 0) // both halves of the second version are staged
		commit("--all").Want(t, 0)

		testkit.Git(t, dir, "rm", "--quiet", "-r", "in/b")
		run(t, dir, "generate", "--prune").Want(t, 0)
		commit().Want(t, 1, "out/b.yaml: error: the commit would hold this output, and not its sources")
		commit("--all").Want(t, 0)
	}
}

func TestPreCommitHooks(t *testing.T) {
	t.Parallel()
	dir, entries := copyCheckout(t, templateFiles...), hookEntries(t)
	editFile(t, dir, "kustomize/v1beta1/without-lb/patch-cluster.yaml", "false", "true")
	run(t, dir, entries["template-gen-verify"]...).Want(t, 1, "1 template is stale")
	run(t, dir, entries["template-gen-generate"]...).Want(t, 0)
	run(t, dir, entries["template-gen-verify"]...).Want(t, 0)
	run(t, dir, entries["template-gen-lint"]...).Want(t, 0)
	editFile(t, dir, ownOverlays+"multi-az/kustomization.yaml", "kind: OpenStackCluster", "kind: OpenstackCluster")
	run(t, dir, entries["template-gen-lint"]...).Want(t, 1, "dead-patch")
}
