package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/test/testkit"
)

type actionStep struct {
	Run string
	Env map[string]string
}

// run runs the step as GitHub does: expressions are filled in, and then bash reads it.
func (s actionStep) run(t *testing.T, dir string, inputs map[string]string, env ...string) testkit.Result {
	t.Helper()
	var pairs []string
	for name, value := range inputs {
		pairs = append(pairs, "${{ inputs."+name+" }}", value)
	}
	fill := strings.NewReplacer(pairs...).Replace
	for name, value := range s.Env {
		env = append(env, name+"="+fill(value))
	}
	return runWithEnv(t, dir, env, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", fill(s.Run))
}

func TestGitHubAction(t *testing.T) {
	testkit.Slow(t, "it compiles the tool again")
	t.Parallel()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []actionStep }
	}
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, testkit.Root(t), "action.yml")), &action))
	inputs := map[string]string{}
	for name, input := range action.Inputs {
		inputs[name] = input.Default
	}
	dir, temp := copyCheckout(t, templateFiles...), t.TempDir()
	action.Runs.Steps[0].run(t, dir, inputs, "GITHUB_ACTION_PATH="+testkit.Root(t), "RUNNER_TEMP="+temp, "GITHUB_PATH="+filepath.Join(temp, "path")).Want(t, 0)
	path := "PATH=" + strings.TrimSpace(testkit.Read(t, temp, "path")) + string(filepath.ListSeparator) + os.Getenv("PATH")
	use := func() testkit.Result { return action.Runs.Steps[1].run(t, dir, inputs, path, "GITHUB_ACTIONS=true") }

	use().Want(t, 0, "11 templates are up to date")
	testkit.Must(t, os.Remove(filepath.Join(dir, "templates/cluster-template.yaml")))
	use().Want(t, 1, "::error file=templates/cluster-template.yaml")
	inputs["args"], inputs["working-directory"] = "e2e\n\n--jobs\n1\n", "test"
	use().Want(t, 0, "5 templates are up to date")

	const text = "a b; $(echo c) `echo d` *"
	for _, name := range []string{"args", "working-directory", "command"} {
		inputs[name] = text
		use().Want(t, 2, text)
		inputs[name] = action.Inputs[name].Default
	}
}

func TestPreCommitHooks(t *testing.T) {
	t.Parallel()
	var hooks []struct {
		ID, Entry     string
		PassFilenames *bool `yaml:"pass_filenames"`
	}
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, testkit.Root(t), ".pre-commit-hooks.yaml")), &hooks))
	dir := copyCheckout(t, templateFiles...)
	entries := map[string][]string{}
	for _, hook := range hooks {
		if hook.PassFilenames == nil || *hook.PassFilenames {
			t.Errorf("%s would get the changed files as selectors", hook.ID)
		}
		entries[hook.ID] = strings.Fields(strings.TrimPrefix(hook.Entry, "template-gen "))
	}
	editFile(t, dir, "kustomize/v1beta1/without-lb/patch-cluster.yaml", "false", "true")
	run(t, dir, entries["template-gen-verify"]...).Want(t, 1, "1 template is stale")
	run(t, dir, entries["template-gen-generate"]...).Want(t, 0)
	run(t, dir, entries["template-gen-verify"]...).Want(t, 0)
	run(t, dir, entries["template-gen-lint"]...).Want(t, 0)
	editFile(t, dir, ownOverlays+"multi-az/kustomization.yaml", "kind: OpenStackCluster", "kind: OpenstackCluster")
	run(t, dir, entries["template-gen-lint"]...).Want(t, 1, "dead-patch")
}
