package trace

import (
	"slices"
	"strconv"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// value is the record of one value in an object. It never changes once it is
// made, so a step that leaves it alone shares it with the step before.
type value struct {
	node    *yaml.Node // nil if the value was removed
	history []Write
	within  func() children // nil if there are none; most are never asked for
}

type children struct {
	fields       map[string]*value // those that were removed too
	items        []*value
	removedItems []removedItem
}

type removedItem struct {
	*value
	index int    // that it had last
	name  string // its name, or its text if it is a scalar
}

func (c children) itemNodes() []*yaml.Node {
	return slice.Map(c.items, func(item *value) *yaml.Node { return item.node })
}

func (c children) known() func() children { return func() children { return c } }

func (v *value) children() children {
	if v == nil || v.within == nil {
		return children{}
	}
	return v.within()
}

func (v *value) exists() bool { return v != nil && v.node != nil }

func (v *value) is(kind yaml.Kind) bool { return v.exists() && v.node.Kind == kind }

func (v *value) child(element string) *value {
	below := v.children()
	if i, err := strconv.Atoi(element); err == nil && i >= 0 && i < len(below.items) {
		return below.items[i]
	}
	return below.fields[element]
}

func (v *value) at(path manifest.Path) *value {
	for _, element := range path {
		v = v.child(element)
	}
	return v
}

func (v *value) writes() []Write {
	if v == nil {
		return nil
	}
	return v.history
}

// after returns v's history with one more write. A step that writes a value
// twice, as the operations of one JSON patch may, keeps its first line.
func (v *value) after(write Write) []Write {
	history := slices.Clip(v.writes())
	if last := len(history) - 1; last >= 0 && write.Within && write.Step != nil && history[last].Step == write.Step {
		earlier := history[last]
		earlier.Value, earlier.Restated = write.Value, false
		return append(history[:last:last], earlier)
	}
	return append(history, write)
}

// removed is the record of v and all within it, once a write has taken it away.
func (v *value) removed(write Write) *value {
	if !v.exists() {
		return v
	}
	return &value{history: v.after(write), within: v.emptied(write)}
}

// emptied returns the children of v, once a write has taken them all away.
func (v *value) emptied(write Write) func() children {
	if v == nil || v.within == nil {
		return nil
	}
	removal := Write{Pos: write.Pos, Step: write.Step}
	return sync.OnceValue(func() children {
		before := v.children()
		gone := children{fields: map[string]*value{}, removedItems: slices.Clip(before.removedItems)}
		for name, field := range before.fields {
			gone.fields[name] = field.removed(removal)
		}
		for i, item := range before.items {
			gone.removedItems = append(gone.removedItems, item.removedFrom(i, removal))
		}
		return gone
	})
}

func (v *value) removedFrom(index int, write Write) removedItem {
	return removedItem{v.removed(write), index, nameOf(v.node)}
}

func nameOf(item *yaml.Node) string {
	if _, name := manifest.ItemName(item); name != "" {
		return name
	}
	return item.Value
}

// sameScalar ignores the changes of spelling that a conversion to JSON and back makes, such as 0x10 to 16.
func sameScalar(a, b *yaml.Node) bool {
	return a.Value == b.Value || manifest.ScalarOf(a) == manifest.ScalarOf(b)
}

// sameValue is a quick test for the many values that a step leaves alone. The order of keys does not count.
func sameValue(a, b *yaml.Node) bool {
	switch {
	case a == b:
		return true
	case b == nil || a.Kind != b.Kind || len(a.Content) != len(b.Content):
		return false
	case a.Kind == yaml.ScalarNode:
		return sameScalar(a, b)
	case a.Kind != yaml.MappingNode:
		return slices.EqualFunc(a.Content, b.Content, sameValue)
	}
	for i := 0; i+1 < len(a.Content); i += 2 {
		other := b.Content[i+1]
		if a.Content[i].Value != b.Content[i].Value {
			other = manifest.Get(b, a.Content[i].Value)
		}
		if !sameValue(a.Content[i+1], other) {
			return false
		}
	}
	return true
}
