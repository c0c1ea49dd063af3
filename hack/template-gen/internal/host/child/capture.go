package child

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// How much of a program's output an error shows.
const (
	tailBytes = 16 << 10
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
	if c.total += len(data); c.limit > 0 && c.total > c.limit {
		c.overLimit()
		return len(data), nil
	}
	c.data = append(c.data, data...)
	c.data = c.data[max(0, len(c.data)-c.keep):]
	return len(data), nil
}

// WithLastLines adds the end of a program's output to a finding about it.
func WithLastLines(problem *finding.Finding, output []byte) *finding.Finding {
	lines := strings.FieldsFunc(string(output[max(0, len(output)-tailBytes):]), func(r rune) bool { return r == '\n' || r == '\r' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	for _, line := range lines[max(0, len(lines)-tailLines):] {
		problem = problem.Noting(finding.Pos{}, "| %s", finding.Clip(line, lineWidth))
	}
	return problem
}
