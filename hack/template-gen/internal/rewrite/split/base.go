package split

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// makeBases puts bases that are no flavor below a family, and returns them, the lowest first.
// Where the first flavor is the odd one out, one has what the others have, so that they need not undo it.
// Where members swap objects for others, one lacks those objects, so that no member has to delete them.
func (f *family) makeBases(flavors []*layer) (bases []*layer) {
	top := f.first
	members := slice.Filter(flavors, func(l *layer) bool { return l == f.first || l.parent == f.first })
	typical, saved := typicalBase(f.first.objects, members)
	if slice.Sum(members, saved.of) >= 2*fewLines {
		for _, l := range members {
			if l == f.first || saved.of(l) > headerLines {
				l.parent = typical
			}
		}
		top, bases = typical, []*layer{typical}
		typical.name = f.baseName(typical, flavors)
	}
	if len(f.heads) == 0 {
		return bases
	}
	members = append([]*layer{top}, f.heads...)
	common := slice.Map(match(f.common, top.objects).kept, func(p pair) *object { return p.to })
	lowest, _ := typicalBase(common, members)
	lowest.name = f.baseName(lowest, flavors)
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
// one, or the first flavor's without the fields that most others lack, or else the first flavor's own.
func typicalVersion(own *object, versions []version) *object {
	const fewCopies = 2
	var candidates []*object
	copies := commonestFirst(slice.Map(versions, func(v version) *object { return v.object }))[0]
	if len(copies) > fewCopies && copies[0].identity() == own.identity() {
		candidates = append(candidates, copies[0])
	}
	if rare := rareFields(own, versions); len(rare) > 0 {
		candidates = append(candidates, own.without(rare))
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

// rareFields are the fields of an object that most of its versions lack.
func rareFields(own *object, versions []version) []manifest.Path {
	edits := slice.FlatMap(versions, func(v version) []patch.Edit { return pair{own, v.object}.edits() })
	removals := slice.Filter(edits, func(e patch.Edit) bool { return e.Removed != nil })
	var rare []manifest.Path
	for _, alike := range slice.GroupBy(removals, func(e patch.Edit) string { return e.At.Pointer() }) {
		if 2*len(alike) > len(versions) && !alike[0].ChangesIdentity() {
			rare = append(rare, alike[0].At)
		}
	}
	return rare
}

// without takes fields out of an object's text. It returns the object itself if the text cannot be edited.
func (o *object) without(fields []manifest.Path) *object {
	file, err := edit.Parse(o.File, o.Text)
	if err != nil {
		return o
	}
	for _, at := range fields {
		if holder := at[:len(at)-1].In(file.Documents[0]); holder != nil {
			manifest.Delete(holder, at[len(at)-1])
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

// baseName names a base for the plainest flavor on it, or else for the part of a cluster that it holds.
func (f *family) baseName(base *layer, flavors []*layer) string {
	has := func(is func(capi.Kind) bool) bool {
		return slices.ContainsFunc(base.objects, func(o *object) bool { return is(o.kind()) })
	}
	isWorkers := func(k capi.Kind) bool { return k == capi.MachineDeployment || k == capi.MachinePool }
	var name string
	switch {
	case f.first.name != baseFlavor:
		return f.first.name
	case !has(capi.Kind.IsControlPlane) && has(capi.Kind.IsInfrastructure):
		name = "infrastructure"
	case has(capi.Kind.IsControlPlane) && !has(isWorkers):
		name = "control-plane"
	default:
		name = "cluster"
	}
	if slices.ContainsFunc(flavors, func(l *layer) bool { return strings.EqualFold(l.name, name) }) {
		return baseFlavor // that flavor may get a base too
	}
	return name
}
