package report

import (
	"os"
	"strings"
)

// largestSummary is the size above which GitHub drops a step summary whole.
const largestSummary = 1 << 20

// summarize adds a report to GitHub's step summary. That is an extra, so a failure to write it is ignored.
func (p *Printer) summarize(report func(*Printer)) {
	p.summarized = true
	file, err := os.OpenFile(os.Getenv("GITHUB_STEP_SUMMARY"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil {
		_, _ = file.WriteString(fitted("\n"+p.rendered(Markdown, report), largestSummary-int(info.Size())))
	}
}

// fitted shortens Markdown to at most room bytes. It cuts out the middle, since a report ends with its verdict.
func fitted(text string, room int) string {
	if len(text) <= room {
		return text
	}
	const gap, longestEnd = "\n… (cut to fit; the text format has the full report)\n\n", 16 << 10
	room -= len(gap)
	if room < 0 {
		return ""
	}
	cuts := cutPoints(text)
	head, end := 0, len(text)
	for i := len(cuts) - 1; i >= 0 && len(text)-cuts[i] <= min(room, longestEnd); i-- {
		end = cuts[i]
	}
	for _, cut := range cuts {
		if cut+len(text)-end <= room {
			head = cut
		}
	}
	return text[:head] + gap + text[end:]
}

// cutPoints are the offsets of the lines that start outside any code block or folded part.
func cutPoints(text string) (cuts []int) {
	offset, closer := 0, ""
	for line := range strings.Lines(text) {
		if closer == "" {
			cuts = append(cuts, offset)
			closer = closerOf(line)
		} else if strings.TrimSpace(line) == closer {
			closer = ""
		}
		offset += len(line)
	}
	return cuts
}

// closerOf returns the line that ends the block which a line opens, or "" if it opens none.
func closerOf(line string) string {
	if strings.HasPrefix(line, "<details>") {
		return "</details>"
	}
	if strings.HasPrefix(line, "```") {
		return line[:len(line)-len(strings.TrimLeft(line, "`"))]
	}
	return ""
}
