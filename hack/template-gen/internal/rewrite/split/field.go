package split

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
)

// field is what an object has at a path. Its value is nil if it has nothing there.
type field struct {
	at    manifest.Path
	value *yaml.Node
}

// with changes fields in an object's text. It returns the object itself if the text cannot be edited.
func (o *object) with(fields ...field) *object {
	file, err := edit.Parse(o.File, o.Text)
	if err != nil {
		return o
	}
	for _, f := range fields {
		holder, key := f.at[:len(f.at)-1].In(file.Documents[0]), f.at[len(f.at)-1]
		switch {
		case !manifest.IsMap(holder): // a new map is what a flavor adds
		case f.value == nil:
			manifest.Delete(holder, key)
		default:
			manifest.Set(holder, key, overwrite(manifest.Get(holder, key), f.value))
		}
	}
	text, err := file.Bytes()
	if err != nil {
		return o
	}
	stream, err := patch.Read(o.File, text)
	if err != nil {
		return o
	}
	return newObject(stream.Objects[0])
}

// overwrite gives a node another value. It keeps the parts that stay, and so their comments.
func overwrite(old, value *yaml.Node) *yaml.Node {
	switch {
	case patch.Same(old, value):
		return old
	case old == nil || old.Kind != value.Kind || len(old.Content) != len(value.Content):
		return edit.Detached(value)
	case old.Kind == yaml.ScalarNode:
		old.Value, old.Tag, old.Style = value.Value, value.Tag, value.Style
	}
	for i, part := range value.Content {
		old.Content[i] = overwrite(old.Content[i], part)
	}
	return old
}
