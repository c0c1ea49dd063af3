package split

import (
	"slices"
	"strings"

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
	if len(f.heads) == 0 && total < 3*fewLines {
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

// typicalVersion returns the commonest version of an object if that shortens the patches, and else the first flavor's own.
func typicalVersion(own *object, versions []version) *object {
	const fewCopies = 2
	copies := commonestFirst(slice.Map(versions, func(v version) *object { return v.object }))[0]
	if len(copies) <= fewCopies || copies[0].identity() != own.identity() {
		return own
	}
	saved := 0
	for _, v := range versions {
		saved += v.linesSaved(own, copies[0])
	}
	if saved <= fewLines {
		return own
	}
	return copies[0]
}

func (f *family) baseName(flavors []*layer) string {
	const plainName = "common"
	if f.first.name == baseFlavor && all(flavors, func(l *layer) bool { return !strings.EqualFold(l.name, plainName) }) {
		return plainName
	}
	return f.first.name
}
