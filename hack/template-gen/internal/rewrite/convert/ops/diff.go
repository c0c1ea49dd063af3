package ops

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
)

// Diff returns the operations that turn one converted object into another, and so none
// if the two mean the same. The order of a list that was a map does not count, and
// neither does a field that is null. It never restates a value that is already right.
func Diff(set *fieldrules.Set, from, to *yaml.Node) []*yaml.Node {
	return CarefulDiff(set, from, to, func(manifest.Path) bool { return true })
}

// CarefulDiff is Diff, but it removes a list or a map whole only where mayDiscard allows. Elsewhere it
// removes the entries, and tests that nothing is left before it removes the rest. It also tests that a
// list or a map is missing before it creates it. So if the object ever gains an entry there, the build
// fails instead of losing that.
func CarefulDiff(set *fieldrules.Set, from, to *yaml.Node, mayDiscard func(manifest.Path) bool) []*yaml.Node {
	d := differ{set: set, keys: map[*yaml.Node]string{}, mayDiscard: mayDiscard}
	d.compare(nil, from, to)
	return d.operations
}

type differ struct {
	set        *fieldrules.Set
	mayDiscard func(manifest.Path) bool
	keys       map[*yaml.Node]string // for each list that was a map, the field that names an item
	operations []*yaml.Node
}

func (d *differ) add(verb string, at manifest.Path, value *yaml.Node) {
	d.operations = append(d.operations, New(verb, at, value))
}

func (d *differ) compare(at manifest.Path, from, to *yaml.Node) {
	switch {
	case manifest.IsNull(from) && manifest.IsNull(to):
	case from == nil:
		if len(to.Content) > 0 && !d.mayDiscard(at) {
			d.add("test", at, manifest.Null())
		}
		d.add("add", at, to)
	case to == nil:
		if rest := d.emptied(at, from); rest != nil {
			d.compare(at, from, rest)
			d.add("test", at, rest)
		}
		d.add("remove", at, nil)
	case manifest.IsMap(from) && manifest.IsMap(to):
		d.fields(at, from, to)
	case manifest.IsList(from) && manifest.IsList(to) && d.keys[from] != "":
		d.namedItems(at, from.Content, to.Content, d.keys[from])
	case manifest.IsList(from) && manifest.IsList(to):
		d.items(at, from.Content, to.Content)
	case !manifest.Equal(from, to):
		d.add("replace", at, to)
	}
}

// emptied returns what is left of a value without all that may be discarded, or nil.
func (d *differ) emptied(at manifest.Path, value *yaml.Node) *yaml.Node {
	switch {
	case value.Kind == yaml.ScalarNode || d.mayDiscard(at):
		return nil
	case manifest.IsList(value):
		return manifest.List()
	}
	rest := manifest.Map()
	for key, field := range manifest.Fields(value) {
		if left := d.emptied(at.Key(key.Value), field); left != nil {
			manifest.Set(rest, key.Value, left)
		}
	}
	return rest
}

func (d *differ) fields(at manifest.Path, from, to *yaml.Node) {
	if kind := d.set.New(to); kind != nil {
		kind.Lists(from, func(_ manifest.Path, items *yaml.Node, list fieldrules.List) { d.keys[items] = list.Key })
	}
	for key := range manifest.Fields(to) {
		d.compare(at.Key(key.Value), manifest.Get(from, key.Value), manifest.Get(to, key.Value))
	}
	for key, value := range manifest.Fields(from) {
		if manifest.Get(to, key.Value) == nil {
			d.compare(at.Key(key.Value), value, nil)
		}
	}
}

// items leaves alone what two lists start and end with.
func (d *differ) items(at manifest.Path, from, to []*yaml.Node) {
	end, shorter := 0, min(len(from), len(to))
	for len(from) != len(to) && end < shorter && manifest.Equal(from[len(from)-1-end], to[len(to)-1-end]) {
		end++
	}
	from, to = from[:len(from)-end], to[:len(to)-end]
	for i, item := range to {
		switch {
		case i < len(from):
			d.compare(at.Index(i), from[i], item)
		case end == 0:
			d.add("add", at.Key("-"), item)
		default:
			d.add("add", at.Index(i), item)
		}
	}
	for i := len(from) - 1; i >= len(to); i-- {
		d.add("remove", at.Index(i), nil)
	}
}

// namedItems tests an item's name before it changes the item. If the list's order ever
// changes, the build then fails instead of patching a neighbour.
func (d *differ) namedItems(at manifest.Path, from, to []*yaml.Node, key string) {
	matched := map[*yaml.Node]bool{}
	for i, item := range slices.Backward(from) {
		var wanted *yaml.Node
		if j := IndexOf(to, key, manifest.Text(item, key)); j >= 0 && !matched[to[j]] {
			wanted, matched[to[j]] = to[j], true
		}
		count := len(d.operations)
		if wanted == nil {
			d.add("remove", at.Index(i), nil)
		} else {
			d.compare(at.Index(i), item, wanted)
		}
		if len(d.operations) > count {
			test := New("test", at.Index(i).Key(key), manifest.Get(cmp.Or(wanted, item), key))
			d.operations = slices.Insert(d.operations, count, test)
		}
	}
	for _, item := range to {
		if !matched[item] {
			d.add("add", at.Key("-"), item)
		}
	}
}

// IndexOf is the position of the item whose field key has this name, or -1.
func IndexOf(items []*yaml.Node, key, name string) int {
	return slices.IndexFunc(items, func(item *yaml.Node) bool { return manifest.Text(item, key) == name })
}
