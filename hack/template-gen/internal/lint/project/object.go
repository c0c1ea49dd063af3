package project

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Object is one object of a template.
type Object struct {
	*trace.Object
	Template *Template
	Verdict  func() (server.Verdict, error)
}

// Manifest returns the object without its history.
func (o *Object) Manifest() manifest.Object { return o.Object.Object }

// IsClusterAPI reports whether an object is Cluster API's own or a provider's.
func (o *Object) IsClusterAPI() bool {
	return capi.IsFamily(o.ID.Group)
}

// Is reports whether an object is of one of Cluster API's kinds.
func (o *Object) Is(kind capi.Kind) bool { return kind.Is(o.Manifest()) }

// Pos is the place that a maintainer edits to change a value.
func (o *Object) Pos(at manifest.Path) finding.Pos { return o.LastWrite(at).Pos }

// PosWithin is the line of a word at an offset into a value of several lines.
func (o *Object) PosWithin(at manifest.Path, offset int, word string) finding.Pos {
	write := o.LastWrite(at)
	return write.PosOfWord(o.Template.Project.Lines(write.Pos.File).Block(write.Pos.Line-1), offset, word)
}

// LostQuotes reports whether a scalar is quoted in its source and bare in the template.
func (o *Object) LostQuotes(at manifest.Path) bool {
	built, written := at.In(o.Node), o.LastWrite(at).Source
	return built != nil && written != nil && manifest.IsBare(built) && manifest.IsQuoted(written)
}

// HasGap reports whether a line of the object only becomes YAML once it is filled in.
func (o *Object) HasGap() bool { return o.Template.gaps.Touch(o.Node) }

// Placed is an object of a template, or of a manifest that the template holds as text.
type Placed struct {
	manifest.Object
	// Report moves a finding to the source of one of the object's fields.
	Report func(at manifest.Path, f *finding.Finding) *finding.Finding
}

// Placed returns the object in the same form as the objects within a text, so that one check serves both.
func (o *Object) Placed() *Placed {
	return &Placed{o.Manifest(), func(at manifest.Path, f *finding.Finding) *finding.Finding {
		f.Pos = o.Pos(at)
		return f
	}}
}
