//go:build unix

package test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/template-gen/template-gen/test/testkit"
)

// BenchmarkARemoteBase has 20 overlays on this project's default overlay, which is local or in a file:// repository.
func BenchmarkARemoteBase(b *testing.B) {
	const count = 20
	repository := testkit.Copy(b, filepath.Join(testkit.Root(b), "kustomize/v1beta2/default"))
	testkit.Commit(b, repository)
	project := func(base string, flags ...string) string {
		files := testkit.Files{"template-gen.yaml": "targets: [{from: 'src/*', to: 'out/{name}.yaml', remote: true}]"}
		for name, content := range testkit.Snapshot(b, filepath.Join(testkit.Root(b), "kustomize/v1beta2/default")) {
			files["base/"+name] = content
		}
		for i := range count {
			files[fmt.Sprintf("src/%d/kustomization.yaml", i)] = fmt.Sprintf("resources: ['%s']\nnamespace: n%d\n", base, i)
		}
		dir := testkit.Project(b, files)
		run(b, dir, append([]string{"generate"}, flags...)...).Want(b, 0)
		return dir
	}
	measure := func(name string, command func() *exec.Cmd) {
		b.Run(name, func(b *testing.B) {
			var used time.Duration
			for b.Loop() {
				cmd := command()
				testkit.Run(b, cmd).Want(b, 0)
				used += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			b.ReportMetric(used.Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
	verify := func(dir string, flags ...string) func() *exec.Cmd {
		return func() *exec.Cmd { return testkit.Command(dir, binary, append([]string{"verify"}, flags...)...) }
	}
	locked := project("file://"+repository, "--update-lock")
	measure("local", verify(project("../../base")))
	measure("locked", verify(locked))
	measure("unlocked", verify(project("file://"+repository)))
	measure("uncached", verify(locked, "--no-cache"))
	measure("kustomize", func() *exec.Cmd {
		return testkit.Command(locked, "sh", "-ec", `for dir in src/*; do "$0" build $dir; done`, testkit.Tool(b, "kustomize"))
	})
}
