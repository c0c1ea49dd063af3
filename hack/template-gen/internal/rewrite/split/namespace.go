package split

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// namespace is the one that all the templates give each of their objects, or none. The kustomizations that
// add objects set it, and the objects and the patches leave it out: a patch also finds an object by what it was.
type namespace struct{ value *yaml.Node }

var namespaceField = manifest.Path{"metadata", "namespace"}

// sharedNamespace returns the namespace to set in the kustomizations. New flavors follow the overlays that exist.
func sharedNamespace(flavors []*layer, existing Existing) namespace {
	n := namespaceOf(flavors)
	if existing == nil && len(flavors) > 1 || n.isShared() && existing.setsNamespace(n.value.Value) {
		return n
	}
	return namespace{}
}

// namespaceOf returns none if a single object differs, even in its quotes.
func namespaceOf(flavors []*layer) namespace {
	objects := slice.FlatMap(flavors, func(l *layer) []*object { return l.objects })
	objects = slice.Without(objects, func(o *object) bool { return loop.ResID(o.Object.Object).IsClusterScoped() })
	values := slice.Map(objects, func(o *object) *yaml.Node { return namespaceField.In(o.Node) })
	if len(values) == 0 || slices.ContainsFunc(values, manifest.IsNull) {
		return namespace{}
	}
	if !slice.All(values, func(value *yaml.Node) bool { return patch.Same(value, values[0]) }) {
		return namespace{}
	}
	value := manifest.String(values[0].Value)
	value.Style = values[0].Style
	return namespace{value}
}

func (n namespace) isShared() bool { return n.value != nil }

// textOf returns an object as its source has it.
func (n namespace) textOf(o *object) []byte {
	if n.isShared() && o.ID.Namespace != "" {
		o = o.with(field{at: namespaceField})
	}
	return bytes.TrimLeft(o.Text, "\n")
}
