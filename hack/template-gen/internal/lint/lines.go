package lint

import "strings"

// lines is the text of a source file. Indexes count from 0.
type lines []string

func splitLines(data []byte) lines {
	return strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n")
}

// text is a line without the space around it, or "" if there is no such line.
func (l lines) text(i int) string {
	if i < 0 || i >= len(l) {
		return ""
	}
	return strings.TrimSpace(l[i])
}

func (l lines) isBlank(i int) bool { return l.text(i) == "" || l.text(i)[0] == '#' }

func (l lines) isItem(i int) bool { return l.text(i) == "-" || strings.HasPrefix(l.text(i), "- ") }

// depth orders lines by nesting. A list may be indented as little as its key, and still lies within it.
func (l lines) depth(i int) int {
	depth := 2 * (len(l[i]) - len(strings.TrimLeft(l[i], " ")))
	if l.isItem(i) {
		depth++
	}
	return depth
}

// blockEnd is the first line after the one at i and all that is nested in it.
func (l lines) blockEnd(i int) int {
	end := i + 1
	for end < len(l) && (l.isBlank(end) || l.depth(end) > l.depth(i)) {
		end++
	}
	return end
}

// itemAround is the line that starts the list item in which i lies, or i if there is none.
func (l lines) itemAround(i int) int {
	for above := min(i, len(l)-1); above >= 0; above-- {
		if l.isItem(above) && l.blockEnd(above) > i {
			return above
		}
	}
	return i
}
