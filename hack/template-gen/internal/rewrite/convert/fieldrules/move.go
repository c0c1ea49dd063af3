package fieldrules

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// transfer moves or copies a field within holder. A new parent goes where the field was.
func transfer(holder *yaml.Node, from, to manifest.Path, remove bool) {
	key, value := manifest.Field(from[:len(from)-1].In(holder), from[len(from)-1])
	if key == nil {
		return
	}
	position := manifest.Index(holder, from[0])
	if remove {
		removeField(holder, from)
	} else {
		key, value = edit.Detached(key), edit.Copy(value)
	}
	key.Value = to[len(to)-1]
	for _, parent := range slices.Backward(to[:len(to)-1]) {
		key, value = manifest.String(parent), manifest.Map(key, value)
	}
	if manifest.Index(holder, from[0]) >= 0 {
		position += 2
	}
	insert(holder, min(position, len(holder.Content)), key, value)
}

// removeField also removes the parents that it leaves empty.
func removeField(holder *yaml.Node, path manifest.Path) {
	if child := manifest.Get(holder, path[0]); len(path) > 1 {
		removeField(child, path[1:])
		if len(child.Content) > 0 {
			return
		}
	}
	manifest.Delete(holder, path[0])
}

// insert adds a field to a mapping, or merges it into the one of that name.
func insert(mapping *yaml.Node, position int, key, value *yaml.Node) {
	switch present := manifest.Get(mapping, key.Value); {
	case present == nil:
		mapping.Content = slices.Insert(mapping.Content, position, key, value)
	case manifest.IsMap(present) && manifest.IsMap(value):
		for innerKey, innerValue := range manifest.Fields(value) {
			at := len(present.Content)
			if parent, _ := manifest.Field(mapping, key.Value); edit.IsNew(parent) { // the fields that it gathers keep their order
				for at > 0 && firstLine(innerValue) > 0 && firstLine(present.Content[at-1]) > firstLine(innerValue) {
					at -= 2
				}
			}
			insert(present, at, innerKey, innerValue)
		}
	default:
		manifest.Set(mapping, key.Value, value)
	}
}

// firstLine is where the first part of a value that is not new was written, or 0.
func firstLine(node *yaml.Node) int {
	for _, child := range node.Content {
		if line := firstLine(child); line > 0 {
			return line
		}
	}
	if edit.IsNew(node) {
		return 0
	}
	return node.Line
}
