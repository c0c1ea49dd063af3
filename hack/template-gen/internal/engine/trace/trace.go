// Package trace says where each value of a template came from.
//
// The built objects cannot tell: a JSON patch strips lines and quotes from a whole
// object, and a merge keeps the base's. But package loop keeps every version of an
// object. What differs between two versions is the work of one step, and is looked
// up in that step's source for its line and its quotes.
//
// Nothing is compared until a caller asks about an object, and overlays share the
// records of their bases.
package trace

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Template is a traced output. It is safe for concurrent use.
type Template struct {
	Objects    []*Object       // those of the output, in its order
	Documents  []*yaml.Node    // the output as it is written, if the caller parsed it
	Graphs     []*source.Graph // none unless kustomize built it
	Joined     []File          // the files that concat put beside the builds
	Selections []Selection     // in the order of the build

	// AfterBuild, if set before the first question, names the step that changed a built text afterwards.
	AfterBuild func(built string) *loop.Step

	upstream func(Write) []Write
	patched  [][]loop.Application // of each build
}

// The keys of a target that change what was built.
const (
	Replace   loop.Kind = "replace key"
	Processor loop.Kind = "processor"
)

// Object is one object of the output.
type Object struct {
	manifest.Object
	template *Template
	record   func() *value
}

// Write is one step's setting of a value.
type Write struct {
	Pos  finding.Pos // in the source; a field's is the line of its key
	Step *loop.Step  // nil in a plain file, and for what only the printing changed

	// Source is the value as it is written at Pos, with its quotes and its style. It is
	// nil if the step's source does not have the value, or only has something within it.
	Source *yaml.Node
	// Value is the value after the step, or nil if the step removed it.
	Value *yaml.Node

	Restated bool // the step gave the value that was there already
	Within   bool // the step changed only something further down, and none of this map's or list's own entries

	// Follows is set if kustomize rewrote a reference. These writes renamed or moved the other object.
	Follows []Write
}

// PosAt is the line of a byte offset into a text of several lines, as far as the
// source's style lets that be known.
func (w Write) PosAt(offset int) finding.Pos {
	pos := w.Pos
	if w.Source != nil && w.Source.Style&yaml.LiteralStyle != 0 && offset <= len(w.Source.Value) {
		pos.Line = w.Source.Line + 1 + strings.Count(w.Source.Value[:offset], "\n")
	}
	return pos
}

// PosOfWord is PosAt for the offset of a word, and finds the line in a folded or escaped text too.
// block has the lines of the source that hold the value, from the one at Pos.
func (w Write) PosOfWord(block []string, offset int, word string) finding.Pos {
	if w.Source == nil || w.Source.Style&yaml.LiteralStyle != 0 {
		return w.PosAt(offset)
	}
	word, _, _ = strings.Cut(word, " ") // a line may be folded there
	earlier := strings.Count(w.Source.Value[:min(offset, len(w.Source.Value))], word)
	for i, line := range block {
		if i == 0 && w.Source.Style&yaml.FoldedStyle != 0 {
			continue // it has only the header, and perhaps a comment
		}
		earlier -= strings.Count(line, word)
		if earlier < 0 {
			return finding.Pos{File: w.Pos.File, Line: w.Pos.Line + i}
		}
	}
	return w.Pos
}

// History lists the writes of the value at a path, the oldest first. If the value
// was removed, the last one says so. It is empty if there never was one.
func (o *Object) History(at manifest.Path) []Write {
	return o.template.followed(o.record().at(at).writes())
}

// followed puts a value's history in another target in place of each write that read it from that target's output.
func (t *Template) followed(history []Write) []Write {
	if t.upstream == nil {
		return history
	}
	var whole []Write
	for i, write := range history {
		switch earlier := t.upstream(write); {
		case len(earlier) == 0:
			whole = append(whole, write)
		case i == 0:
			whole = slices.Clone(earlier)
		default: // a generated patch, or a change after the build
			origin := lastOwn(earlier)
			write.Pos, write.Source = origin.Pos, origin.Source
			whole = append(whole, write)
		}
	}
	return whole
}

// lastOwn is the last write that gave a value or one of its own entries. history is not empty.
func lastOwn(history []Write) Write {
	for _, write := range slices.Backward(history) {
		if !write.Within {
			return write
		}
	}
	return history[0]
}

// LastWrite is the write that a maintainer edits to change the value at a path:
// the last that gave it or one of its own entries. For a path that never had a
// value it is that of the nearest parent.
func (o *Object) LastWrite(at manifest.Path) Write {
	record := o.record()
	for _, element := range at {
		child := record.child(element)
		if child == nil {
			break
		}
		record = child
	}
	return lastOwn(o.template.followed([]Write{lastOwn(record.history)}))
}
