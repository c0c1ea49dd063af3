package page

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// document is Markdown that is being written. Its methods take Markdown, and not users' text.
type document struct{ blocks []string }

func (d *document) add(lines ...string) { d.blocks = append(d.blocks, strings.Join(lines, "\n")) }

func (d *document) bytes() []byte { return []byte(strings.Join(d.blocks, "\n\n") + "\n") }

func (d *document) code(language string, lines ...string) {
	fence := markup.Fence(lines)
	d.add(slices.Concat([]string{fence + language}, slice.Map(lines, markup.Visible), []string{fence})...)
}

// table leaves out each column that has no text.
func (d *document) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	var columns []int
	for i := range header {
		if slices.ContainsFunc(rows, func(row []string) bool { return row[i] != "" }) {
			columns = append(columns, i)
		}
	}
	line := func(row []string) string {
		return "| " + strings.Join(slice.Map(columns, func(i int) string { return row[i] }), " | ") + " |"
	}
	d.add(append([]string{line(header), "|" + strings.Repeat("---|", len(columns))}, slice.Map(rows, line)...)...)
}

func (d *document) folded(summary string, write func()) {
	d.add("<details><summary>" + summary + "</summary>")
	write()
	d.add("</details>")
}

// joined gives "a, b and c".
func joined(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// prose is a text of several lines as one cell.
func prose(text string) string { return markup.Text(strings.Join(strings.Fields(text), " ")) }

// anchors gives headings their ids as GitHub and mdBook do. It counts how often each has been given.
type anchors map[string]int

func (a anchors) next(heading string) string {
	anchor := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r):
			return unicode.ToLower(r)
		}
		return -1
	}, markup.Visible(heading))
	a[anchor]++
	if a[anchor] > 1 {
		return fmt.Sprintf("%s-%d", anchor, a[anchor]-1)
	}
	return anchor
}

// ChangedSections returns the headings under which two versions of a page differ.
func ChangedSections(before, after []byte) (headings []string) {
	old, oldOrder := sectionsOf(before)
	now, order := sectionsOf(after)
	for _, heading := range slices.Concat(order, oldOrder) {
		if old[heading] != now[heading] && !slices.Contains(headings, heading) {
			headings = append(headings, heading)
		}
	}
	return headings
}

// sectionsOf counts what stands above the first heading as a part of the title's section.
func sectionsOf(page []byte) (texts map[string]string, order []string) {
	texts, order = map[string]string{}, []string{pageTitle}
	for line := range strings.Lines(string(manifest.Clean(page))) {
		if marks, heading, _ := strings.Cut(line, " "); marks == "##" || marks == "###" {
			order = append(order, strings.TrimSpace(heading))
		}
		texts[order[len(order)-1]] += line
	}
	return texts, order
}
