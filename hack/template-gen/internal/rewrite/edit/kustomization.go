package edit

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Field finds a field of a kustomization as kustomize does: whatever its case, and the last of two.
func Field(node *yaml.Node, name string) (key, value *yaml.Node) {
	for each, eachValue := range manifest.Fields(node) {
		if strings.EqualFold(each.Value, name) {
			key, value = each, eachValue
		}
	}
	return key, value
}

// Value is the value of a Field, or nil.
func Value(node *yaml.Node, name string) *yaml.Node {
	_, value := Field(node, name)
	return value
}

// IsInlinePatch reports whether an item of patchesStrategicMerge is a patch, and not the path of one.
func IsInlinePatch(item *yaml.Node) bool {
	return strings.Contains(item.Value, "\n") || strings.HasPrefix(item.Value, "{")
}

// AsPatchesEntry turns an item of patchesStrategicMerge into an entry of patches, unless it is one.
func AsPatchesEntry(item *yaml.Node) *yaml.Node {
	switch {
	case manifest.IsMap(item):
		return item
	case IsInlinePatch(item):
		return manifest.Map(manifest.String("patch"), item)
	}
	return manifest.Map(manifest.String("path"), item)
}
