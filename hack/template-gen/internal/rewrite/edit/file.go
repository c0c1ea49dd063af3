// Package edit changes YAML files without reformatting them.
//
// A caller changes a File's node trees in any way, and asks for the text. Each node
// is recognised by its Line and Column, so a node that was moved or copied keeps its
// text and its comments. A node that was made or Detached is new, and is written
// in the file's own style. Lines that need no change keep their bytes, and no comment is lost.
package edit

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// File is YAML text that is open for editing.
type File struct {
	// Documents hold no aliases or merge keys; those are written back where they still fit.
	// Set a document to nil to remove it, or append one.
	Documents []*yaml.Node
	Gaps      []Gap

	name     string
	data     []byte
	text     string       // data, with the masks in place
	asParsed []*yaml.Node // from text, with their aliases

	parent *File      // the file in which this one is a string
	holder *yaml.Node // that string
	inner  []*File
	taken  map[span]bool // comments that Extract has moved elsewhere
	moved  map[int]int   // old lines to new lines, as of the last call of Bytes
}

// Parse opens a text. It also takes text that is YAML only once its placeholders are
// filled in. A document that is not YAML even then is read as one string.
func Parse(name string, data []byte) (*File, error) {
	f := &File{name: name, data: data, text: string(data), taken: map[span]bool{}}
	documents, err := decodePlain(name, f.text)
	if err != nil {
		f.text, f.Gaps = asYAML(f.text)
		var stillBad error
		documents, stillBad = decodePlain(name, f.text)
		if stillBad != nil {
			return nil, err
		}
		f.Gaps = slices.DeleteFunc(f.Gaps, func(gap Gap) bool {
			return !strings.Contains(f.text, gap.word) || gap.isInText(manifest.List(documents...))
		})
	}
	f.asParsed = documents
	for _, document := range documents {
		placeAliases(document)
	}
	f.Documents = slice.Map(documents, restored)
	return f, nil
}

func decodePlain(name, text string) ([]*yaml.Node, error) {
	documents, err := manifest.Decode(name, []byte(text))
	for _, document := range documents {
		if problem := manifest.ComplexKey(name, document); problem != nil {
			return nil, problem
		}
	}
	return documents, err
}

// placeAliases makes each alias expand to a node that has the alias's own position.
func placeAliases(node *yaml.Node) {
	if node.Kind == yaml.AliasNode {
		placed := *node.Alias
		placed.Line, placed.Column = node.Line, node.Column
		node.Alias = &placed
	}
	for _, child := range node.Content {
		placeAliases(child)
	}
}

// Within opens the YAML that a string of this file holds, such as an inline patch.
// Its changes become part of this file's.
func (f *File) Within(text *yaml.Node) (*File, error) {
	if known := slice.Find(f.inner, func(inner *File) bool { return inner.holder == text }); known != nil {
		return known, nil
	}
	inner, err := Parse(f.name, []byte(text.Value))
	if err != nil {
		return nil, err
	}
	inner.parent, inner.holder = f, text
	f.inner = append(f.inner, inner)
	return inner, nil
}

// Pos is where a line of this text is in the file on disk.
func (f *File) Pos(line int) finding.Pos {
	if f.parent == nil {
		return finding.Pos{File: f.name, Line: line}
	}
	return f.parent.Pos(LineWithin(f.holder, line))
}

// LineWithin turns a line of a string's text into a line of the file that holds the
// string. Only a literal block has the same line breaks as the file.
func LineWithin(text *yaml.Node, line int) int {
	if text.Style&yaml.LiteralStyle == 0 {
		return text.Line
	}
	return text.Line + line
}

// Find returns the node that was written at the same place as a node from another
// reading of the file, or nil.
func (f *File) Find(other *yaml.Node) *yaml.Node {
	for node := range manifest.Nodes(manifest.List(f.kept()...)) {
		if other != nil && node.Kind == other.Kind && placeOf(node) == placeOf(other) {
			return node
		}
	}
	return nil
}

// Extract writes a node as a text of its own, with plain line feeds. The parts of the node
// that come from this file keep their text, and their comments move with them.
func (f *File) Extract(node *yaml.Node) string {
	w := writeDocument(scan(f.text, f.asParsed), node, nil)
	maps.Copy(f.taken, w.used)
	return strings.ReplaceAll(restore(w.out.String()), "\r\n", "\n")
}

// ExtractComments returns the comments that are left of a file without documents.
func (f *File) ExtractComments() (comments string) {
	text, _ := write(scan(f.text, f.asParsed), f.Documents, f.taken)
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") {
			comments += line + "\n"
		}
	}
	return comments
}

// IsEmpty reports whether no document is left.
func (f *File) IsEmpty() bool { return len(f.kept()) == 0 }

func (f *File) kept() []*yaml.Node {
	return slice.Filter(f.Documents, func(document *yaml.Node) bool { return document != nil })
}

// Bytes returns the text with the changes. It reads that text back, and fails if it
// does not mean the same as Documents.
func (f *File) Bytes() ([]byte, error) {
	for _, inner := range f.inner {
		text, err := inner.Bytes()
		if err != nil {
			return nil, err
		}
		inner.holder.Value = string(text)
	}
	f.moved = nil
	if sameDocuments(slice.Map(f.asParsed, restored), f.Documents) {
		return f.data, nil
	}
	text, moved := write(scan(f.text, f.asParsed), f.Documents, f.taken)
	data := []byte(restore(text))
	if again, err := Parse(f.name, data); err != nil || !sameDocuments(again.Documents, f.kept()) {
		return nil, finding.At(f.Pos(0), "this YAML cannot be edited without changing its meaning").
			Then("rewrite its unusual syntax, such as ? keys or comments indented like a block of text, and try again")
	}
	f.moved = moved
	for _, gap := range f.Gaps {
		if above, _, found := strings.Cut(text, gap.word); found {
			f.moved[gap.Line] = 1 + strings.Count(above, "\n")
		}
	}
	for _, inner := range f.inner {
		if inner.holder.Style&yaml.LiteralStyle != 0 {
			top := f.newLine(inner.holder.Line)
			for from, to := range inner.moved {
				f.moved[inner.holder.Line+from] = top + to
			}
		}
	}
	return data, nil
}

// newLine is where a line is in the result of Bytes. For a line that is gone, it is
// the nearest line above that is not.
func (f *File) newLine(line int) int {
	if f.moved == nil {
		return line
	}
	for ; line > 0; line-- {
		if now, found := f.moved[line]; found {
			return now
		}
	}
	return 0
}

func sameDocuments(a, b []*yaml.Node) bool { return slices.EqualFunc(a, b, same) }

// same uses fingerprints, because a source may repeat a key.
func same(a, b *yaml.Node) bool {
	return a != nil && b != nil && manifest.FingerprintOf(a) == manifest.FingerprintOf(b)
}

// IsInner reports whether the text is a string in another file.
func (f *File) IsInner() bool { return f.parent != nil }
