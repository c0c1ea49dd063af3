package child

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// How much of a program's output an error shows.
const (
	tailBytes = 1 << 20 // the lines above those that are shown tell whether they are secret
	tailLines = 10
	lineWidth = 240
)

// capture keeps the end of a stream.
type capture struct {
	keep      int
	limit     int // the total at which overLimit is called; 0 for none
	overLimit func()

	data  []byte
	total int
}

func (c *capture) Write(data []byte) (int, error) {
	c.total += len(data)
	if c.limit > 0 && c.total > c.limit {
		c.overLimit()
		return len(data), nil
	}
	c.data = append(c.data, data...)
	c.data = c.data[max(0, len(c.data)-c.keep):]
	return len(data), nil
}

// WithLastLines adds the end of a program's messages to a finding about it.
func WithLastLines(problem *finding.Finding, output []byte) *finding.Finding {
	return quoting(problem, output, false)
}

// WithStdout adds the end of a program's result, which a report shows only with --show-secrets.
func WithStdout(problem *finding.Finding, output []byte) *finding.Finding {
	return quoting(problem, output, true)
}

func quoting(problem *finding.Finding, output []byte, isData bool) *finding.Finding {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(output[max(0, len(output)-tailBytes):]))
	var notes []finding.Note
	for i, line := range slices.Backward(strings.Split(text, "\n")) {
		if strings.TrimSpace(line) != "" && len(notes) < tailLines {
			quote := &finding.Quote{Output: text, Line: i + 1, IsData: isData}
			notes = append(notes, finding.Note{Text: "| " + finding.Clip(line, lineWidth), Quote: quote})
		}
	}
	slices.Reverse(notes)
	problem.Notes = append(problem.Notes, notes...)
	return problem
}
