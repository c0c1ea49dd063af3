package project

import "strings"

// Lines is the text of a source file. Indexes count from 0.
type Lines []string

// SplitLines splits the text of a file, without its BOM.
func SplitLines(data []byte) Lines {
	return strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n")
}

// Text is a line without the space around it, or "" if there is no such line.
func (l Lines) Text(i int) string {
	if i < 0 || i >= len(l) {
		return ""
	}
	return strings.TrimSpace(l[i])
}

// IsBlank reports whether a line is empty or a comment.
func (l Lines) IsBlank(i int) bool { return l.Text(i) == "" || l.Text(i)[0] == '#' }

func (l Lines) isItem(i int) bool { return l.Text(i) == "-" || strings.HasPrefix(l.Text(i), "- ") }

// depth orders lines by nesting. A list may be indented as little as its key, and still lies within it.
func (l Lines) depth(i int) int {
	depth := 2 * (len(l[i]) - len(strings.TrimLeft(l[i], " ")))
	if l.isItem(i) {
		depth++
	}
	return depth
}

// BlockEnd is the first line after the one at i and all that is nested in it.
func (l Lines) BlockEnd(i int) int {
	end := i + 1
	for end < len(l) && (l.IsBlank(end) || l.depth(end) > l.depth(i)) {
		end++
	}
	return end
}

// ItemAround is the line that starts the list item in which i lies, or i if there is none.
func (l Lines) ItemAround(i int) int {
	for above := min(i, len(l)-1); above >= 0; above-- {
		if l.isItem(above) && l.BlockEnd(above) > i {
			return above
		}
	}
	return i
}

// Block is the line at i and all that is nested in it, or nothing if there is no such line.
func (l Lines) Block(i int) Lines {
	if i < 0 || i >= len(l) {
		return nil
	}
	return l[i:l.BlockEnd(i)]
}
