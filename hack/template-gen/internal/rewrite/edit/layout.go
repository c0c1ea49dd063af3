package edit

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// place identifies a node of the text. A mapping starts where its first key does.
type place struct {
	line, column int
	isScalar     bool
}

func placeOf(node *yaml.Node) place {
	return place{node.Line, node.Column, node.Kind == yaml.ScalarNode}
}

// span is a part of the text, in bytes.
type span struct{ start, end int }

// writtenForm is how one node is written.
type writtenForm struct {
	node  *yaml.Node // as it was parsed
	text  string     // of a scalar or a flow collection, without props
	props string     // its anchor and tag
	alias string     // the anchor that it is an alias of
	gap   string     // between the colon or dash and the node
	colon string     // after a key, up to and including the colon

	indent    int  // the column of its key or dash
	afterDash bool // it is an item of a block sequence
	lead      span // the comments and blank lines above its key or dash
	tail      span // the rest of its last line; for a block collection, of the line that opens it

	isBlock bool // for a key: its value is
	compact bool // a block collection that starts on the line of its dash
	step    int  // how much further a block collection is indented than its key or dash

	open, separator, close string // in flow style: before the first entry, the second, and the closing bracket
	inFlow                 bool
	before                 string // between the previous entry of a flow collection and this one
}

// layout is how a whole text is written.
type layout struct {
	text      string
	newline   string
	unended   bool // the last line has no line break
	forms     map[place]*writtenForm
	parsed    []*yaml.Node
	documents []span
	comments  [][]span // for each document, the leads and tails that hold a comment

	// steps counts how often each kind of block collection has each indentation under a key.
	steps map[yaml.Kind]map[int]int
}

func (l *layout) of(s span) string { return l.text[s.start:s.end] }

// usualStep is the indentation that the file gives most collections of a kind.
func (l *layout) usualStep(kind yaml.Kind) int {
	usual, counts := 2, l.steps[kind]
	if kind == yaml.SequenceNode {
		usual = 0
	}
	for step := range 9 {
		if counts[step] > counts[usual] {
			usual = step
		}
	}
	return usual
}

// shift indents every line of a text but the first by more columns, or by fewer.
func shift(text string, by int) string {
	if by == 0 {
		return text
	}
	lines := strings.SplitAfter(text, "\n")
	for i, line := range lines[1:] {
		spaces := indentOf(line)
		if strings.Trim(line, "\r\n") != "" {
			lines[i+1] = strings.Repeat(" ", max(spaces+by, 0)) + line[spaces:]
		}
	}
	return strings.Join(lines, "")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
