package loop

import (
	"slices"

	"go.yaml.in/yaml/v3"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/printer"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// trimmed remembers the fields that were left out of an object for a merge.
//
// kustomize's merge visits every value of the object, and is slow on each. Besides
// what the patch names, it changes only nulls, strings that need quotes, and lists
// that an OpenAPI schema gives a merge key. All else can be left out and put back.
// That saves 34% of the CPU time of a cold verify of capz, 9% on capo, and none on linode and argocd.
type trimmed struct {
	maps   []trimmedMap
	isCopy bool // the object is a whole copy already
}

type trimmedMap struct {
	original, copied *yaml.Node
	leftOut          []bool // for each field of the original
}

// copy returns what the merge must see of a node, or nil for nothing. patch is the patch's value
// at the same place, or nil. inSchema is set within something that may have a schema.
func (t *trimmed) copy(node, patch *yaml.Node, inSchema bool) *yaml.Node {
	inSchema = inSchema || mayHaveSchema(node) || mayHaveSchema(patch)
	switch {
	case node.Kind != yaml.MappingNode && patch == nil && isLeftAlone(node, inSchema):
		return nil
	case node.Kind != yaml.MappingNode, mayReplaceMap(patch):
		return t.whole(node)
	}
	var content []*yaml.Node
	leftOut := make([]bool, 0, len(node.Content)/2)
	for key, value := range manifest.Fields(node) {
		patchKey, patchValue := manifest.Field(patch, key.Value)
		var child *yaml.Node
		// The merge reads an object's identity, and kustomize keeps its notes in metadata.
		if key.Value == "" || (patch != nil || inSchema) && isIdentityField(key.Value) {
			child = t.whole(value)
		} else {
			child = t.copy(value, patchValue, inSchema || mayHaveSchema(key) || mayHaveSchema(patchKey))
		}
		leftOut = append(leftOut, child == nil)
		if child != nil {
			content = append(content, new(*key), child)
		}
	}
	if patch == nil && content == nil {
		return nil
	}
	copied := *node
	copied.Content = content
	if len(content) < len(node.Content) {
		if hasRepeatedKey(node) { // the merge finds a field by its key
			return t.whole(node)
		}
		t.maps = append(t.maps, trimmedMap{node, &copied, leftOut})
	}
	return &copied
}

// mayReplaceMap reports whether a patch's value may do more to a map than merge fields into it.
func mayReplaceMap(patch *yaml.Node) bool {
	return patch != nil && (patch.Kind != yaml.MappingNode || manifest.Get(patch, "$patch") != nil)
}

func isIdentityField(key string) bool {
	return key == "metadata" || key == "apiVersion" || key == "kind"
}

func (t *trimmed) whole(node *yaml.Node) *yaml.Node {
	if t.isCopy {
		return node
	}
	return paths(nil).copy(node)
}

// putBack adds the fields that were left out to the merged object, each at its old place.
func (t *trimmed) putBack() {
	for _, m := range t.maps {
		var content []*yaml.Node
		merged := m.copied.Content
		for i, wasLeftOut := range m.leftOut {
			field := m.original.Content[2*i : 2*i+2]
			if wasLeftOut {
				content = append(content, field...)
			} else if len(merged) > 0 && merged[0].Value == field[0].Value { // else the merge has removed it
				content, merged = append(content, merged[:2]...), merged[2:]
			}
		}
		m.copied.Content, m.copied.Style = slices.Concat(content, merged), m.original.Style
	}
}

// isLeftAlone reports whether a merge keeps a list or a scalar as it is, if the patch does not name it.
func isLeftAlone(node *yaml.Node, inSchema bool) bool {
	switch {
	case node.Tag == kyaml.NodeTagNull:
		return false
	case node.Kind == yaml.SequenceNode:
		return !inSchema
	}
	mayNeedQuotes := node.Style == 0 && kyaml.IsYNodeString(node) && !printer.IsWord(node.Value)
	return !mayNeedQuotes || !kyaml.IsValueNonString(node.Value)
}
