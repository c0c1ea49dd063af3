package test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/test/testkit"
)

type githubAction struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

func readAction(t *testing.T) (action githubAction) {
	t.Helper()
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, testkit.Root(t), "action.yml")), &action))
	return action
}

func (a githubAction) step(t *testing.T, nameStart string) actionStep {
	t.Helper()
	i := slices.IndexFunc(a.Runs.Steps, func(step actionStep) bool { return strings.HasPrefix(step.Name, nameStart) })
	if i < 0 {
		t.Fatalf("the action has no step %q", nameStart)
	}
	return a.Runs.Steps[i]
}

type actionStep struct {
	Name string
	Run  string
	Env  map[string]string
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
	action := readAction(t)
	inputs := map[string]string{}
	for name, input := range action.Inputs {
		inputs[name] = input.Default
	}
	dir, temp := copyCheckout(t, templateFiles...), t.TempDir()
	job := []string{
		"GITHUB_ACTION_PATH=" + testkit.Root(t), "RUNNER_TEMP=" + temp,
		"GITHUB_PATH=" + filepath.Join(temp, "path"), "GITHUB_OUTPUT=" + filepath.Join(temp, "output"),
		"GOOS=windows", "GOARCH=arm64", // the job cross-compiles its own code
	}
	action.step(t, "Name the binary").run(t, dir, inputs, job...).Want(t, 0)
	action.step(t, "Build").run(t, dir, inputs, job...).Want(t, 0)
	path := "PATH=" + strings.TrimSpace(testkit.Read(t, temp, "path")) + string(filepath.ListSeparator) + os.Getenv("PATH")
	use := func() testkit.Result { return action.step(t, "Run").run(t, dir, inputs, path, "GITHUB_ACTIONS=true") }

	use().Want(t, 0, "11 templates and 1 page are up to date")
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

func TestTheActionsCacheKeyFollowsItsSources(t *testing.T) {
	t.Parallel()
	step := readAction(t).step(t, "Name the binary")
	keyOf := func(architecture string, changes testkit.Files) string {
		dir := testkit.Project(t, testkit.Files{"go.mod": "", "go.sum": "", "action.yml": "", "hack/template-gen/main.go": "package main"})
		testkit.Write(t, dir, changes)
		step.run(t, dir, nil, "GITHUB_ACTION_PATH="+dir, "RUNNER_ARCH="+architecture, "GITHUB_OUTPUT=output", "GITHUB_PATH=path").Want(t, 0)
		return testkit.Read(t, dir, "output")
	}
	key := keyOf("X64", nil)
	if other := keyOf("X64", testkit.Files{"README.md": "new", "hack/template-gen/main_test.go": "new"}); other != key {
		t.Errorf("a file that is not compiled changes the key from %s to %s", key, other)
	}
	if keyOf("ARM64", nil) == key {
		t.Error("two platforms share a key")
	}
	for _, name := range []string{"go.sum", "hack/template-gen/main.go", "hack/template-gen/embedded rules.yaml"} {
		if keyOf("X64", testkit.Files{name: "new"}) == key {
			t.Errorf("%s does not change the key", name)
		}
	}
}
