package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

type contender struct {
	name    string
	dir     string
	command []string
	stdin   string
	mayFind bool   // exit code 1 is fine, as for lint
	writes  string // a directory to remove before each run

	seconds, cpu []float64
	peak         int64
}

// ratio is how many times as long one contender takes as another.
type ratio struct {
	slow, fast *contender
	ofCPU      bool
}

// race is contenders that are timed in turn.
type race struct {
	title      string
	contenders []*contender
	ratios     []ratio
}

func (r *race) run(rounds int) error {
	for round := range rounds + 1 {
		for _, c := range r.contenders {
			if err := c.run(round > 0); err != nil {
				return err
			}
		}
	}
	lines := []string{"", r.title + "\tseconds\trange\tCPU seconds\tpeak MB"}
	for _, c := range r.contenders {
		lines = append(lines, fmt.Sprintf("  %s\t%.3f\t%.3f–%.3f\t%.3f\t%d", c.name, median(c.seconds), slices.Min(c.seconds), slices.Max(c.seconds), median(c.cpu), c.peak>>20))
	}
	for _, pair := range r.ratios {
		lines = append(lines, "  "+pair.String())
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, strings.Join(lines, "\n")); err != nil {
		return err
	}
	return table.Flush()
}

func (r ratio) String() string {
	what, slow, fast := "time", r.slow.seconds, r.fast.seconds
	if r.ofCPU {
		what, slow, fast = "CPU", r.slow.cpu, r.fast.cpu
	}
	ratios := make([]float64, len(slow))
	for i := range ratios {
		ratios[i] = slow[i] / fast[i]
	}
	return fmt.Sprintf("%6.1f× %s: %s / %s", median(ratios), what, r.slow.name, r.fast.name)
}

func (c *contender) run(counts bool) error {
	if err := os.RemoveAll(c.writes); err != nil {
		return err
	}
	var stderr strings.Builder
	cmd := exec.Command(c.command[0], c.command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = c.dir, strings.NewReader(c.stdin), &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil && (!c.mayFind || cmd.ProcessState.ExitCode() != 1) {
		return fmt.Errorf("%s: %w\n%s", c.name, err, stderr.String())
	}
	if state := cmd.ProcessState; counts {
		c.seconds, c.cpu = append(c.seconds, time.Since(start).Seconds()), append(c.cpu, (state.UserTime()+state.SystemTime()).Seconds())
		c.peak = max(c.peak, peakMemory(state))
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
