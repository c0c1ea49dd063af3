package translate

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
)

// This file keeps a converted patch from removing more than it did. The builds cannot show
// that: it matters only once the base gains another field.

// DiscardedBy lists the fields whose old content a patch throws away whole, by their paths in the new version.
func (tr Translator) DiscardedBy(patch, object *yaml.Node) (paths []manifest.Path) {
	kind := tr.Rules.Old(object)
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

// MayDiscard reports whether converted operations may remove or overwrite all that is at a path.
func (t Transition) MayDiscard(at manifest.Path) bool {
	return t.InClass || ops.StartsWith(at, t.Discarded...)
}

// MayOverwrite is MayDiscard for a path that holds entries in an object, and else true.
func (t Transition) MayOverwrite(object *yaml.Node, at manifest.Path) bool {
	value := at.In(object)
	return value == nil || len(value.Content) == 0 || t.MayDiscard(at)
}

// discardsTooMuch reports whether an operation would overwrite or remove entries that the old patch left alone.
func (t Transition) discardsTooMuch(op, object *yaml.Node) bool {
	path := ops.PathOf(op, "path")
	isItem := len(path) > 0 && manifest.IsList(path[:len(path)-1].In(object))
	return !ops.IsTest(op) && !isItem && !t.MayOverwrite(object, path)
}

// Remaining returns the operations that take an object the rest of the way.
func (tr Translator) Remaining(object *yaml.Node, t Transition) []*yaml.Node {
	return ops.CarefulDiff(tr.Rules, object, t.To, t.MayDiscard)
}
