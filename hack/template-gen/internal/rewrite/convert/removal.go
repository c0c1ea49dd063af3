package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
)

// This file keeps a converted patch from removing more than it did. The builds cannot show
// that: it matters only once the base gains another field.

// discardedBy lists the fields whose old content a patch throws away whole, by their paths in the new version.
func (c *converter) discardedBy(patch, object *yaml.Node) (paths []manifest.Path) {
	kind := c.rules.Old(object)
	if kind == nil {
		return []manifest.Path{{}}
	}
	add := func(old manifest.Path) {
		if field := kind.Follow(old); !field.Dropped && field.Item == "" {
			paths = append(append(paths, slices.Clone(field.Path)), field.Copies...)
		}
	}
	for _, old := range ops.Discarded(patch) {
		add(old)
		if value := old.In(object); value != nil { // some of its fields may have moved elsewhere
			manifest.Walk(value, func(below manifest.Path, _ *yaml.Node) { add(slices.Concat(old, below)) })
		}
	}
	return paths
}

// mayDiscard reports whether converted operations may remove or overwrite all that is at a path.
func (t transition) mayDiscard(at manifest.Path) bool {
	return t.inClass || slices.ContainsFunc(t.discarded, func(path manifest.Path) bool { return startsWith(at, path) })
}

// mayOverwrite is mayDiscard for a path that holds entries in an object, and else true.
func (t transition) mayOverwrite(object *yaml.Node, at manifest.Path) bool {
	value := at.In(object)
	return value == nil || len(value.Content) == 0 || t.mayDiscard(at)
}

// discardsTooMuch reports whether an operation would overwrite or remove entries that the old patch left alone.
func (t transition) discardsTooMuch(op, object *yaml.Node) bool {
	path := ops.PathOf(op, "path")
	isItem := len(path) > 0 && manifest.IsList(path[:len(path)-1].In(object))
	return manifest.Text(op, "op") != "test" && !isItem && !t.mayOverwrite(object, path)
}

// remaining returns the operations that take an object the rest of the way.
func (c *converter) remaining(object *yaml.Node, t transition) []*yaml.Node {
	return ops.CarefulDiff(c.rules, object, t.to, t.mayDiscard)
}

func startsWith(path, prefix manifest.Path) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}
