//go:build !unix

package child

import (
	"os"
	"os/exec"
	"strconv"

	"golang.org/x/term"
)

// setProcessGroup makes cancelling the program kill its children too. Leftovers stay, since
// Windows finds a process's children only while it runs.
func setProcessGroup(cmd *exec.Cmd, _ bool) (killLeftovers func()) {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
	return func() {}
}

func hasTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }
