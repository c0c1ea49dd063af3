package fieldrules

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// transfer moves, copies or wraps a field within holder. A new parent goes where the field was.
// If that would overwrite another value, it changes nothing and returns false.
func transfer(holder *yaml.Node, from, to manifest.Path, how verb) bool {
	key, value := manifest.Field(from[:len(from)-1].In(holder), from[len(from)-1])
	if key == nil {
		return true
	}
	rest := edit.Copy(holder)
	if how != duplicate {
		removeField(rest, from)
	}
	if how == wrap && !manifest.IsNull(value) {
		if items := to.In(holder); manifest.IsList(items) && manifest.IsList(to.In(rest)) {
			items.Content = slices.Insert(items.Content, 0, value)
			removeField(holder, from)
			return true
		}
		value = manifest.List(value)
	}
	if collides(rest, nest(to, manifest.String(""), value)) {
		return false
	}
	position := manifest.Index(holder, from[0])
	if how == duplicate {
		key, value = edit.Detached(key), edit.Copy(value)
	} else {
		removeField(holder, from)
	}
	if manifest.Index(holder, from[0]) >= 0 {
		position += 2
	}
	field := nest(to, key, value).Content
	insert(holder, min(position, len(holder.Content)), field[0], field[1])
	return true
}

// nest returns a map that has a value at a path. The key is renamed to be the path's last.
func nest(path manifest.Path, key, value *yaml.Node) *yaml.Node {
	key.Value = path[len(path)-1]
	nested := manifest.Map(key, value)
	for _, parent := range slices.Backward(path[:len(path)-1]) {
		nested = manifest.Map(manifest.String(parent), nested)
	}
	return nested
}

// collides reports whether merging a value into the one that is present would lose a part of either.
func collides(present, value *yaml.Node) bool {
	if !manifest.IsMap(present) || !manifest.IsMap(value) {
		return !IsEmpty(present) && !IsEmpty(value) && !manifest.Equal(present, value)
	}
	for key, field := range manifest.Fields(value) {
		if collides(manifest.Get(present, key.Value), field) {
			return true
		}
	}
	return false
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
	switch parent, present := manifest.Field(mapping, key.Value); {
	case present == nil:
		mapping.Content = slices.Insert(mapping.Content, position, key, value)
	case manifest.IsMap(present) && manifest.IsMap(value):
		for innerKey, innerValue := range manifest.Fields(value) {
			at := len(present.Content)
			// The fields that a new parent gathers keep their order.
			line := firstLine(innerValue)
			for edit.IsNew(parent) && at > 0 && line > 0 && firstLine(present.Content[at-1]) > line {
				at -= 2
			}
			insert(present, at, innerKey, innerValue)
		}
	case !IsEmpty(value) || IsEmpty(present):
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
