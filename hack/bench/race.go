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
	name      string
	dir       string
	command   []string
	stdin     string
	exitsWith int

	seconds []float64
	peak    int64
}

// race is contenders that are timed in turn. Each is compared with the first few.
type race struct {
	title      string
	contenders []*contender
	baselines  int
}

func (r *race) run(rounds int) error {
	for round := range rounds + 1 {
		for _, c := range r.contenders {
			if err := c.run(round > 0); err != nil {
				return err
			}
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	header := r.title + "\tseconds\trange\tpeak MB"
	for _, baseline := range r.contenders[:r.baselines] {
		header += "\tspeed against " + baseline.name
	}
	lines := []string{"", header}
	for _, c := range r.contenders {
		line := fmt.Sprintf("  %s\t%.3f\t%.3f–%.3f\t%d", c.name, median(c.seconds), slices.Min(c.seconds), slices.Max(c.seconds), c.peak>>20)
		for _, baseline := range r.contenders[:r.baselines] {
			ratios := make([]float64, rounds)
			for i := range ratios {
				ratios[i] = baseline.seconds[i] / c.seconds[i]
			}
			line += fmt.Sprintf("\t%.2f×", median(ratios))
		}
		lines = append(lines, line)
	}
	if _, err := fmt.Fprintln(table, strings.Join(lines, "\n")); err != nil {
		return err
	}
	return table.Flush()
}

func (c *contender) run(counts bool) error {
	var stderr strings.Builder
	cmd := exec.Command(c.command[0], c.command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = c.dir, strings.NewReader(c.stdin), &stderr
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != c.exitsWith {
		return fmt.Errorf("%s did not exit with %d: %w\n%s", c.name, c.exitsWith, err, stderr.String())
	}
	if counts {
		c.seconds, c.peak = append(c.seconds, time.Since(start).Seconds()), max(c.peak, peakMemory(cmd.ProcessState))
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
