package patch

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Edit is the smallest part of a patch that stands on its own: one field of a merge patch, one
// item that is appended, or the steps of a JSON patch that change one value. The edits of an
// object may go into different patches, in any order, except that appends to one list keep theirs.
type Edit struct {
	At    manifest.Path
	Value *yaml.Node   // what a merge patch holds at the path; nil if there are steps
	Steps []*yaml.Node // the operations of a JSON patch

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
	if e.Value != nil {
		return 1 + LineCount(e.Value)
	}
	lines := 0
	for _, step := range e.Steps {
		if manifest.Text(step, "op") != "test" {
			lines += max(1, LineCount(manifest.Get(step, "value")))
		}
	}
	return lines
}

// Edits takes the difference between two versions of an object apart. Unlike Between,
// it builds nothing, so the caller must check the patches that it makes of them.
func Edits(pair Pair) []Edit {
	return fieldEdits(Edit{}, engine.SchemaOf(pair.From.APIVersion, pair.From.ID.Kind), pair.From.Node, pair.To.Node)
}

func fieldEdits(parent Edit, schema *openapi.ResourceSchema, from, to *yaml.Node) []Edit {
	var edits []Edit
	old, now := fieldsOf(from), fieldsOf(to)
	visit := func(key *yaml.Node) {
		before := old[key.Value]
		if Same(before.value, now[key.Value].value) {
			return
		}
		if before.key != nil && commentsOf(before.key) == commentsOf(key) {
			key = uncommented(key) // the base says it already
		}
		var below *openapi.ResourceSchema
		if schema != nil {
			below = schema.Field(key.Value)
		}
		place := Edit{At: parent.At.Key(key.Value), keys: append(slices.Clone(parent.keys), key)}
		edits = append(edits, valueEdits(place, below, before.value, now[key.Value].value)...)
	}
	for key := range manifest.Fields(to) {
		visit(key)
	}
	for key := range manifest.Fields(from) {
		if now[key.Value].value == nil {
			visit(key)
		}
	}
	return edits
}

func valueEdits(place Edit, schema *openapi.ResourceSchema, from, to *yaml.Node) []Edit {
	isNewMap := manifest.IsMap(to) && len(to.Content) > 0 && manifest.IsNull(from) && !holdsNull(to)
	switch {
	case isNewMap, manifest.IsMap(from) && manifest.IsMap(to):
		return fieldEdits(place, schema, from, to)
	case len(manifest.Items(from)) > 0 && manifest.IsList(to) && !mergesByKey(schema):
		return listEdits(place, from, to)
	}
	m := merger{approach: shortest}
	place.Value = m.value(place.At, schema, from, to)
	place.Steps = m.steps
	return []Edit{place}
}

func mergesByKey(schema *openapi.ResourceSchema) bool {
	if schema == nil {
		return false
	}
	strategy, _ := schema.PatchStrategyAndKeyList()
	return slices.Contains(strings.Split(strategy, ","), "merge")
}

// listEdits changes a list that a merge would replace whole. A copy of the list no longer
// follows its base, so only a list that is short or mostly new is repeated.
func listEdits(place Edit, from, to *yaml.Node) []Edit {
	steps := itemOperations(place.At, from.Content, to.Content)
	positional := len(steps)
	for positional > 0 && manifest.Text(steps[positional-1], "path") == place.At.Key("-").Pointer() {
		positional--
	}
	if positional > 0 && LineCount(to) <= editLines(steps)+jsonEntryLines && repeatedLines(from, to) < fewRepeatedLines {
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

const fewRepeatedLines = 8

// repeatedLines is the length of the items that both lists have.
func repeatedLines(from, to *yaml.Node) int {
	lines := 0
	for i, old := range manifest.Align(from.Content, to.Content) {
		if old >= 0 && Same(from.Content[old], to.Content[i]) {
			lines += max(1, LineCount(to.Content[i]))
		}
	}
	return lines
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
	if e.Removes() && len(e.At) == 3 && e.At[0] == "metadata" {
		return Edit{At: e.At, Steps: []*yaml.Node{operation("remove", e.At, nil)}}
	}
	return e
}

// Header returns the start of a merge patch for an object.
func Header(pair Pair) *yaml.Node { return header(pair.From.Object, pair.To.Object) }

// HeaderWithTarget returns the start of a merge patch whose target selects the objects.
// kustomize wants a name in it, and ignores that name.
func HeaderWithTarget(object Object) *yaml.Node {
	start := header(object.Object, object.Object)
	manifest.Set(start, "metadata", manifest.Map(manifest.String("name"), manifest.String("not-used")))
	return start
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

// Text writes a patch. It is empty if the library cannot write it, and the check of the patch then fails.
func Text(patch *yaml.Node) []byte { return encode(patch) }

// Removes reports whether the edit deletes a field.
func (e Edit) Removes() bool { return e.Value != nil && manifest.IsNull(e.Value) }
