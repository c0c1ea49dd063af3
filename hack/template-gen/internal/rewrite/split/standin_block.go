package split

import (
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// block is a variable on a line of its own, which stands for fields, items or the end of a text. Its value
// has its own indentation, so the variable must come back at the same depth below the same keys.
type block struct {
	line     int
	variable string
	written  string // the whole line
	standIn  string // the line that takes its place
	isLoose  bool   // nothing shows its column, so its value may go on with any of the keys above it
	endsText bool   // it is taken to go on with the block of text above it
}

// standInForBlock returns the line that takes the place of a variable on a line of its own.
func (t *Template) standInForBlock(lines []line, i int) string {
	own, variable := lines[i], strings.TrimSpace(lines[i].text)
	name := "BLOCK_OF_" + standInName(variable)
	standsForObjects := neighbour(lines, i, -1).isSeparator() && neighbour(lines, i, +1).isSeparator()
	if standsForObjects {
		t.Replace["apiVersion: v1\nkind: StandIn\nmetadata:\n  name: "+name+"\n"] = variable + "\n"
		return "{apiVersion: v1, kind: StandIn, metadata: {name: " + name + "}}"
	}
	name = placeholder.For(name)
	// Variables that follow each other go on with the same list, map or text.
	first, before := endOfRun(lines, i, -1)
	last, _ := endOfRun(lines, i, +1)
	above, below := neighbour(lines, first, -1), neighbour(lines, last, +1)
	own.textAbove = lines[first].textAbove
	column, isKnown := blockColumn(above, own, below)
	b := block{line: own.number, variable: variable, written: own.text, isLoose: !isKnown}
	sibling := siblingAbove(lines, first, column)
	continuesValue := sibling.indent < column && sibling.inner != column && !sibling.opens()
	isAmongItems := sibling.isItemAt(column) || below.isItemAt(column)
	isAtItsKey := above.opens() && above.inner == column // only items can be, and the key must stay right above them
	switch {
	case b.isLoose && own.textAbove > 0:
		column, b.standIn, b.endsText = own.textAbove, name, true
	case continuesValue: // of several lines, which is YAML as it is
		return own.text
	case isAmongItems, isAtItsKey:
		b.standIn = "- " + name
	default:
		b.standIn = lastKeyPrefix(before) + name + ": stand-in"
	}
	margin := strings.Repeat(" ", column)
	t.Replace[margin[own.indent:]+b.standIn] = variable
	b.standIn = margin + b.standIn
	t.blocks = append(t.blocks, b)
	return b.standIn
}

// endOfRun follows the variables that come right after each other and may share a column, in one direction.
// It returns the index of the furthest, and how many it passed.
func endOfRun(lines []line, start, step int) (end, passed int) {
	end = start
	for i := start + step; i >= 0 && i < len(lines); i += step {
		if !lines[i].isStructure {
			continue
		}
		own, other := lines[start].indent, lines[i].indent
		mayShareColumn := own == other || own == 0 || other == 0 // the margin says nothing of a value's column
		if !lines[i].isVariable() || !mayShareColumn {
			break
		}
		end, passed = i, passed+1
	}
	return end, passed
}

// lastKeyPrefix starts a key that kustomize sorts behind the real keys, and behind so many earlier stand-ins.
func lastKeyPrefix(earlier int) string {
	if earlier == 0 {
		return "zz-"
	}
	return fmt.Sprintf("zz%d-", earlier+1)
}

// blockColumn returns the column at which a variable's value starts. For one at the
// margin, its default or the lines around it may show that. Otherwise it is the deepest that fits.
func blockColumn(above, own, below line) (column int, isKnown bool) {
	preset := lineOf(placeholder.Uses(own.text)[0].Default, 0)
	followsText := own.textAbove > 0
	hasValueBelow := below.indent > above.inner || below.isItemAt(above.inner)
	followsPlainItem := above.isItem() && !strings.Contains(above.text, ": ")
	switch {
	case own.indent > 0:
		return own.indent, true
	case preset.indent > 0 && !followsText:
		return preset.indent, true
	case above.opens() && hasValueBelow:
		return below.indent, true
	case above.opens():
		return above.inner + indentStep, true
	case followsPlainItem:
		column = above.indent
	default:
		column = above.inner
	}
	isBetweenSiblings := below.indent == column && !below.isSeparator()
	return column, isBetweenSiblings && !followsText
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

// withOwnBlocks gives the variables in a generated text the stand-ins that they have in the template.
// Among sorted keys, one at the margin could seem to have another column. One that has two columns is left alone.
func (t *Template) withOwnBlocks(text []byte) []byte {
	lines := slice.Map(outline(string(text)), func(l line) string {
		own := slice.Filter(t.blocks, func(b block) bool { return l.isStructure && b.written == l.text })
		if standIns := slice.Unique(slice.Map(own, func(b block) string { return b.standIn })); len(standIns) == 1 {
			return standIns[0]
		}
		return l.text
	})
	return []byte(strings.Join(lines, "\n"))
}

// checkBlocks fails if the value of a variable that stands for a block would mean something else in the output.
func (t *Template) checkBlocks(output []byte) error {
	var problems []*finding.Finding
	before, after := outline(t.text), outline(string(output))
	for _, b := range t.blocks {
		if !slices.Equal(b.places(before), b.places(after)) {
			problems = append(problems, b.movedIn(t.File))
		}
	}
	return finding.Join(problems)
}

func (b block) movedIn(file string) *finding.Finding {
	const harm = "kustomize would change the indentation or the order of the lines around it"
	return finding.At(finding.Pos{File: file, Line: b.line}, "%s stands for a block, and %s", b.variable, harm).
		Then("indent the variable as the lines that it adds, and put each list's dashes at the column of its key")
}

// places lists the lines that hold the stand-in at its column, each with what else must stay as it is.
func (b block) places(lines []line) []string {
	var places []string
	for i, l := range lines {
		switch {
		case l.text != b.standIn:
		case b.endsText: // any key at the margin may follow it, as well as the next object
			places = append(places, surroundings(lines, i))
		case b.isLoose:
			places = append(places, fmt.Sprint(surroundings(lines, i), neighbour(lines, i, +1).isSeparator()))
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
	return fmt.Sprint(columns, neighbour(lines, i, +1).indent)
}

// noteTextEnds warns of each variable that ends a text, since its value may start another object as well.
// The warning has no line, since --adopt rewrites the template.
func (r *Result) noteTextEnds(t *Template) {
	for _, b := range slice.Filter(t.blocks, func(b block) bool { return b.endsText }) {
		r.warn(t, "check that its value has no --- at the left margin",
			"%s is taken to go on with the text above it, and kustomize may put keys of its object below it",
			b.variable)
	}
}
