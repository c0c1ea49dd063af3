package lint

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// write is the place that a maintainer edits to change a value.
func (o *object) write(at manifest.Path) trace.Write { return o.LastWrite(at) }

func (o *object) pos(at manifest.Path) finding.Pos { return o.write(at).Pos }

// posWithin is the line of a word at an offset into a value of several lines.
func (o *object) posWithin(at manifest.Path, offset int, word string) finding.Pos {
	write := o.write(at)
	if write.Source == nil || write.Source.Style&yaml.LiteralStyle != 0 {
		return write.PosAt(offset)
	}
	// The source's lines are folded or escaped, so the word is looked for.
	text, first := o.template.project.lines(write.Pos.File), write.Pos.Line-1
	if first >= 0 && first < len(text) {
		if i := slices.IndexFunc(text[first:text.blockEnd(first)], func(line string) bool { return strings.Contains(line, word) }); i > 0 {
			write.Pos.Line += i
		}
	}
	return write.Pos
}

// lineValue is a value of a template, and the line of the text on which it starts.
type lineValue struct {
	line   int
	object *object
	path   manifest.Path
	node   *yaml.Node
}

func (t *template) listValues() (values []lineValue) {
	for _, o := range t.objects {
		manifest.Walk(o.Node, func(at manifest.Path, node *yaml.Node) {
			values = append(values, lineValue{node.Line, o, slices.Clone(at), node})
			for key, value := range manifest.Fields(node) {
				if key.Line < value.Line {
					values = append(values, lineValue{key.Line, o, at.Key(key.Value), value})
				}
			}
		})
	}
	slices.SortStableFunc(values, func(a, b lineValue) int { return a.line - b.line })
	return values
}

// valueAt is the innermost value that a line of the text belongs to, or nil.
func (t *template) valueAt(line int) *lineValue {
	after, _ := slices.BinarySearchFunc(t.values(), line+1, func(s lineValue, line int) int { return s.line - line })
	if after == 0 {
		return nil
	}
	return &t.values()[after-1]
}
