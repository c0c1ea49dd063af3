package patch

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func itemKey(item *yaml.Node, keys []string) string {
	return strings.Join(slice.Map(keys, func(key string) string { return manifest.Text(item, key) }), "\x00")
}

// indexByKeys finds items by their merge keys, if those tell all of them apart.
func indexByKeys(items []*yaml.Node, keys []string) (index map[string]int, unique bool) {
	index = map[string]int{}
	for i, item := range items {
		if len(keys) == 0 || manifest.Text(item, keys[0]) == "" {
			return nil, false
		}
		index[itemKey(item, keys)] = i
	}
	return index, len(keys) > 0 && len(index) == len(items)
}

// keyedItems patches a list of a built-in kind that merges by key. kustomize puts
// the items that a patch names first, so to keep the order, the patch names every
// item up to the last one that is new, changed or moved.
func (m *merger) keyedItems(
	at manifest.Path, schema *openapi.ResourceSchema, keys []string, oldAt map[string]int, from, to []*yaml.Node,
) *yaml.Node {
	items, kept := make([]*yaml.Node, len(to)), make([]bool, len(from))
	named, next := 0, len(from)
	for i, item := range slices.Backward(to) {
		old, existed := oldAt[itemKey(item, keys)]
		var changes *yaml.Node
		if existed {
			kept[old], changes = true, m.fields(at.Index(i), schema, from[old], item)
			items[i] = withKeys(item, keys, changes)
		} else {
			items[i] = m.set(item)
		}
		if named == 0 && (changes != nil || m.approach != clearing && (!existed || old > next)) {
			named = i + 1
		}
		if existed {
			next = old
		}
	}
	items = slices.DeleteFunc(items[:named], func(item *yaml.Node) bool { return item == nil })
	for i, item := range from {
		if !kept[i] && m.approach != clearing {
			items = append(items, Deleting(withKeys(item, keys, nil)))
		}
	}
	if len(items) == 0 {
		return nil
	}
	return manifest.List(items...)
}

// withKeys returns an item's merge keys, followed by the other fields of changes.
func withKeys(item *yaml.Node, keys []string, changes *yaml.Node) *yaml.Node {
	patch := manifest.Map()
	for _, key := range keys {
		if value := manifest.Get(item, key); value != nil {
			patch.Content = append(patch.Content, manifest.String(key), uncommented(value))
		}
	}
	for key, value := range manifest.Fields(changes) {
		if !slices.Contains(keys, key.Value) {
			patch.Content = append(patch.Content, key, value)
		}
	}
	return patch
}
