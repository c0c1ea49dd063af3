package trace

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file follows one line of a text, such as a script, through the versions of that text.

var escape = memo.Regexp(`\\.`)

// lineInText is the index of the line of a text that a line of the output shows, or starts in.
func lineInText(text *yaml.Node, output []string, line int) (index int, isWithin bool) {
	switch {
	case text == nil || line <= text.Line || !strings.Contains(strings.TrimSpace(text.Value), "\n"):
		return 0, false
	case text.Style&yaml.LiteralStyle != 0:
		return line - text.Line - 1, true
	case text.Style&yaml.DoubleQuotedStyle != 0: // as kustomize prints a text with a tab or a trailing space
		for _, found := range escape().FindAllString(strings.Join(output[text.Line-1:line-1], ""), -1) {
			if found == `\n` {
				index++
			}
		}
		return index, true
	}
	return 0, false
}

// narrowTo keeps the writes whose text has a line, or an earlier form of it, and points each at that line.
func (b *Blame) narrowTo(index int) {
	var history []Write
	var indexes []int
	var later []string
	for _, write := range slices.Backward(b.History) {
		if write.Value == nil || write.Value.Kind != yaml.ScalarNode {
			break
		}
		lines := strings.Split(write.Value.Value, "\n")
		if later != nil {
			line := later[index]
			index = earlierLine(lines, later, index)
			history[len(history)-1].Restated = index >= 0 && lines[index] == line
		}
		if index < 0 || index >= len(lines) {
			break
		}
		write.Pos = write.PosAt(offsetOfLine(write.Source, index))
		history = append(history, write)
		indexes = append(indexes, index)
		later = lines
	}
	if len(history) > 0 {
		slices.Reverse(history)
		slices.Reverse(indexes)
		b.History, b.TextLines = history, indexes
	}
}

func offsetOfLine(text *yaml.Node, index int) int {
	if text == nil {
		return 0
	}
	lines := strings.SplitAfter(text.Value, "\n")
	return len(strings.Join(lines[:min(index, len(lines))], ""))
}

// earlierLine finds later[index] in an earlier version: the same line, or else one that is gone and was much like it.
// It returns -1 for a line that is new.
func earlierLine(earlier, later []string, index int) int {
	line := later[index]
	copiesAbove := slice.Count(later[:index], func(above string) bool { return above == line })
	nearest, nearestDistance := -1, len(strings.TrimSpace(line))/2+1
	for i, old := range earlier {
		if old == line && copiesAbove == 0 {
			return i
		} else if old == line {
			copiesAbove--
		}
		if slices.Contains(later, old) {
			continue
		}
		if distance := finding.Distance(old, line); distance < nearestDistance {
			nearest, nearestDistance = i, distance
		}
	}
	return nearest
}
