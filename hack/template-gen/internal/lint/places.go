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
func (o *object) write(at manifest.Path) trace.Write {
	return o.template.upstream(o.LastWrite(at))
}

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

// upstream follows a write in a generated file back to that file's own sources.
func (t *template) upstream(write trace.Write) trace.Write {
	producer := t.project.plan.Producer(write.Pos.File)
	switch {
	case producer == nil || t.target == nil || producer.IsRun():
	case producer == t.target:
		write.Pos, write.Source = t.project.beforeProcessor(t, write.Pos.Line), nil
	default:
		if generated, _ := t.project.built(producer); generated != nil {
			if found := generated.valueAt(write.Pos.Line); found != nil {
				return found.object.write(found.path)
			}
		}
	}
	return write
}

// beforeProcessor finds a line of a processor's output in its input, by the longest start that they share.
func (p *project) beforeProcessor(t *template, line int) finding.Pos {
	pos := finding.Pos{File: t.target.Sources[0]}
	input, output := p.lines(pos.File), splitLines(t.data)
	wanted := output.text(line - 1)
	key, _, _ := strings.Cut(wanted, " ")
	best, bestLength := -1, len(key)
	for i := range input {
		text, length := input.text(i), 0
		for length < min(len(text), len(wanted)) && text[length] == wanted[length] {
			length++
		}
		isNearer := best < 0 || max(i+1-line, line-i-1) < max(best+1-line, line-best-1)
		if length > bestLength || length == bestLength && isNearer {
			best, bestLength = i, length
		}
	}
	pos.Line = best + 1
	return pos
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
