package report

import (
	"regexp"
	"strings"
)

var (
	backticks        = regexp.MustCompile("`+")
	markdownSpecials = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#!@$:]")
)

func longestBackticks(text string) int {
	longest := 0
	for _, run := range backticks.FindAllString(text, -1) {
		longest = max(longest, len(run))
	}
	return longest
}

// markdownCode makes a code span that nothing in text can end.
func markdownCode(text string) string {
	if text == "" {
		return ""
	}
	text = visible(text)
	fence := strings.Repeat("`", longestBackticks(text)+1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// markdownText escapes prose, so that it makes no link, tag, formula or mention.
func markdownText(text string) string {
	return strings.ReplaceAll(markdownSpecials.ReplaceAllString(visible(text), `\$0`), `\@`, "@&#8203;")
}

// fenced prints lines as a code block that none of them can end.
func (p *Printer) fenced(language string, lines []string) {
	fence := strings.Repeat("`", max(3, longestBackticks(strings.Join(lines, "\n"))+1))
	p.Line("%s%s", fence, language)
	for _, line := range lines {
		p.Line("%s", line)
	}
	p.Line("%s", fence)
}

// markdownTable prints each cell as code. A pipe ends a cell even there, unless escaped.
func (p *Printer) markdownTable(header []string, rows [][]string) {
	line := func(cells []string, escape func(string) string) {
		written := make([]string, len(cells))
		for i, cell := range cells {
			written[i] = escape(cell)
		}
		p.Line("| %s |", strings.Join(written, " | "))
	}
	line(header, markdownText)
	p.Line("|%s", strings.Repeat("---|", len(header)))
	for _, row := range rows {
		line(row, func(cell string) string { return strings.ReplaceAll(markdownCode(cell), "|", `\|`) })
	}
}
