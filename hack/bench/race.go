package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// contender is a command, and what each of its runs took.
type contender struct {
	dir     string
	command []string
	stdin   string
	mayFind bool   // exit code 1 is fine, as for lint
	writes  string // a directory to remove before each run

	seconds, cpu []float64
	peak         int64
}

// running returns a contender that runs the tool in dir.
func (b *bench) running(dir string, args ...string) *contender {
	return &contender{dir: dir, command: append([]string{b.tool}, args...), mayFind: args[0] == "lint"}
}

// race times the contenders in turn. The tool first runs once untimed, which fills its cache and the system's.
func (b *bench) race(contenders ...*contender) error {
	for round := range b.rounds + 1 {
		for _, c := range contenders {
			if round == 0 && c.command[0] != b.tool {
				continue
			}
			if err := c.run(round > 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *contender) run(isTimed bool) error {
	if err := os.RemoveAll(c.writes); err != nil {
		return err
	}
	var stderr strings.Builder
	cmd := exec.Command(c.command[0], c.command[1:]...)
	cmd.Dir = c.dir
	cmd.Stdin = strings.NewReader(c.stdin)
	cmd.Stderr = &stderr
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	state := cmd.ProcessState
	hasOnlyFindings := c.mayFind && state.ExitCode() == 1
	if err != nil && !hasOnlyFindings {
		return fmt.Errorf("%s: %w\n%s", cmd, err, stderr.String())
	}
	if isTimed {
		c.seconds = append(c.seconds, elapsed.Seconds())
		c.cpu = append(c.cpu, (state.UserTime() + state.SystemTime()).Seconds())
		c.peak = max(c.peak, peakMemory(state))
	}
	return nil
}

// ratio is the median of each round's ratio, which holds when the machine's speed varies.
func ratio(slow, fast []float64) float64 {
	ratios := make([]float64, len(slow))
	for i := range ratios {
		ratios[i] = slow[i] / fast[i]
	}
	return median(ratios)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
