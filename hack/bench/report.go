package main

import (
	"fmt"
	"math"
	"strings"
)

// report collects the rows of the Markdown tables in docs/performance.md.
type report struct {
	speed, times, growth table
	speedUps             []float64 // of a cold verify over the serial loop, for each repository
	startUp              string
}

func (r *report) String() string {
	text := r.speed.markdown("How many times as fast as a loop of `kustomize build`:")
	if len(r.speedUps) > 1 {
		mean := times(geometricMean(r.speedUps))
		text += "\nThe geometric mean of a cold `verify` against the serial loop is " + mean + ".\n"
	}
	text += r.times.markdown("Time and peak memory:")
	text += r.growth.markdown("How CPU time grows with the input:")
	if r.startUp != "" {
		text += "\n" + r.startUp + "\n"
	}
	return text
}

// row has the cells of one line of a table, each beside the name of its column.
type row []struct{ column, value string }

// table is some rows with the same columns.
type table []row

func (t table) markdown(title string) string {
	if len(t) == 0 {
		return ""
	}
	var head, body string
	for _, cell := range t[0] {
		head += "| " + cell.column + " "
	}
	for _, cells := range t {
		for _, cell := range cells {
			body += "| " + cell.value + " "
		}
		body += "|\n"
	}
	alignment := "|---|" + strings.Repeat("--:|", len(t[0])-1)
	return fmt.Sprintf("\n%s\n\n%s|\n%s\n%s", title, head, alignment, body)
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
	middle := median(seconds)
	if middle >= 1 {
		return fmt.Sprintf("%.1f s", middle)
	}
	return fmt.Sprintf("%.0f ms", 1000*middle)
}

func megabytes(bytes int64) string { return fmt.Sprintf("%d MB", bytes>>20) }
