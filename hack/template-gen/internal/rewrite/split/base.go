package split

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// makeBases puts bases that are no flavor below a family, and returns them, the lowest first.
// Where the first flavor is the odd one out, one has what the others have, so that they need not undo it.
// Where members swap objects for others, one lacks those objects, so that no member has to delete them.
func (f *family) makeBases(others []*layer) (bases []*layer) {
	top := f.first
	members := slice.Filter(others, func(l *layer) bool { return l == f.first || l.parent == f.first })
	typical, saved := typicalBase(f.first.objects, members)
	if slice.Sum(members, saved.of) >= 2*fewLines {
		for _, l := range members {
			if l == f.first || saved.of(l) > headerLines {
				l.parent = typical
			}
		}
		top, bases = typical, []*layer{typical}
		typical.name = f.baseName(typical, others)
	}
	if len(f.heads) == 0 {
		return bases
	}
	members = append([]*layer{top}, f.heads...)
	common := slice.Map(match(f.common, top.objects).kept, func(p pair) *object { return p.to })
	lowest, _ := typicalBase(common, members)
	lowest.name = f.baseName(lowest, others)
	if top != f.first && lowest.name == top.name {
		lowest.name += "-core"
	}
	for _, l := range members {
		l.parent = lowest
	}
	return append([]*layer{lowest}, bases...)
}

// savings are the lines by which a new base shortens the patches of each layer.
type savings map[*layer]int

func (s savings) of(l *layer) int { return s[l] }

// typicalBase returns a base with the typical version of each object that at least half of the members have.
func typicalBase(objects []*object, members []*layer) (*layer, savings) {
	versions := map[*object][]version{}
	for _, l := range members {
		for _, p := range match(objects, l.objects).kept {
			versions[p.from] = append(versions[p.from], version{l, p.to})
		}
	}
	base, saved := &layer{}, savings{}
	for _, own := range objects {
		if 2*len(versions[own]) < len(members) {
			for _, l := range members {
				saved[l] += deletionLines
			}
			for _, v := range versions[own] {
				saved[v.layer] -= 2 * deletionLines // it never deleted the object, and must now add it
			}
			continue
		}
		typical := typicalVersion(own, versions[own])
		base.objects = append(base.objects, typical)
		for _, v := range versions[own] {
			saved[v.layer] += v.linesSaved(own, typical)
		}
	}
	return base, saved
}

// version is what an object of the first flavor is in one layer.
type version struct {
	layer  *layer
	object *object
}

// linesSaved is how much shorter the layer's patch is if it starts from another version than from the first flavor's.
func (v version) linesSaved(own, other *object) int {
	if own == other {
		return 0
	}
	return patchLines(pair{own, v.object}.edits()) - patchLines(pair{other, v.object}.edits())
}

// typicalVersion returns the version of an object that leaves the shortest patches: the commonest
// one, or the first flavor's with each field as most others have it, or else the first flavor's own.
func typicalVersion(own *object, versions []version) *object {
	const fewCopies = 2
	var candidates []*object
	copies := commonestFirst(slice.Map(versions, func(v version) *object { return v.object }))[0]
	if len(copies) > fewCopies && copies[0].identity() == own.identity() {
		candidates = append(candidates, copies[0])
	}
	if usual := usualFields(own, versions); len(usual) > 0 {
		candidates = append(candidates, own.with(usual...))
	}
	best, mostSaved := own, 0
	for _, candidate := range candidates {
		saved := slice.Sum(versions, func(v version) int { return v.linesSaved(own, candidate) })
		if saved > mostSaved {
			best, mostSaved = candidate, saved
		}
	}
	return best
}

// field is what an object has at a path. Its value is nil if it has nothing there.
type field struct {
	at    manifest.Path
	value *yaml.Node
}

// usualFields are those in which most versions of an object agree with each other, and not with it.
func usualFields(own *object, versions []version) []field {
	differing := slice.FlatMap(versions, func(v version) []field {
		byField := slice.GroupBy(pair{own, v.object}.edits(), func(e patch.Edit) string { return e.At.Pointer() })
		return slice.Map(byField, func(edits []patch.Edit) field { return field{edits[0].At, edits[0].At.In(v.object.Node)} })
	})
	keyOf := func(f field) string {
		if f.value == nil {
			return f.at.Pointer()
		}
		return f.at.Pointer() + " " + patch.Digest(f.value)
	}
	var usual []field
	for _, alike := range slice.GroupBy(differing, keyOf) {
		if 2*len(alike) > len(versions) {
			usual = append(usual, alike[0])
		}
	}
	return usual
}

// with changes fields in an object's text. It returns the object itself if the text cannot be edited.
func (o *object) with(fields ...field) *object {
	file, err := edit.Parse(o.File, o.Text)
	if err != nil {
		return o
	}
	for _, f := range fields {
		holder, key := f.at[:len(f.at)-1].In(file.Documents[0]), f.at[len(f.at)-1]
		switch {
		case !manifest.IsMap(holder): // a new map is what a flavor adds
		case f.value == nil:
			manifest.Delete(holder, key)
		default:
			manifest.Set(holder, key, overwrite(manifest.Get(holder, key), f.value))
		}
	}
	text, err := file.Bytes()
	if err != nil {
		return o
	}
	stream, err := patch.Read(o.File, text)
	if err != nil {
		return o
	}
	return newObject(stream.Objects[0])
}

// overwrite gives a node another value. It keeps the parts that stay, and so their comments.
func overwrite(old, value *yaml.Node) *yaml.Node {
	switch {
	case patch.Same(old, value):
		return old
	case old == nil || old.Kind != value.Kind || len(old.Content) != len(value.Content):
		return edit.Detached(value)
	case old.Kind == yaml.ScalarNode:
		old.Value, old.Tag, old.Style = value.Value, value.Tag, value.Style
	}
	for i, part := range value.Content {
		old.Content[i] = overwrite(old.Content[i], part)
	}
	return old
}

// baseName names a base for the plainest flavor on it, or else for the part of a cluster that it holds.
// A base that another control plane stands on is not named for a flavor whose name that one lacks.
func (f *family) baseName(base *layer, others []*layer) string {
	has := func(is func(capi.Kind) bool) bool {
		return slices.ContainsFunc(base.objects, func(o *object) bool { return is(o.kind()) })
	}
	isWorkers := func(k capi.Kind) bool { return k == capi.MachineDeployment || k == capi.MachinePool }
	name := "cluster"
	switch {
	case !has(capi.Kind.IsControlPlane) && has(capi.Kind.IsInfrastructure):
		name = "infrastructure"
	case has(capi.Kind.IsControlPlane) && !has(isWorkers):
		name = "control-plane"
	}
	isMisleading := name == "infrastructure" && len(having(f.heads, f.first.words...)) < len(f.heads)
	isTaken := slices.ContainsFunc(others, func(l *layer) bool { return strings.EqualFold(l.name, name) })
	if isTaken || f.first.name != baseFlavor && !isMisleading {
		return f.first.name
	}
	return name
}
