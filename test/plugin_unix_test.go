//go:build unix

package test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// The plugin's own child holds a FIFO open, so reading that ends only once the child has.
func TestPluginTakesItsChildrenWithIt(t *testing.T) {
	for name, c := range map[string]struct{ script, timeout, want string }{
		"interrupted": {"wait", "1h", "interrupted"},
		"timed out":   {"wait", "1s", "timed out"},
		"ended":       {"exit 3", "1h", "exit status 3"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := testkit.Project(t, testkit.Files{
				"t.yaml":            "a: b\n",
				"plugin.sh":         "exec 3>alive; sleep 600 &\n" + c.script + "\n",
				"template-gen.yaml": "processors: {slow: {command: [sh, plugin.sh], timeout: " + c.timeout + "}}\n",
			})
			testkit.Must(t, syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600))
			var stderr strings.Builder
			cmd := testkit.Command(dir, binary, "render", "t.yaml", "--processor", "slow", "--no-env")
			cmd.Stderr = &stderr
			testkit.Must(t, cmd.Start())
			alive, err := os.Open(filepath.Join(dir, "alive"))
			testkit.Must(t, err)
			defer alive.Close()
			if name == "interrupted" {
				testkit.Must(t, cmd.Process.Signal(os.Interrupt))
			}
			_, err = io.ReadAll(alive)
			testkit.Must(t, err)
			_ = cmd.Wait() // the code is checked below
			testkit.Result{Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}.Want(t, 2, c.want)
		})
	}
}
