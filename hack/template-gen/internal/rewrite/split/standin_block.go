package split

import (
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// block is a variable on a line of its own, which stands for fields or items. Its value
// has its own indentation, so the variable must come back at the same depth below the same keys.
type block struct {
	line     int
	variable string
	standIn  string // the whole line
	atMargin bool   // it starts its line, so its value may go on with any of the keys above it
}

// standInForBlock returns the line that takes the place of a variable on a line of its own.
func (t *Template) standInForBlock(lines []line, i int) string {
	own, variable := lines[i], strings.TrimSpace(lines[i].text)
	name := "BLOCK_OF_" + standInName(variable)
	above, below := neighbour(lines, i, -1), neighbour(lines, i, +1)
	if above.isSeparator() && below.isSeparator() { // it stands for whole objects
		t.Replace["apiVersion: v1\nkind: StandIn\nmetadata:\n  name: "+name+"\n"] = variable + "\n"
		return "{apiVersion: v1, kind: StandIn, metadata: {name: " + name + "}}"
	}
	name = placeholder.For(name)
	b := block{line: i + 1, variable: variable, atMargin: own.indent == 0}
	column := own.indent
	if b.atMargin {
		column = above.inner
		if above.isItem() && !strings.Contains(above.text, ": ") {
			column = above.indent
		}
	}
	sibling := siblingAbove(lines, i, column)
	switch {
	case sibling.indent < column && sibling.inner != column && !sibling.opens():
		return own.text // it continues a value of several lines
	case sibling.indent == column && sibling.isItem(), below.indent == column && below.isItem():
		b.standIn = "- " + name
	default:
		b.standIn = "zz-" + name + ": stand-in" // kustomize sorts the keys, and this one must come last
	}
	margin := strings.Repeat(" ", column)
	t.Replace[margin[own.indent:]+b.standIn] = variable
	b.standIn = margin + b.standIn
	t.blocks = append(t.blocks, b)
	return b.standIn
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

// siblingAbove is the nearest line above that starts at a column or before it.
func siblingAbove(lines []line, i, column int) line {
	for _, l := range slices.Backward(lines[:i]) {
		if l.isStructure && l.indent <= column {
			return l
		}
	}
	return line{}
}

// checkBlocks fails if the value of a variable that stands for a block would mean something else in the output.
func (t *Template) checkBlocks(output []byte) error {
	var problems []*finding.Finding
	before, after := outline(t.text), outline(string(output))
	for _, b := range t.blocks {
		if !slices.Equal(b.places(before), b.places(after)) {
			problem := finding.At(finding.Pos{File: t.File, Line: b.line},
				"%s stands for a block, and kustomize would change the indentation or the order of the lines around it", b.variable)
			problems = append(problems, problem.
				Then("indent the variable as the lines that it adds, and put each list's dashes at the column of its key"))
		}
	}
	return finding.Join(problems)
}

// places lists the lines that hold the stand-in at its column, each with what else must stay as it is.
func (b block) places(lines []line) []string {
	var places []string
	for i, l := range lines {
		switch {
		case l.text != b.standIn:
		case b.atMargin:
			places = append(places, surroundings(lines, i))
		default:
			places = append(places, "")
		}
	}
	slices.Sort(places)
	return places
}

// surroundings describes a line by the columns of the keys that lead to it, and by where the next line starts.
func surroundings(lines []line, i int) string {
	columns := []int{lines[i].indent}
	for _, outer := range slices.Backward(lines[:i]) {
		if outer.isStructure && outer.indent < columns[len(columns)-1] {
			columns = append(columns, outer.indent)
		}
	}
	next := neighbour(lines, i, +1)
	return fmt.Sprint(columns, next.indent, next.isSeparator())
}
