package split

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// leastBaseSaving is the fewest lines that a base must save a family's overlays, since it is one more directory.
const leastBaseSaving = 2 * leastSaving

// makeBases gives a family bases that are no flavor, and returns them, parents first.
// Where the first flavor is the odd one out, one has what the others have, so that they need not undo it.
// Where members swap objects for others, one lacks those objects, so that no member has to delete them.
func (f *family) makeBases(others []*layer) (bases []*layer) {
	root := f.first
	if typical := f.makeTypicalBase(others); typical != nil {
		root, bases = typical, []*layer{typical}
	}
	if len(f.swappers) == 0 {
		return bases
	}
	return append([]*layer{f.makeCommonBase(root, others)}, bases...)
}

// makeTypicalBase puts the first flavor on a new base, with those of its overlays that gain from it.
// It returns nil if that would save too little.
func (f *family) makeTypicalBase(others []*layer) *layer {
	members := slice.Filter(others, func(l *layer) bool { return l == f.first || l.parent == f.first })
	base, saved := typicalBase(f.first.objects, members)
	if slice.Sum(members, saved.of) < leastBaseSaving {
		return nil
	}
	for _, l := range members {
		if l == f.first || saved.of(l) > headerLines {
			l.parent = base
		}
	}
	base.name = f.baseName(base, others)
	return base
}

// makeCommonBase puts the family's root and the swappers on a new base, which has only the objects that all keep.
func (f *family) makeCommonBase(root *layer, others []*layer) *layer {
	members := append([]*layer{root}, f.swappers...)
	common := slice.Map(match(f.common, root.objects).kept, func(p pair) *object { return p.to })
	base, _ := typicalBase(common, members)
	base.name = f.baseName(base, others)
	if root.isBase() && base.name == root.name {
		base.name += "-core"
	}
	for _, l := range members {
		l.parent = base
	}
	return base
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
		if !isHalfOrMore(len(versions[own]), len(members)) {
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
	const leastCopies = 3 // fewer may be the same by chance
	var candidates []*object
	copies := commonestFirst(slice.Map(versions, func(v version) *object { return v.object }))[0]
	if len(copies) >= leastCopies && copies[0].identity() == own.identity() {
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

// usualFields are those in which most versions of an object agree with each other, and not with it.
func usualFields(own *object, versions []version) []field {
	differing := slice.FlatMap(versions, func(v version) []field {
		byField := slice.GroupBy(pair{own, v.object}.edits(), func(e patch.Edit) string { return e.At.Pointer() })
		paths := slice.Map(byField, func(edits []patch.Edit) manifest.Path { return edits[0].At })
		return slice.Map(paths, func(at manifest.Path) field { return field{at, at.In(v.object.Node)} })
	})
	keyOf := func(f field) string {
		if f.value == nil {
			return f.at.Pointer()
		}
		return f.at.Pointer() + " " + patch.Digest(f.value)
	}
	var usual []field
	for _, alike := range slice.GroupBy(differing, keyOf) {
		if isMajority(len(alike), len(versions)) {
			usual = append(usual, alike[0])
		}
	}
	return usual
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
	namesAllSwappers := len(having(f.swappers, f.first.words...)) == len(f.swappers)
	isFlavorNameApt := f.first.name != baseFlavor && (name != "infrastructure" || namesAllSwappers)
	isTaken := slices.ContainsFunc(others, func(l *layer) bool { return strings.EqualFold(l.name, name) })
	if isTaken || isFlavorNameApt {
		return f.first.name
	}
	return name
}
