// Package trace says where each value of a template came from.
//
// The built objects cannot tell: a JSON patch strips lines and quotes from a whole
// object, and a merge keeps the base's. So the build is replayed, and after each
// step the objects are held against a record of the step before. What changed is
// that step's, and is looked up in the step's source for its line and its quotes.
// Last, the record is held against the real output, so that a Template always
// describes what was built, even where the replay only came close.
package trace

import (
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/replay"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Template is a traced output.
type Template struct {
	Objects    []*Object   // those of the output, in its order
	Selections []Selection // of every patch and replacement that has a target, in the order of the build

	// Partial is set if some step could not be replayed, such as a Helm chart or a
	// remote base. A selection may then have missed objects that the build had.
	Partial bool
	// Drift counts the values and objects in which the replay differed from the output.
	Drift int
}

// Object is one object of the output.
type Object struct {
	manifest.Object
	record *value
}

// Write is one step's setting of a value.
type Write struct {
	Pos  finding.Pos  // in the source; a field's is the line of its key
	Step *replay.Step // nil in a plain file, and for what kustomize does on its own at the end

	// Source is the value as it is written at Pos, with its quotes and its style. It is
	// nil if the step did not spell the value out, or only named something within it.
	Source *yaml.Node
	// Value is the value after the step, or nil if the step removed it.
	Value *yaml.Node

	Restated bool // the step gave the value that was there already
	Within   bool // the step changed only something further down, and none of this map's or list's own entries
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

// History lists the writes of the value at a path, the oldest first. If the value
// was removed, the last one says so. It is empty if there never was one.
func (o *Object) History(at manifest.Path) []Write {
	if found := o.record.at(at); found != nil {
		return found.history
	}
	return nil
}

// LastWrite is the write that a maintainer edits to change the value at a path:
// the last that gave it or one of its own entries. For a path that never had a
// value it is that of the nearest parent.
func (o *Object) LastWrite(at manifest.Path) Write {
	for ; ; at = at[:len(at)-1] {
		if write, found := o.record.at(at).lastOwnWrite(); found || len(at) == 0 {
			return write
		}
	}
}

// Origin is where the object was introduced.
func (o *Object) Origin() finding.Pos { return o.record.history[0].Pos }

// Selection is what one selector of a patch or replacement met.
type Selection struct {
	Step     *replay.Step
	Pos      finding.Pos // of the selector
	Selector types.Selector
	Selected int
	// Candidates are the objects that were there to choose from, if it selected none.
	Candidates []Candidate
}

// Candidate is an object as it was in the middle of a build.
type Candidate struct {
	ID         manifest.ID
	APIVersion string
	Origin     finding.Pos
}

// OfFile is the template for a file that is its own source. objects are the file's.
func OfFile(file string, objects []manifest.Object) *Template {
	template := &Template{}
	for _, object := range objects {
		whole := writer{file: file}
		record := whole.update(nil, object.Node, []spelling{{value: object.Node, line: object.Node.Line}}, 0)
		template.Objects = append(template.Objects, &Object{Object: object, record: record})
	}
	return template
}
