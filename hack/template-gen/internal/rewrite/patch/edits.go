package patch

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Edit is the smallest part of a patch that stands on its own: one field of a merge patch, one
// item that is appended, or the steps of a JSON patch that change one value. The edits of an
// object may go into different patches, in any order, except that appends to one list keep theirs.
type Edit struct {
	At    manifest.Path
	Value *yaml.Node   // what a merge patch holds at the path; nil if there are steps
	Steps []*yaml.Node // the operations of a JSON patch

	Removed    *yaml.Node // the value of the field that the edit deletes, or nil
	OnlyQuotes bool       // the value stays, and gains or loses its quotes

	keys []*yaml.Node // those that lead to the value, with their comments
}

// ChangesIdentity reports whether later patches must name the object differently.
func (e Edit) ChangesIdentity() bool { return isIdentity(e.At) }

// Digest is equal for two edits exactly when they do the same.
func (e Edit) Digest() string {
	if e.Value != nil {
		return e.At.Pointer() + " merge " + Digest(e.Value)
	}
	return e.At.Pointer() + " steps " + Digest(manifest.List(e.Steps...))
}

// Lines is the length of what the edit says, without the lines that only say where.
func (e Edit) Lines() int {
	if e.Removed != nil {
		return 1
	}
	if e.Value != nil {
		return 1 + LineCount(e.Value)
	}
	valueLines := func(step *yaml.Node) int { return max(1, LineCount(manifest.Get(step, "value"))) }
	return slice.Sum(withoutTests(e.Steps), valueLines)
}

// Edits takes the difference between two versions of an object apart. Unlike Between,
// it builds nothing, so the caller must check the patches that it makes of them.
func Edits(pair Pair) []Edit {
	return fieldEdits(Edit{}, engine.SchemaOf(pair.From.APIVersion, pair.From.ID.Kind), pair.From.Node, pair.To.Node)
}

func fieldEdits(parent Edit, schema *openapi.ResourceSchema, from, to *yaml.Node) []Edit {
	return slice.FlatMap(changedFields(from, to), func(f field) []Edit {
		place := Edit{At: parent.At.Key(f.key.Value), keys: append(slices.Clone(parent.keys), f.key)}
		return valueEdits(place, f.schemaIn(schema), f.from, f.to)
	})
}

func valueEdits(place Edit, schema *openapi.ResourceSchema, from, to *yaml.Node) []Edit {
	isNewMap := manifest.IsMap(to) && len(to.Content) > 0 && manifest.IsNull(from) && !holdsNull(to)
	switch {
	case isNewMap, manifest.IsMap(from) && manifest.IsMap(to):
		return fieldEdits(place, schema, from, to)
	case len(manifest.Items(from)) > 0 && manifest.IsList(to) && !mergesByKey(schema):
		return listEdits(place, from, to)
	}
	if to == nil {
		place.Removed = from
	}
	if to == nil && isSection(place.At, from) {
		place.Steps = sectionRemoval(place.At, from)
		return []Edit{place}
	}
	place.OnlyQuotes = manifest.Equal(from, to)
	m := merger{approach: shortest}
	place.Value = m.value(place.At, schema, from, to)
	place.Steps = m.steps
	return []Edit{place}
}

// isSection reports whether a field only holds other fields, and means nothing itself.
func isSection(at manifest.Path, value *yaml.Node) bool {
	key := at[len(at)-1]
	return manifest.IsMap(value) && (key == "spec" || key == "metadata")
}

// sectionRemoval deletes a section's fields by name, and then the section if that has emptied it.
// A null would also delete each field that the base gains later, in silence. This fails the build instead.
func sectionRemoval(at manifest.Path, section *yaml.Node) []*yaml.Node {
	steps := fieldOperations(at, section, manifest.Map())
	return append(steps, operation("test", at, manifest.Map()), operation("remove", at, nil))
}

func mergesByKey(schema *openapi.ResourceSchema) bool {
	if schema == nil {
		return false
	}
	strategy, _ := schema.PatchStrategyAndKeyList()
	return slices.Contains(strings.Split(strategy, ","), "merge")
}

// listEdits changes a list that a merge would replace whole. A copy of the list no longer
// follows its base, so only a list that is short, mostly new or mostly gone is repeated.
func listEdits(place Edit, from, to *yaml.Node) []Edit {
	steps := itemOperations(place.At, from.Content, to.Content)
	positional := len(steps)
	for positional > 0 && manifest.Text(steps[positional-1], "path") == place.At.Key("-").Pointer() {
		positional--
	}
	isShort := LineCount(to) <= editLines(steps)+jsonEntryLines && !repeatsMuch(from, to)
	isRemnant := 2*len(to.Content) < len(from.Content) && LineCount(to) < LineCount(manifest.List(steps...))
	if positional > 0 && (isShort || isRemnant) {
		if manifest.AddsUp(place.At[len(place.At)-1]) && dropsItem(from, to) {
			// In a merge, that would look like the mistake that lint calls list-replaced.
			place.Steps = []*yaml.Node{operation("replace", place.At, to)}
		} else {
			place.Value = to
		}
		return []Edit{place}
	}
	var edits []Edit
	if positional > 0 {
		edits = append(edits, Edit{At: place.At, Steps: steps[:positional]})
	}
	for _, step := range steps[positional:] {
		edits = append(edits, Edit{At: place.At, Steps: []*yaml.Node{step}})
	}
	return edits
}

// repeatsMuch reports whether the items that both lists have are many, or long.
func repeatsMuch(from, to *yaml.Node) bool {
	const manyLines, manyBytes = 8, 80
	var repeated []*yaml.Node
	for i, old := range manifest.Align(from.Content, to.Content) {
		if old >= 0 && Same(from.Content[old], to.Content[i]) {
			repeated = append(repeated, to.Content[i])
		}
	}
	list, bytes := manifest.List(repeated...), 0
	manifest.Walk(list, func(_ manifest.Path, node *yaml.Node) { bytes += len(node.Value) })
	return LineCount(list) >= manyLines || bytes >= manyBytes
}

// dropsItem reports whether an old item is in the new list neither as it was nor by its name.
func dropsItem(from, to *yaml.Node) bool {
	return slices.ContainsFunc(from.Content, func(old *yaml.Node) bool {
		key, name := manifest.ItemName(old)
		return !slices.ContainsFunc(to.Content, func(item *yaml.Node) bool {
			return manifest.Equal(old, item) || (key == "name" || key == "path") && manifest.Text(item, key) == name
		})
	})
}

// WithTarget returns the edit in a form that works in a patch with a target.
// There, kustomize turns a label or an annotation that is null into the text "null".
func (e Edit) WithTarget() Edit {
	if e.Removed != nil && len(e.At) == 3 && e.At[0] == "metadata" {
		return Edit{At: e.At, Steps: []*yaml.Node{operation("remove", e.At, nil)}}
	}
	return e
}

// HeaderWithTarget returns the start of a merge patch whose target selects the objects.
// kustomize wants a kind and a name in it, and ignores both.
func HeaderWithTarget(object Object) *yaml.Node {
	kind := manifest.String(object.ID.Kind)
	metadata := manifest.Map(manifest.String("name"), manifest.String("not-used"))
	return manifest.Map(manifest.String("kind"), kind, manifest.String("metadata"), metadata)
}

// Merge puts the values of edits below a header.
func Merge(header *yaml.Node, edits []Edit) *yaml.Node {
	patch := manifest.Expand(header)
	for _, e := range edits {
		holder, last := patch, len(e.keys)-1
		for _, key := range e.keys[:last] {
			if manifest.Get(holder, key.Value) == nil {
				holder.Content = append(holder.Content, key, manifest.Map())
			}
			holder = manifest.Get(holder, key.Value)
		}
		holder.Content = append(holder.Content, e.keys[last], e.Value)
	}
	return patch
}

// EndsInText reports whether the last value that the edit writes is a text with a line end.
func (e Edit) EndsInText() bool {
	last := e.written()
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	return strings.HasSuffix(last.Value, "\n")
}

// Holds reports whether the edit writes this very node.
func (e Edit) Holds(node *yaml.Node) bool {
	return slices.Contains(slices.Collect(manifest.Nodes(e.written())), node)
}

func (e Edit) written() *yaml.Node { return cmp.Or(e.Value, manifest.List(e.Steps...)) }

// Without returns an edit that does not write some fields, which are given by their values.
func (e Edit) Without(values []*yaml.Node) Edit {
	var without func(*yaml.Node) *yaml.Node
	without = func(node *yaml.Node) *yaml.Node {
		if node == nil || slices.Contains(values, node) {
			return nil
		}
		own := *node
		own.Content = slice.Map(node.Content, without)
		manifest.DeleteFields(&own, func(_, value *yaml.Node) bool { return value == nil })
		return &own
	}
	e.Value, e.Steps = without(e.Value), slice.Map(e.Steps, without)
	return e
}
