package patch

import (
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// operation is one step of a JSON patch. value is nil for a removal.
func operation(op string, at manifest.Path, value *yaml.Node) *yaml.Node {
	step := manifest.Map(slice.Map([]string{"op", op, "path", at.Pointer()}, manifest.String)...)
	if value != nil {
		own := *value
		step.HeadComment, own.HeadComment, own.FootComment = own.HeadComment, "", ""
		step.Content = append(step.Content, manifest.String("value"), &own)
	}
	return step
}

// operations turn the value at a path into another. Either may be nil, for none.
func operations(at manifest.Path, from, to *yaml.Node) []*yaml.Node {
	switch {
	case Same(from, to):
		return nil
	case from == nil:
		return []*yaml.Node{operation("add", at, to)}
	case to == nil:
		return []*yaml.Node{operation("remove", at, nil)}
	case from.Kind == yaml.MappingNode && to.Kind == yaml.MappingNode:
		return fieldOperations(at, from, to)
	case from.Kind == yaml.SequenceNode && to.Kind == yaml.SequenceNode:
		return orReplace(at, to, itemOperations(at, from.Content, to.Content))
	}
	return []*yaml.Node{operation("replace", at, to)}
}

// orReplace returns steps, unless it is shorter to replace the value whole.
func orReplace(at manifest.Path, to *yaml.Node, steps []*yaml.Node) []*yaml.Node {
	if whole := operation("replace", at, to); LineCount(whole) < LineCount(manifest.List(steps...)) {
		return []*yaml.Node{whole}
	}
	return steps
}

func fieldOperations(at manifest.Path, from, to *yaml.Node) []*yaml.Node {
	return slice.FlatMap(changedFields(from, to), func(f field) []*yaml.Node {
		return operations(at.Key(f.key.Value), f.from, f.to)
	})
}

// itemOperations removes from the end first, so that each index means what a
// reader of the old list, and then of the new one, expects.
func itemOperations(at manifest.Path, from, to []*yaml.Node) []*yaml.Node {
	origin := withoutMoves(manifest.Align(from, to))
	kept, lastKept := make([]bool, len(from)), -1
	for i, old := range origin {
		if old >= 0 {
			kept[old], lastKept = true, i
		}
	}
	var steps []*yaml.Node
	for i, item := range slices.Backward(from) {
		if !kept[i] {
			steps = append(append(steps, nameTest(at.Index(i), item, from)...), operation("remove", at.Index(i), nil))
		}
	}
	for i, item := range to {
		switch {
		case i > lastKept:
			steps = append(steps, operation("add", at.Key("-"), item))
		case origin[i] < 0:
			steps = append(steps, operation("add", at.Index(i), item))
		case !Same(from[origin[i]], item):
			steps = append(steps, nameTest(at.Index(i), from[origin[i]], from)...)
			steps = append(steps, orReplace(at.Index(i), item, operations(at.Index(i), from[origin[i]], item))...)
		}
	}
	return steps
}

// nameTest tests what tells an item from the others, so that the build fails when the
// base's list shifts, instead of patching the neighbour.
func nameTest(at manifest.Path, item *yaml.Node, list []*yaml.Node) []*yaml.Node {
	isWord := func(node *yaml.Node) bool {
		isString := node.Kind == yaml.ScalarNode && manifest.ScalarOf(node).Type == "string"
		return isString && !strings.Contains(node.Value, "\n")
	}
	if isWord(item) {
		return []*yaml.Node{operation("test", at, uncommented(item))}
	}
	name, _ := manifest.ItemName(item)
	others := slice.Without(list, func(other *yaml.Node) bool { return other == item })
	for key, value := range manifest.Fields(item) {
		isShared := func(other *yaml.Node) bool { return manifest.Text(other, key.Value) == value.Value }
		if isWord(value) && (key.Value == name || name == "" && !slices.ContainsFunc(others, isShared)) {
			return []*yaml.Node{operation("test", at.Key(key.Value), uncommented(value))}
		}
	}
	return nil
}

// withoutMoves keeps the longest run of origins that are in order. The other
// items count as removed and added again.
func withoutMoves(origin []int) []int {
	var ends []int // of the best run of each length
	previous := make([]int, len(origin))
	for i, old := range origin {
		if old < 0 {
			continue
		}
		length := sort.Search(len(ends), func(n int) bool { return origin[ends[n]] > old })
		previous[i] = -1
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	inOrder := slices.Repeat([]int{-1}, len(origin))
	if len(ends) > 0 {
		for i := ends[len(ends)-1]; i >= 0; i = previous[i] {
			inOrder[i] = origin[i]
		}
	}
	return inOrder
}
