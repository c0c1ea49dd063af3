package split

import (
	"cmp"
	"hash/maphash"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// A layer is a directory that builds on its own: a flavor, or a base that is no flavor.
type layer struct {
	name          string
	words         []string
	template      *Template // nil for a base
	looseComments []patch.Comment
	objects       []*object // what it must build to
	values        values

	existingDir        string   // where it is, if it exists already
	existingComponents []string // those that are part of its objects, and that an overlay on it must list

	isVetted           bool // kustomize is known to build its objects unchanged
	care               care
	unusableComponents []string // existing ones with which it failed the proof

	footing    *layer // the nearest overlay that exists already, or nil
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

func layerOf(stream *patch.Stream) *layer {
	l := &layer{looseComments: stream.LooseComments, objects: slice.Map(stream.Objects, newObject)}
	l.values = slice.FlatMap(l.objects, func(o *object) []uint64 { return o.values })
	slices.Sort(l.values)
	return l
}

func (l *layer) isBase() bool { return l.template == nil }

func (l *layer) listsExistingComponents() bool {
	return l.parent != nil && len(l.parent.existingComponents) > 0
}

func (l *layer) dir() string {
	if l.isBase() {
		return cmp.Or(l.existingDir, basesDir+"/"+l.name)
	}
	return l.name
}

// pathTo returns the path from the layer's directory to another.
func (l *layer) pathTo(dir string) string {
	relative, _ := filepath.Rel(l.dir(), dir) // both are within the output directory
	return filepath.ToSlash(relative)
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

// wordsOf returns the parts of a flavor's name. The default flavor has none.
func wordsOf(name string) []string {
	if name == baseFlavor {
		return nil
	}
	return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-_. ", r) })
}

// object is an object of a template, with what it takes to compare it quickly.
type object struct {
	patch.Object
	digest string
	lines  int
	values values
}

func newObject(written patch.Object) *object {
	o := &object{Object: written, digest: patch.Digest(written.Node), lines: patch.LineCount(written.Node)}
	o.values = appendValues(nil, written.Node, written.ID.Kind)
	slices.Sort(o.values)
	return o
}

func (o *object) identity() patch.Identity { return patch.IdentityOf(o.Object.Object) }

func (o *object) kind() capi.Kind { return capi.KindOf(o.Object.Object) }

// isAddon reports whether an object is one that a cluster installs, or the means to install it.
func (o *object) isAddon() bool { return !capi.IsFamily(o.ID.Group) || o.ID.Group == capi.AddonsGroup }

// commonestFirst groups the copies of each version of an object.
func commonestFirst(versions []*object) [][]*object {
	sets := slice.GroupBy(versions, func(o *object) string { return o.digest })
	slices.SortStableFunc(sets, func(a, b []*object) int { return len(b) - len(a) })
	return sets
}

func linesOf(objects []*object) int {
	return slice.Sum(objects, func(o *object) int { return o.lines })
}

func written(objects []*object) []patch.Object {
	return slice.Map(objects, func(o *object) patch.Object { return o.Object })
}

// values are the sorted hashes of some scalars, each with its kind and its keys. Each line of a text counts as one.
type values []uint64

var seed = maphash.MakeSeed()

func appendValues(to values, node *yaml.Node, place string) values {
	for key, value := range manifest.Fields(node) {
		to = appendValues(to, value, place+"/"+key.Value)
	}
	for _, item := range manifest.Items(node) {
		to = appendValues(to, item, place)
	}
	if len(node.Content) == 0 {
		hash := maphash.String(seed, place+"="+node.Value)
		to = append(to, slices.Repeat(values{hash}, max(1, strings.Count(node.Value, "\n")))...)
	}
	return to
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

// distanceTo counts the values that only one of the two has.
func (v values) distanceTo(other values) int { return len(v) + len(other) - 2*v.sharedWith(other) }
