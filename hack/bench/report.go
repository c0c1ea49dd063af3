package main

import (
	"fmt"
	"math"
	"strings"
)

// report collects the rows of the Markdown tables in docs/performance.md.
type report struct {
	speed, times, growth []string
	speedUps             []float64 // of a cold verify over the serial loop, for each repository
	startUp              string
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func table(title string, rows []string, columns ...string) string {
	if len(rows) == 0 {
		return ""
	}
	return "\n" + title + "\n\n" + row(columns...) + "|---|" + strings.Repeat("--:|", len(columns)-1) + "\n" + strings.Join(rows, "")
}

func (r *report) String() string {
	text := table("How many times as fast as a loop of `kustomize build`:", r.speed,
		"repository", "overlays", "cold `verify`, serial loop", "cold `verify`, parallel loop", "warm `verify`, serial loop", "cold `lint`, serial loop")
	if len(r.speedUps) > 1 {
		text += fmt.Sprintf("\nThe geometric mean of a cold `verify` against the serial loop is %s.\n", times(geometricMean(r.speedUps)))
	}
	text += table("Time and peak memory:", r.times,
		"repository", "serial loop", "cold `verify`", "warm `verify`", "cold `lint`", "warm `lint`", "warm `lint` / warm `verify`", "memory, `verify`", "memory, `lint`")
	text += table("How CPU time grows with the input:", r.growth, "input and command", "small", "large", "large / small")
	if r.startUp != "" {
		text += "\n" + r.startUp + "\n"
	}
	return text
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}

func times(ratio float64) string {
	if ratio < 10 {
		return fmt.Sprintf("%.1f×", ratio)
	}
	return fmt.Sprintf("%.0f×", ratio)
}

func duration(seconds []float64) string {
	if middle := median(seconds); middle >= 1 {
		return fmt.Sprintf("%.1f s", middle)
	}
	return fmt.Sprintf("%.0f ms", 1000*median(seconds))
}

func megabytes(bytes int64) string { return fmt.Sprintf("%d MB", bytes>>20) }
