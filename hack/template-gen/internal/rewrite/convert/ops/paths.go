package ops

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Extent is the field that an operation changes. For an item, that is the whole list.
func Extent(op *yaml.Node) manifest.Path {
	path := PathOf(op, "path")
	isIndex := func(element string) bool { return strings.Trim(element, "-0123456789") == "" }
	if i := slices.IndexFunc(path, isIndex); i >= 0 {
		return path[:i]
	}
	return path
}

// Overlaps reports whether a path is above, at or below one of the others.
func Overlaps(path manifest.Path, others ...manifest.Path) bool {
	return slices.ContainsFunc(others, func(other manifest.Path) bool {
		return StartsWith(path, other) || StartsWith(other, path)
	})
}

// StartsWith reports whether a path is at or below one of the others.
func StartsWith(path manifest.Path, prefixes ...manifest.Path) bool {
	return slices.ContainsFunc(prefixes, func(prefix manifest.Path) bool {
		return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
	})
}

// Fills reports whether an operation adds to the empty list or map that an earlier one sets.
func Fills(op, earlier *yaml.Node) bool {
	outer, inner := PathOf(earlier, "path"), PathOf(op, "path")
	return IsEmptyCollection(manifest.Get(earlier, "value")) && len(inner) > len(outer) && StartsWith(inner, outer)
}

// IsEmptyCollection is true of [] and {}.
func IsEmptyCollection(node *yaml.Node) bool {
	return node != nil && node.Kind != yaml.ScalarNode && len(node.Content) == 0
}

// Same compares two lists of operations.
func Same(a, b []*yaml.Node) bool { return slices.EqualFunc(a, b, manifest.Equal) }

// AllSame reports whether all items have the same operations.
func AllSame[E any](items []E, of func(E) []*yaml.Node) bool {
	return slice.All(items, func(item E) bool { return Same(of(item), of(items[0])) })
}

// IsTest reports whether an operation is a test.
func IsTest(op *yaml.Node) bool { return manifest.Text(op, "op") == "test" }
