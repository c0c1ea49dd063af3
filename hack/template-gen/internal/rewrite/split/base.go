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

// makeBase puts a base that is no flavor below a family, and returns nil if the first flavor serves as well.
// The base lacks the objects that a member swaps for others, so that none has to delete them. Where
// the first flavor is the odd one out, the base has the others' version, so that they need not undo it.
func (f *family) makeBase(flavors []*layer) *layer {
	children := slice.Filter(flavors, func(l *layer) bool { return l.parent == f.first })
	versions := map[*object][]version{}
	for _, l := range slices.Concat([]*layer{f.first}, f.heads, children) {
		for _, p := range match(f.common, l.objects).kept {
			versions[p.from] = append(versions[p.from], version{l, p.to})
		}
	}
	base := &layer{name: f.baseName(flavors)}
	saved, total := map[*layer]int{}, 0
	for _, own := range f.common {
		typical := typicalVersion(own, versions[own])
		base.objects = append(base.objects, typical)
		for _, v := range versions[own] {
			lines := v.linesSaved(own, typical)
			saved[v.layer], total = saved[v.layer]+lines, total+lines
		}
	}
	if len(f.heads) == 0 && total < 2*fewLines {
		return nil
	}
	movers := slice.Filter(children, func(l *layer) bool { return saved[l] > headerLines })
	for _, l := range slices.Concat([]*layer{f.first}, f.heads, movers) {
		l.parent = base
	}
	return base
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
		saved := 0
		for _, v := range versions {
			saved += v.linesSaved(own, candidate)
		}
		if saved > mostSaved {
			best, mostSaved = candidate, saved
		}
	}
	return best
}

// rareFields are the fields of an object that most of its versions lack.
func rareFields(own *object, versions []version) []manifest.Path {
	var removals []patch.Edit
	for _, v := range versions {
		removals = append(removals, slice.Filter(pair{own, v.object}.edits(), func(e patch.Edit) bool { return e.Removed != nil })...)
	}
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
func (f *family) baseName(flavors []*layer) string {
	has := func(is func(capi.Kind) bool) bool {
		return slices.ContainsFunc(f.common, func(o *object) bool { return is(o.kind()) })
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
