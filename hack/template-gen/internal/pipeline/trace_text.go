package pipeline

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// inProcessorInput finds a line of a file target's output in the file that it was made from.
// It takes the line that starts the same for longest, and of several the nearest.
func inProcessorInput(result *Result, line int) finding.Pos {
	pos := finding.Pos{File: result.Target.Sources[0]}
	output := strings.Split(string(result.Data), "\n")
	if line < 1 || line > len(output) {
		return pos
	}
	wanted := strings.TrimSpace(output[line-1])
	key, _, _ := strings.Cut(wanted, " ")
	longest := len(key)
	distance := func(other int) int { return max(other-line, line-other) }
	for i, text := range strings.Split(string(result.Built), "\n") {
		text, length := strings.TrimSpace(text), 0
		for length < min(len(text), len(wanted)) && text[length] == wanted[length] {
			length++
		}
		if length > longest || length == longest && (pos.Line == 0 || distance(i+1) < distance(pos.Line)) {
			pos.Line, longest = i+1, length
		}
	}
	return pos
}
