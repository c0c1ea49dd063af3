// Package printer prints objects with the bytes that kustomize prints.
//
// kustomize prints each object as YAML, parses that, prints it as JSON, parses
// that, and prints the result. This package writes the result directly if every
// value plainly survives the trip, and otherwise lets kustomize print the object.
package printer

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Printer prints each distinct node once, so the nodes must not change afterwards.
// The zero Printer is ready, and safe for concurrent use.
type Printer struct {
	fields  memo.Map[topField, []byte] // nil if the field is not plain
	objects memo.Map[*yaml.Node, []byte]
}

// topField is a field such as spec, which objects share when only their metadata differs.
type topField struct {
	key    string
	value  *yaml.Node
	inFlow bool
}

// Error says which object cannot be printed.
type Error struct {
	Index int
	Err   error
}

func (e *Error) Error() string { return e.Err.Error() }

// Print returns the objects as one stream. Each is a map, or a document that holds one.
func (p *Printer) Print(objects []*yaml.Node) ([]byte, error) {
	var parts [][]byte
	for i, object := range objects {
		if i > 0 {
			parts = append(parts, []byte("---\n"))
		}
		if direct := p.direct(kyaml.NewRNode(object).YNode()); direct != nil {
			parts = append(parts, direct...)
			continue
		}
		text, err := p.objects.Get(object, func() ([]byte, error) { return byKustomize(object) })
		if err != nil {
			return nil, &Error{i, err}
		}
		parts = append(parts, text)
	}
	return slices.Concat(parts...), nil
}

func byKustomize(object *yaml.Node) ([]byte, error) {
	return (&resource.Resource{RNode: *kyaml.NewRNode(object)}).AsYAML()
}

// writers keeps buffers that have grown to the size of a large field.
var writers = sync.Pool{New: func() any { return new(writer) }}

// direct returns the text of each of an object's fields, or nil if the object is not plain.
func (p *Printer) direct(object *yaml.Node) (parts [][]byte) {
	inFlow := object.Style&yaml.FlowStyle != 0
	if object.Kind != yaml.MappingNode || !IsPlain(object, false) {
		return nil
	}
	for _, field := range sortedFields(nil, object, inFlow) {
		write := func() ([]byte, error) {
			w := writers.Get().(*writer)
			defer writers.Put(w)
			*w = writer{text: w.text[:0]}
			if w.field(field, 0, inFlow) {
				return slices.Clone(w.text), nil
			}
			return nil, nil
		}
		var text []byte
		if len(field.value.Content) == 0 {
			text, _ = write()
		} else {
			text, _ = p.fields.Get(topField{field.key, field.value, inFlow}, write)
		}
		if text == nil {
			return nil
		}
		parts = append(parts, text)
	}
	return parts
}
