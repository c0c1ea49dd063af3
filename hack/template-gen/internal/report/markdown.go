package report

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
)

// fenced prints lines as a code block that none of them can end.
func (p *Printer) fenced(language string, lines []string) {
	fence := markup.Fence(lines)
	p.Line("%s%s", fence, language)
	for _, line := range lines {
		p.Line("%s", line)
	}
	p.Line("%s", fence)
}

// markdownTable prints each cell as code.
func (p *Printer) markdownTable(header []string, rows [][]string) {
	line := func(cells []string, escape func(string) string) {
		written := make([]string, len(cells))
		for i, cell := range cells {
			written[i] = escape(cell)
		}
		p.Line("| %s |", strings.Join(written, " | "))
	}
	line(header, markup.Text)
	p.Line("|%s", strings.Repeat("---|", len(header)))
	for _, row := range rows {
		line(row, markup.CodeInCell)
	}
}
