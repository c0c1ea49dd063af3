package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestGotemplateCases(t *testing.T) {
	for _, c := range testkit.Cases[[]renderCase](t, "gotemplate.yaml") {
		t.Run(c.Name, func(t *testing.T) {
			if rendered := c.render(t, "--processor", "gotemplate"); c.Error != nil {
				rendered.Want(t, 2, *c.Error...)
			} else if rendered.Want(t, 0).Stdout != c.Output {
				t.Errorf("got\n%s\nwant\n%s", rendered.Stdout, c.Output)
			}
		})
	}
}

// TestWorkedExample renders examples/components in each engine, and holds each against clusterctl.
func TestWorkedExample(t *testing.T) {
	dir := filepath.Join(testkit.Root(t), "examples", "components")
	path := strings.Join([]string{filepath.Dir(testkit.Tool(t, "ytt")), filepath.Dir(testkit.Tool(t, "cue")), os.Getenv("PATH")}, string(filepath.ListSeparator))
	for _, c := range []struct {
		values  map[string]string
		objects int
		words   []string
	}{
		{map[string]string{"IDENTITY_TYPE": "ManagedIdentity"}, 1, []string{"PublicCloud", "MachinePool=false", "concurrency=10"}},
		{
			map[string]string{"IDENTITY_TYPE": "ServicePrincipal", "CLIENT_SECRET": "007", "CLOUD_NAME": "no", "MACHINE_POOL": "true", "CONCURRENCY": "3"},
			2, []string{`"no"`, "MachinePool=true", "concurrency=3", `"007"`},
		},
	} {
		want := shell{t, t.TempDir(), c.values}.clusterctl(testkit.Read(t, dir, "components.envsubst"), "yaml").Want(t, 0, c.words...).Stdout
		if got := len(renderedObjects(t, want)); got != c.objects {
			t.Fatalf("%v gives %d objects, want %d", c.values, got, c.objects)
		}
		for _, engine := range []string{"envsubst", "gotemplate", "ytt", "cue", "percent"} {
			t.Run(engine+"/"+c.values["IDENTITY_TYPE"], func(t *testing.T) {
				cmd := testkit.Command(dir, binary, "render", "components."+engine, "--processor", engine, "--no-env")
				cmd.Env = append(cmd.Env, "PATH="+path)
				for name, value := range c.values {
					cmd.Args = append(cmd.Args, "--set", name+"="+value)
				}
				wantSameRendering(t, testkit.Run(t, cmd).Want(t, 0).Stdout, want)
			})
		}
	}
	for _, engine := range []string{"envsubst", "gotemplate", "ytt", "cue", "percent"} {
		args := []string{"vars", "components." + engine, "--processor", engine, "--format", "env"}
		if engine == "cue" { // any of its defaults could reach the Secret through a reference
			run(t, dir, args...).Want(t, 0, "# CLOUD_NAME= # the default is hidden\n")
			args = append(args, "--show-secrets")
		}
		run(t, dir, args...).
			Want(t, 0, "\nIDENTITY_TYPE=\n", "CLIENT_SECRET=", "# CLOUD_NAME=PublicCloud\n# CONCURRENCY=10\n# MACHINE_POOL=false\n")
	}
}
