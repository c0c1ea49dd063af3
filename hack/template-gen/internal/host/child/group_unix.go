//go:build unix

package child

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// setProcessGroup gives the program a session of its own, so that its whole process group can be
// killed. A group alone will not do: the system stops a background group that reads
// the terminal, and nothing would ever continue it. A session has no terminal to read.
//
// A program that may prompt stays in our group if there is a terminal. Ctrl-C and
// Ctrl-Z then reach it and its children directly, as they do under make.
func setProcessGroup(cmd *exec.Cmd, mayPrompt bool) (killLeftovers func()) {
	if mayPrompt && hasTerminal() {
		return func() {}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error {
		err := syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		if errors.Is(err, syscall.ESRCH) {
			return os.ErrProcessDone
		}
		return err
	}
	return func() { _ = cmd.Cancel() } // a group's id is not reused while it has members
}

func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	return err == nil && terminal.Close() == nil
}
