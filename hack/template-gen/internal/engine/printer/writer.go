package printer

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
)

// lineWidth is the column past which a long value is folded at its next space.
const lineWidth = 80

// writer lays plain nodes out as go.yaml.in/yaml/v2 does. Its methods report whether the node was plain.
type writer struct {
	text      []byte
	lineStart int
}

func (w *writer) write(text string) { w.text = append(w.text, text...) }

func (w *writer) endLine() {
	w.text = append(w.text, '\n')
	w.lineStart = len(w.text)
}

// indent pads the line, which may hold a list's dashes already.
func (w *writer) indent(column int) {
	const spaces = "                                "
	for missing := w.lineStart + column - len(w.text); missing > 0; missing -= len(spaces) {
		w.write(spaces[:min(missing, len(spaces))])
	}
}

func (w *writer) isPastWidth() bool {
	line := w.text[w.lineStart:]
	return len(line) > lineWidth && utf8.RuneCount(line) > lineWidth
}

func (w *writer) field(f field, indent int, inFlow bool) bool {
	w.indent(indent)
	w.string(f.key, noFolding)
	w.write(":")
	switch {
	case len(f.value.Content) == 0:
		w.write(" ")
	case f.value.Kind == yaml.SequenceNode:
		w.endLine()
		return w.value(f.value, indent, inFlow) // a list is not indented below its key
	default:
		w.endLine()
	}
	return w.value(f.value, indent+2, inFlow)
}

// value writes a node to the end of its last line.
func (w *writer) value(node *yaml.Node, indent int, inFlow bool) bool {
	if !IsPlain(node, inFlow) {
		return false
	}
	inFlow = inFlow || node.Style&yaml.FlowStyle != 0
	switch {
	case len(node.Content) == 0:
		return w.leaf(node, indent)
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			w.indent(indent)
			if w.write("- "); !w.value(item, indent+2, inFlow) {
				return false
			}
		}
	default:
		var buffer [8]field
		fields := sortedFields(buffer[:], node, inFlow)
		for _, field := range fields {
			if !w.field(field, indent, inFlow) {
				return false
			}
		}
		return len(fields) > 0
	}
	return true
}

func (w *writer) leaf(node *yaml.Node, indent int) bool {
	switch tagOf(node) {
	case "!!map":
		w.write("{}")
	case "!!seq":
		w.write("[]")
	case "!!null":
		w.write("null")
	case "!!str":
		w.string(node.Value, indent)
	case "!!bool":
		w.write(node.Value)
	default:
		if !w.number(node) {
			return false
		}
	}
	if w.lineStart < len(w.text) {
		w.endLine()
	}
	return true
}

// number asks the library for all but whole decimal numbers: it prints 0644 as 420, and 1.0 as 1.
func (w *writer) number(node *yaml.Node) bool {
	if number, err := strconv.Atoi(node.Value); err == nil && strconv.Itoa(number) == node.Value && tagOf(node) == "!!int" {
		w.write(node.Value)
		return true
	}
	bare := &yaml.Node{Kind: yaml.ScalarNode, Tag: node.Tag, Value: node.Value}
	text, err := byKustomize(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "a"}, bare}})
	w.write(strings.TrimSpace(strings.TrimPrefix(string(text), "a:")))
	return err == nil
}

// noFolding stands for the indent of a key, which stays on one line.
const noFolding = -1

func (w *writer) string(text string, indent int) {
	hasLines := strings.Contains(text, "\n")
	switch {
	case needsEscapes(text), hasLines && (strings.Contains(text, " \n") || strings.HasSuffix(text, " ")), !hasLines && readsAsOtherType(text):
		w.folded(`"`, escaped(text), indent)
	case hasLines:
		w.block(text, indent)
	case needsQuotes(text):
		w.folded("'", strings.ReplaceAll(text, "'", "''"), indent)
	default:
		w.folded("", text, indent)
	}
}

func (w *writer) block(text string, indent int) {
	body, endsLine := strings.CutSuffix(text, "\n")
	if w.write("|"); !endsLine {
		w.write("-")
	}
	w.endLine()
	for line := range strings.SplitSeq(body, "\n") {
		if line != "" {
			w.indent(indent)
			w.write(line)
		}
		w.endLine()
	}
}

// folded writes a text on one line, or on several if it has a space past the line's width.
func (w *writer) folded(quote, text string, indent int) {
	w.write(quote)
	written := 0
	for i := max(lineWidth-(len(w.text)-w.lineStart), 1); indent != noFolding && i < len(text)-1; i++ {
		// Only in double quotes can a line start with a space, which is then escaped.
		nextIsSpace := text[i+1] == ' '
		if text[i] != ' ' || text[i-1] == ' ' || nextIsSpace && quote != `"` {
			continue
		}
		w.write(text[written:i])
		if written = i; w.isPastWidth() {
			w.endLine()
			w.indent(indent)
			if written++; nextIsSpace {
				w.write(`\`)
			}
		}
	}
	w.write(text[written:])
	w.write(quote)
}

// needsEscapes is for tabs and for characters of four bytes. Plain strings have no other such character.
func needsEscapes(text string) bool {
	for i := range len(text) {
		if text[i] == '\t' || text[i] >= 0xf0 {
			return true
		}
	}
	return false
}

var shortEscapes = map[rune]string{'\n': `\n`, '\t': `\t`, '"': `\"`, '\\': `\\`}

func escaped(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r > 0xffff:
			fmt.Fprintf(&out, `\U%08X`, r)
		case r < ' ' || r == '"' || r == '\\':
			out.WriteString(shortEscapes[r])
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// readsAsOtherType reports whether YAML 1.1 takes a text without quotes for a number, a boolean, a date or null.
func readsAsOtherType(text string) bool {
	if text == "" {
		return true
	}
	isNumeric := strings.IndexByte("+-.0123456789", text[0]) >= 0 && !strings.HasPrefix(text, "--")
	if !isNumeric && !isKeyword(text) {
		return false
	}
	printed, err := yamlv2.Marshal(text)
	return err == nil && printed[0] == '"'
}

func isKeyword(text string) bool {
	if len(text) > len("false") {
		return false
	}
	switch strings.ToLower(text) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", "<<":
		return true
	}
	return false
}

// needsQuotes reports whether a line holds something that YAML would take for syntax.
func needsQuotes(text string) bool {
	first, last := text[0], text[len(text)-1]
	return strings.IndexByte(" #,[]{}&*!|>'\"%@`", first) >= 0 || last == ' ' || last == ':' ||
		(first == '-' || first == '?') && (len(text) == 1 || text[1] == ' ') ||
		strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...") || strings.Contains(text, ": ") || strings.Contains(text, " #")
}
