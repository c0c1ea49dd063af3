package report

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// code marks a name or a value as code.
func (p *Printer) code(text string) string {
	if p.Format == Markdown {
		return markup.Code(text)
	}
	return text
}

// item prints a line of a list.
func (p *Printer) item(format string, args ...any) {
	if p.Format == Markdown {
		format = "- " + format
	}
	p.Line(format, args...)
}

// endList keeps the next line from running into the last item.
func (p *Printer) endList() {
	if p.Format == Markdown {
		p.Line("")
	}
}

// block prints lines as they are, in Markdown as a code block that none of them can end.
func (p *Printer) block(language string, lines []string) {
	if p.Format == Markdown {
		fence := markup.Fence(lines)
		lines = slices.Concat([]string{fence + language}, lines, []string{fence})
	}
	for _, line := range lines {
		p.Line("%s", line)
	}
}

// markdownTable prints each cell as code.
func (p *Printer) markdownTable(header []string, rows [][]string) {
	line := func(cells []string, escape func(string) string) {
		p.Line("| %s |", strings.Join(slice.Map(cells, escape), " | "))
	}
	line(header, markup.Text)
	p.Line("|%s", strings.Repeat("---|", len(header)))
	for _, row := range rows {
		line(row, markup.CodeInCell)
	}
}
