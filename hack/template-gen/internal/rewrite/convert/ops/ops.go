// Package ops applies JSON patches and merge patches to YAML nodes, and derives JSON
// patches from two values.
//
// kustomize does the same for real builds. These versions keep each value's position
// in its source, which is what lets a converted patch keep its formatting. They only
// propose edits: the proof builds the result with kustomize.
package ops

import (
	"cmp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// PathOf reads the JSON pointer in a field of an operation.
func PathOf(op *yaml.Node, field string) manifest.Path {
	return manifest.ParsePointer(manifest.Text(op, field))
}

// New makes an operation. The value may be nil.
func New(verb string, path manifest.Path, value *yaml.Node) *yaml.Node {
	op := edit.Strings("op", verb)
	edit.SetText(op, "path", path.Pointer())
	if value != nil {
		manifest.Set(op, "value", edit.Copy(value))
	}
	return op
}

// Apply returns a copy of an object with operations applied, or nil if one fails.
// As in kustomize, replace also adds a key that is missing.
func Apply(object *yaml.Node, operations ...*yaml.Node) *yaml.Node {
	object = edit.Copy(object)
	for _, op := range operations {
		if object == nil || !apply(object, op) {
			return nil
		}
	}
	return object
}

func apply(object, op *yaml.Node) bool {
	path, from := PathOf(op, "path"), PathOf(op, "from")
	value := cmp.Or(edit.Copy(manifest.Get(op, "value")), manifest.Null())
	switch manifest.Text(op, "op") {
	case "add":
		return add(object, path, value)
	case "remove":
		return remove(object, path)
	case "replace":
		return (manifest.IsMap(parent(object, path)) || remove(object, path)) && add(object, path, value)
	case "test":
		return manifest.Equal(path.In(object), value) || manifest.IsNull(path.In(object)) && manifest.IsNull(value)
	case "copy":
		value = edit.Copy(from.In(object))
		return value != nil && add(object, path, value)
	case "move":
		value = from.In(object)
		return remove(object, from) && add(object, path, value)
	}
	return false
}

func parent(object *yaml.Node, path manifest.Path) *yaml.Node {
	if len(path) == 0 {
		return nil
	}
	return path[:len(path)-1].In(object)
}

// index reads the last element of a path as a position among count. A negative one counts from the end.
func index(path manifest.Path, count int) (int, bool) {
	i, err := strconv.Atoi(path[len(path)-1])
	if i < 0 {
		i += count
	}
	return i, err == nil && i >= 0 && i < count
}

func add(object *yaml.Node, path manifest.Path, value *yaml.Node) bool {
	holder := parent(object, path)
	if holder != nil && len(holder.Content) == 0 {
		holder.Style = 0 // {} and [] cannot be written in block style, so they do not ask for flow style
	}
	if manifest.IsMap(holder) {
		manifest.Set(holder, path[len(path)-1], value)
		return true
	}
	if !manifest.IsList(holder) {
		return false
	}
	i, valid := index(path, len(holder.Content)+1)
	if path[len(path)-1] == "-" {
		i, valid = len(holder.Content), true
	}
	if valid {
		holder.Content = slices.Insert(holder.Content, i, value)
	}
	return valid
}

func remove(object *yaml.Node, path manifest.Path) bool {
	holder := parent(object, path)
	if manifest.IsMap(holder) && path.In(object) != nil {
		manifest.Delete(holder, path[len(path)-1])
		return true
	}
	if !manifest.IsList(holder) {
		return false
	}
	i, valid := index(path, len(holder.Content))
	if valid {
		holder.Content = slices.Delete(holder.Content, i, i+1)
	}
	return valid
}

// MissingParent returns the operation that creates the empty maps and the empty list
// into which op adds, or nil if the object has them.
func MissingParent(object, op *yaml.Node) *yaml.Node {
	path := PathOf(op, "path")
	if manifest.Text(op, "op") != "add" || len(path) == 0 || !manifest.IsNull(parent(object, path)) {
		return nil
	}
	value := manifest.Map()
	if last := path[len(path)-1]; last == "-" || last == "0" {
		value = manifest.List()
	}
	path = path[:len(path)-1]
	for len(path) > 1 && manifest.IsNull(parent(object, path)) {
		value = manifest.Map(manifest.String(path[len(path)-1]), value)
		path = path[:len(path)-1]
	}
	return New("add", path, value)
}

// Discarded lists the paths at which a JSON patch or a merge patch removes or overwrites whatever there is.
func Discarded(patch *yaml.Node) (paths []manifest.Path) {
	for _, op := range manifest.Items(patch) {
		switch manifest.Text(op, "op") {
		case "test":
		case "move":
			paths = append(paths, PathOf(op, "from"), PathOf(op, "path"))
		default:
			paths = append(paths, PathOf(op, "path"))
		}
	}
	if manifest.IsMap(patch) {
		manifest.Walk(patch, func(at manifest.Path, node *yaml.Node) {
			directive := manifest.Text(node, fieldrules.Directive)
			if !manifest.IsMap(node) || directive == "delete" || directive == "replace" {
				paths = append(paths, slices.Clone(at))
			}
		})
	}
	return paths
}

// Merge returns a copy of a custom resource with a merge patch applied, or nil if the
// patch deletes it. Lists are replaced whole.
func Merge(object, patch *yaml.Node) *yaml.Node {
	patch = edit.Copy(patch)
	for _, path := range []manifest.Path{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		if holder := parent(patch, path); path.In(object) != nil && manifest.IsMap(holder) {
			manifest.Set(holder, path[len(path)-1], edit.Copy(path.In(object)))
		} else {
			manifest.Delete(holder, path[len(path)-1])
		}
	}
	return merge(edit.Copy(object), patch)
}

func merge(value, patch *yaml.Node) *yaml.Node {
	directive := manifest.Text(patch, fieldrules.Directive)
	switch {
	case manifest.IsNull(patch) || directive == "delete":
		return nil
	case !manifest.IsMap(patch):
		return patch
	case !manifest.IsMap(value) || len(value.Content) == 0 || directive == "replace":
		own := *patch
		value, own.Content = &own, nil
	}
	for key, field := range manifest.Fields(patch) {
		if key.Value == fieldrules.Directive {
			continue
		}
		merged := merge(manifest.Get(value, key.Value), field)
		manifest.Delete(value, key.Value)
		if merged != nil {
			value.Content = append(value.Content, key, merged)
		}
	}
	return value
}
