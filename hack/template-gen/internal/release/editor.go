package release

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// editor changes single values in a YAML text. It takes nodes whose aliases are
// expanded, and finds each one in the text by its line and column.
type editor struct {
	file, text string
	documents  []*yaml.Node

	scalars  map[place]*yaml.Node // each scalar as it is written, with its anchor
	mappings map[place]*yaml.Node // the mapping that each key is written in
	edits    map[int]edit         // by offset, so that a value with several aliases is edited once
	err      error
}

type place struct{ line, column int }

func placeOf(node *yaml.Node) place { return place{node.Line, node.Column} }

type edit struct {
	length int
	text   string
}

func newEditor(file, text string) (*editor, error) {
	documents, err := manifest.Decode(file, []byte(text))
	e := &editor{file: file, text: text, documents: documents, scalars: map[place]*yaml.Node{}, mappings: map[place]*yaml.Node{}, edits: map[int]edit{}}
	for _, document := range documents {
		manifest.Walk(document, func(_ manifest.Path, node *yaml.Node) {
			if node.Kind == yaml.ScalarNode {
				e.scalars[placeOf(node)] = node
			}
			for key := range manifest.Fields(node) {
				e.mappings[placeOf(key)] = node
			}
		})
	}
	return e, err
}

func (e *editor) refuse(node *yaml.Node) {
	e.err = finding.At(manifest.PosOf(e.file, node), "the image or its pull policy cannot be changed, because of how it is written").Then("write it on one line, without tags or escapes")
}

// replace gives a scalar another value.
func (e *editor) replace(expanded *yaml.Node, value string) {
	node := e.scalars[placeOf(expanded)]
	if node == nil || node.Value == "" {
		e.refuse(expanded)
		return
	}
	if node.Style&^yaml.TaggedStyle == 0 && !isPlainAnywhere(value) {
		value = strconv.Quote(value)
	}
	start := manifest.Offset(e.text, node)
	if node.Anchor != "" { // the anchor's name may contain the value
		start += strings.Index(e.text[start:], "&") + 1 + len(node.Anchor)
	}
	at := strings.Index(e.text[start:], node.Value)
	if at < 0 || strings.Trim(e.text[start:start+at], " \t\r\n\"'|>+-") != "" {
		e.refuse(node)
		return
	}
	e.edits[start+at] = edit{len(node.Value), value}
}

// isPlainAnywhere reports whether a value stays a string without quotes, also between brackets.
func isPlainAnywhere(value string) bool {
	return !strings.ContainsAny(value, "{} ") && manifest.ScalarOf(&yaml.Node{Kind: yaml.ScalarNode, Value: value}).Type == "string"
}

// insertBeside adds an entry after a key's own entry, or before it if that is the last of its mapping.
func (e *editor) insertBeside(key *yaml.Node, entry string) {
	mapping := e.mappings[placeOf(key)]
	if mapping == nil {
		e.refuse(key)
		return
	}
	if i := slices.IndexFunc(mapping.Content, func(node *yaml.Node) bool { return placeOf(node) == placeOf(key) }); i+2 < len(mapping.Content) {
		key = mapping.Content[i+2]
	}
	separator := "\n" + strings.Repeat(" ", key.Column-1)
	if mapping.Style&yaml.FlowStyle != 0 {
		separator = ", "
	}
	e.edits[manifest.Offset(e.text, key)] = edit{text: entry + separator}
}

func (e *editor) result() []byte {
	var out []byte
	done := 0
	for _, offset := range slices.Sorted(maps.Keys(e.edits)) {
		out = append(append(out, e.text[done:offset]...), e.edits[offset].text...)
		done = offset + e.edits[offset].length
	}
	return append(out, e.text[done:]...)
}
