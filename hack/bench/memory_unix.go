//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMemory is the resident bytes of the largest single process.
func peakMemory(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	return peak
}
