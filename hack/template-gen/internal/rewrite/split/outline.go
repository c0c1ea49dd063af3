package split

import (
	"cmp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// line is one line of a YAML text, or all those of a variable that stands on its own.
type line struct {
	text        string
	number      int
	indent      int  // the spaces before it
	inner       int  // where it starts after any dashes
	isStructure bool // it is not blank, a comment or part of a block of text
	textAbove   int  // the indentation of the block of text that ends right above it, or 0
}

// indentStep is how far kustomize indents a value below its key.
const indentStep = 2

var startsText = memo.Regexp(`(^|[:-] +)[|>][-+0-9]*\s*(#.*)?$`)

// outline cuts a text into lines, without parsing it.
func outline(text string) []line {
	var lines []line
	texts := strings.Split(text, "\n")
	textBeyond := -1 // lines that are indented further than this are text
	textIndent := 0
	for i := 0; i < len(texts); i++ {
		l := lineOf(texts[i], i+1)
		switch {
		case strings.TrimSpace(l.text) == "":
		case textBeyond >= 0 && l.indent > textBeyond:
			textIndent = cmp.Or(textIndent, l.indent)
		case l.text[l.indent] != '#':
			l.isStructure, l.textAbove = true, textIndent
			if textBeyond >= 0 && textIndent == 0 { // the text has no line yet
				l.textAbove = textBeyond + indentStep
			}
			textBeyond, textIndent = l.textBeyond(), 0
			l.text = wholeVariable(texts[i:])
			i += strings.Count(l.text, "\n")
		}
		lines = append(lines, l)
	}
	return lines
}

func lineOf(text string, number int) line {
	content := strings.TrimLeft(text, " ")
	indent := len(text) - len(content)
	for strings.HasPrefix(content, "- ") {
		content = strings.TrimLeft(content[1:], " ")
	}
	return line{text: text, number: number, indent: indent, inner: len(text) - len(content)}
}

// textBeyond is the column that a block of text must pass if this line starts one, or else -1.
func (l line) textBeyond() int {
	content := l.text[l.inner:]
	switch {
	case !strings.ContainsAny(content, "|>") || !startsText().MatchString(content):
		return -1
	case content[0] == '|' || content[0] == '>':
		return l.indent
	}
	return l.inner
}

// mostLines is how far the end of a variable or of a value in brackets is looked for.
const mostLines = 50

// wholeVariable returns the first line, and if that opens a variable which is all that some lines hold, those too.
func wholeVariable(lines []string) string {
	if !strings.HasPrefix(strings.TrimSpace(lines[0]), placeholder.VariableStart) {
		return lines[0]
	}
	for end := 1; end <= min(len(lines), mostLines); end++ {
		if text := strings.Join(lines[:end], "\n"); isOneVariable(strings.TrimSpace(text)) {
			return text
		}
	}
	return lines[0]
}

func (l line) isVariable() bool { return isOneVariable(strings.TrimSpace(l.text)) }

func (l line) isItem() bool { return l.inner > l.indent }

func (l line) isItemAt(column int) bool { return l.isItem() && l.indent == column }

func (l line) isSeparator() bool { return strings.HasPrefix(l.text, "---") }

// opens reports whether the line is a key whose value follows on later lines.
func (l line) opens() bool {
	text, _, _ := strings.Cut(l.text, " #")
	return strings.HasSuffix(strings.TrimSpace(text), ":")
}

// neighbour is the nearest line of structure in one direction. The ends of the text count as separators.
func neighbour(lines []line, i, step int) line {
	for i += step; i >= 0 && i < len(lines); i += step {
		if lines[i].isStructure {
			return lines[i]
		}
	}
	return line{text: "---"}
}
