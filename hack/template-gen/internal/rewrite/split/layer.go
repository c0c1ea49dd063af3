package split

import (
	"hash/maphash"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
)

// A layer is a directory that builds on its own: a flavor, or a base that is no flavor.
type layer struct {
	name     string
	template *Template     // nil for a base
	stream   *patch.Stream // nil for a base
	objects  []*object     // what it must build to
	values   values
	care     care

	parent     *layer
	subjects   []*subject // the objects that its patches can select
	changes    []*delta   // from the parent's objects to its own
	components []*component
}

// care is how much a flavor gives up, after a more readable form of it has failed the proof.
type care int

const (
	freely care = iota
	flatly      // it has no Components, and a patch of its own for each object
	alone       // it has no parent either
)

func (l *layer) isBase() bool { return l.template == nil }

func (l *layer) dir() string {
	if l.isBase() {
		return basesDir + "/" + l.name
	}
	return l.name
}

// depth is the number of flavors below a layer.
func (l *layer) depth() int {
	if l.parent == nil || l.parent.isBase() {
		return 0
	}
	return 1 + l.parent.depth()
}

func (l *layer) root() *layer {
	if l.parent == nil {
		return l
	}
	return l.parent.root()
}

// words are the parts of a flavor's name. The default flavor has none.
func (l *layer) words() []string {
	if l.isBase() || l.name == baseFlavor {
		return nil
	}
	return strings.FieldsFunc(l.name, func(r rune) bool { return strings.ContainsRune("-_. ", r) })
}

// object is an object of a template, with what it takes to compare it quickly.
type object struct {
	patch.Object
	digest string
	lines  int
	values values
}

func newObject(written patch.Object, seed maphash.Seed) *object {
	o := &object{Object: written, digest: patch.Digest(written.Node), lines: patch.LineCount(written.Node)}
	o.values = appendValues(nil, written.Node, written.ID.Kind, seed)
	slices.Sort(o.values)
	return o
}

func linesOf(objects []*object) int {
	lines := 0
	for _, o := range objects {
		lines += o.lines
	}
	return lines
}

func written(objects []*object) []patch.Object {
	return mapped(objects, func(o *object) patch.Object { return o.Object })
}

// values are the sorted hashes of some scalars, each with its kind and its keys. Each line of a text counts as one.
type values []uint64

func appendValues(to values, node *yaml.Node, place string, seed maphash.Seed) values {
	for key, value := range manifest.Fields(node) {
		to = appendValues(to, value, place+"/"+key.Value, seed)
	}
	for _, item := range manifest.Items(node) {
		to = appendValues(to, item, place, seed)
	}
	if len(node.Content) == 0 {
		hash := maphash.String(seed, place+"="+node.Value)
		to = append(to, slices.Repeat(values{hash}, max(1, strings.Count(node.Value, "\n")))...)
	}
	return to
}

func valuesOf(objects []*object) values {
	var all values
	for _, o := range objects {
		all = append(all, o.values...)
	}
	slices.Sort(all)
	return all
}

// sharedWith counts the values that both have.
func (v values) sharedWith(other values) int {
	shared := 0
	for len(v) > 0 && len(other) > 0 {
		switch {
		case v[0] < other[0]:
			v = v[1:]
		case v[0] > other[0]:
			other = other[1:]
		default:
			shared, v, other = shared+1, v[1:], other[1:]
		}
	}
	return shared
}

func mapped[In, Out any](items []In, convert func(In) Out) []Out {
	converted := make([]Out, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func filtered[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// grouped sorts items into groups by a key, in the order in which the keys first occur.
func grouped[T any, K comparable](items []T, keyOf func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, seen := index[key]; !seen {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], item)
	}
	return groups
}
