package printer

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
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
			w.write("- ")
			if !w.value(item, indent+2, inFlow) {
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
	number, err := strconv.Atoi(node.Value)
	if err == nil && strconv.Itoa(number) == node.Value && tagOf(node) == "!!int" {
		w.write(node.Value)
		return true
	}
	bare := &yaml.Node{Kind: yaml.ScalarNode, Tag: node.Tag, Value: node.Value}
	text, err := byKustomize(manifest.Map(manifest.String("a"), bare))
	w.write(strings.TrimSpace(strings.TrimPrefix(string(text), "a:")))
	return err == nil
}
