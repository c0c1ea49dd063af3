//go:build !unix

package child

import (
	"os"
	"os/exec"
	"strconv"
)

func ownGroup(*exec.Cmd) {}

func killGroup(leader *os.Process) error {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run() == nil {
		return nil
	}
	return leader.Kill()
}

// killLeftovers does nothing, since Windows finds a process's children only while it runs.
func killLeftovers(*os.Process) {}
