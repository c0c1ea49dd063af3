package patch

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// jsonEntryLines is what a JSON patch adds to a kustomization: its path and its target.
const jsonEntryLines = 4

// approach is what a merger does with a change that a merge cannot make, or makes badly.
type approach int

const (
	shortest    approach = iota // leave it to a JSON patch, and long lists too
	mostlyMerge                 // leave it to a JSON patch
	clearing                    // delete the field, and change nothing else
	refilling                   // set the field, which a clearing patch has deleted
)

// merger derives a strategic-merge patch, and the JSON patch to apply after it.
type merger struct {
	approach   approach
	wholeLists bool // treat every list that merges by key as one that a merge cannot change
	steps      []*yaml.Node
}

// object returns nil if there is nothing to merge.
func (m *merger) object(pair Pair) *yaml.Node {
	from := pair.From
	changes := m.fields(nil, engine.SchemaOf(from.APIVersion, from.ID.Kind), from.Node, pair.To.Node)
	if changes == nil {
		return nil
	}
	patch := Header(pair)
	addMissing(manifest.Get(patch, "metadata"), manifest.Get(changes, "metadata"))
	addMissing(patch, changes)
	return patch
}

// addMissing appends to a map the fields of another that it lacks.
func addMissing(to, fields *yaml.Node) {
	for key, value := range manifest.Fields(fields) {
		if manifest.Get(to, key.Value) == nil {
			to.Content = append(to.Content, key, value)
		}
	}
}

// Header returns the start of a merge patch: the fields that identify the old object.
// Where the new one has the same value, it takes the new one's quotes.
func Header(pair Pair) *yaml.Node {
	pick := func(parent []string, names ...string) (content []*yaml.Node) {
		for _, name := range names {
			value := manifest.Get(manifest.Get(pair.From.Node, parent...), name)
			if other := manifest.Get(manifest.Get(pair.To.Node, parent...), name); manifest.Equal(value, other) {
				value = other
			}
			if !manifest.IsNull(value) {
				content = append(content, manifest.String(name), uncommented(value))
			}
		}
		return content
	}
	metadata := manifest.Map(pick([]string{"metadata"}, "name", "namespace")...)
	return manifest.Map(append(pick(nil, "apiVersion", "kind"), manifest.String("metadata"), metadata)...)
}

// Deleting returns the merge patch that removes the object or the item that a header names.
func Deleting(header *yaml.Node) *yaml.Node {
	return manifest.Map(append(slices.Clone(header.Content), manifest.String("$patch"), manifest.String("delete"))...)
}

// Deletion is the strategic-merge patch that removes an object.
func Deletion(object Object) []byte { return Text(Deleting(Header(Pair{object, object}))) }

func (m *merger) fields(at manifest.Path, schema *openapi.ResourceSchema, from, to *yaml.Node) *yaml.Node {
	var content []*yaml.Node
	for _, f := range changedFields(from, to) {
		if value := m.value(at.Key(f.key.Value), f.schemaIn(schema), f.from, f.to); value != nil {
			content = append(content, f.key, value)
		}
	}
	if content == nil {
		return nil
	}
	return manifest.Map(content...)
}

// value returns what the merge patch holds for a field that changed, or nil.
func (m *merger) value(at manifest.Path, schema *openapi.ResourceSchema, from, to *yaml.Node) *yaml.Node {
	switch {
	case isIdentity(at) && (m.approach == clearing || m.approach == refilling):
		return nil
	case isIdentity(at):
		return m.unmergeable(at, from, to)
	case to == nil:
		return m.set(manifest.Null())
	case manifest.IsNull(from) && !holdsNull(to):
		return m.set(to)
	case manifest.IsNull(from), manifest.IsNull(to), from.Kind != to.Kind:
		return m.unmergeable(at, from, to)
	case to.Kind == yaml.MappingNode:
		return m.fields(at, schema, from, to)
	case to.Kind == yaml.SequenceNode:
		return m.list(at, schema, from, to)
	case from.Style != 0 && manifest.ScalarOf(to).Type != "string":
		return m.unmergeable(at, from, to) // a merge keeps the old quotes, and so makes a string
	}
	return m.set(to)
}

func (m *merger) set(value *yaml.Node) *yaml.Node {
	if m.approach == clearing {
		return nil
	}
	return value
}

func (m *merger) unmergeable(at manifest.Path, from, to *yaml.Node) *yaml.Node {
	switch {
	case m.approach == refilling:
		return to
	case m.approach != clearing:
		m.steps = append(m.steps, operations(at, from, to)...)
	case !manifest.IsNull(from) && !manifest.IsNull(to):
		return manifest.Null()
	}
	return nil
}

// isIdentity reports whether a merge finds its object by this field, and so cannot change it or its quotes.
func isIdentity(at manifest.Path) bool {
	return slices.Contains([]string{"/apiVersion", "/metadata/name", "/metadata/namespace"}, at.Pointer())
}

// holdsNull reports whether a merge would read part of a value as a deletion.
func holdsNull(node *yaml.Node) bool {
	for _, value := range manifest.Fields(node) {
		if holdsNull(value) {
			return true
		}
	}
	return manifest.IsNull(node)
}

func (m *merger) list(at manifest.Path, schema *openapi.ResourceSchema, from, to *yaml.Node) *yaml.Node {
	merged, earlier := m.set(to), len(m.steps)
	if mergesByKey(schema) {
		_, keys := schema.PatchStrategyAndKeyList()
		oldAt, unique := indexByKeys(from.Content, keys)
		if _, uniqueToo := indexByKeys(to.Content, keys); !unique || !uniqueToo || m.wholeLists {
			return m.unmergeable(at, from, to)
		}
		merged = m.keyedItems(at, schema.Elements(), keys, oldAt, from.Content, to.Content)
		if merged == nil || len(m.steps) == earlier && LineCount(merged) <= 2*jsonEntryLines {
			return merged
		}
	}
	if m.approach != shortest {
		return merged
	}
	steps := operations(at, from, to)
	if len(m.steps) == earlier && LineCount(merged) <= editLines(steps)+jsonEntryLines {
		return merged
	}
	m.steps = append(m.steps[:earlier], steps...)
	return nil
}

// editLines is the length of a JSON patch without its test operations.
func editLines(steps []*yaml.Node) int { return LineCount(manifest.List(withoutTests(steps)...)) }

func withoutTests(steps []*yaml.Node) []*yaml.Node {
	return slice.Without(steps, func(step *yaml.Node) bool { return manifest.Text(step, "op") == "test" })
}
