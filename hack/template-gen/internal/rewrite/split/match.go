package split

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// pair is an object of a parent, and what it becomes.
type pair struct{ from, to *object }

func (p pair) differs() bool { return p.from.digest != p.to.digest }

func (p pair) edits() []patch.Edit {
	if !p.differs() {
		return nil
	}
	return patch.Edits(patch.Pair{From: p.from.Object, To: p.to.Object})
}

// isSimilarCluster reports whether the object is a Cluster that changes little.
func (p pair) isSimilarCluster() bool { return p.to.kind() == capi.Cluster && p.to.isCloseTo(p.from) }

// matching says which objects of two layers are versions of each other.
type matching struct {
	kept           []pair
	added, deleted []*object
}

// match pairs objects by their names, and then those that were renamed.
func match(from, to []*object) matching {
	byNode := map[*yaml.Node]*object{}
	for _, o := range slices.Concat(from, to) {
		byNode[o.Node] = o
	}
	own := func(o patch.Object) *object { return byNode[o.Node] }
	pairing := patch.Match(written(from), written(to))
	m := matching{added: slice.Map(pairing.Added, own), deleted: slice.Map(pairing.Removed, own)}
	m.kept = slice.Map(pairing.Kept, func(p patch.Pair) pair { return pair{own(p.From), own(p.To)} })
	m.pairRenamed()
	return m
}

// pairRenamed pairs objects of one kind, if the new one has at least half of the old one's values.
// The templates of two sets of machines are often equal, so the nearest name goes first.
func (m *matching) pairRenamed() {
	type candidate struct {
		pair
		distance, shared int
	}
	var candidates []candidate
	for _, from := range m.deleted {
		for _, to := range m.added {
			if from.ID.Group != to.ID.Group || from.ID.Kind != to.ID.Kind {
				continue
			}
			const header = 2 // the API version and the kind say nothing of likeness
			shared := from.values.sharedWith(to.values)
			if shared > header && isHalfOrMore(shared, len(from.values)) {
				distance := finding.Distance(from.ID.Name, to.ID.Name)
				candidates = append(candidates, candidate{pair{from, to}, distance, shared})
			}
		}
	}
	nearestFirst := func(a, b candidate) int { return cmp.Or(a.distance-b.distance, b.shared-a.shared) }
	slices.SortStableFunc(candidates, nearestFirst)
	paired := map[*object]bool{}
	for _, c := range candidates {
		if !paired[c.from] && !paired[c.to] {
			paired[c.from], paired[c.to] = true, true
			m.kept = append(m.kept, c.pair)
		}
	}
	isLeft := func(o *object) bool { return !paired[o] }
	m.added, m.deleted = slice.Filter(m.added, isLeft), slice.Filter(m.deleted, isLeft)
}

// lines is about the length of an overlay that makes the changes, without those that delete objects.
func (m matching) lines() int {
	return linesOf(m.added) + slice.Sum(m.kept, func(p pair) int { return patchLines(p.edits()) })
}

func (m matching) overlayLines() int { return m.lines() + deletionLines*len(m.deleted) }

// isWorthwhile reports whether an overlay saves enough to repay a reader for opening its parent too.
func (m matching) isWorthwhile(parent, l *layer) bool {
	const leastPercent = 30 // of the parent's lines
	saved := linesOf(l.objects) - m.lines()
	return saved >= max(leastSaving, linesOf(parent.objects)*leastPercent/100)
}

// keepsCluster reports whether both layers have much the same Cluster, the infrastructure that it refers to,
// and half of each other's objects that are no addons. Long scripts and addons may then differ at will.
func (m matching) keepsCluster() bool {
	cluster := slice.Find(m.kept, func(p pair) bool { return p.to.kind() == capi.Cluster })
	if cluster.to == nil || !cluster.to.isCloseTo(cluster.from) {
		return false
	}
	infrastructure := manifest.Text(manifest.Get(cluster.to.Node, "spec", "infrastructureRef"), "kind")
	isInfrastructure := func(p pair) bool { return p.to.ID.Kind == infrastructure }
	isOwn := func(o *object) bool { return !o.isAddon() }
	kept := slice.Count(m.kept, func(p pair) bool { return isOwn(p.to) })
	others := max(slice.Count(m.added, isOwn), slice.Count(m.deleted, isOwn))
	return kept >= others && slices.ContainsFunc(m.kept, isInfrastructure)
}

func (m matching) keeps(o *object) bool { return !slices.Contains(m.deleted, o) }

func (m matching) onlyAdds() bool {
	return len(m.deleted) == 0 && !slices.ContainsFunc(m.kept, pair.differs)
}

// swapsKinds reports whether a layer has a new kind in the place of one of its parent's, such as another
// control plane, or pools for deployments. A provider's own kinds are too mixed for their group to say that.
func (m matching) swapsKinds() bool {
	isAlone := func(o *object) bool {
		return slice.All(m.kept, func(p pair) bool { return p.from.ID.Kind != o.ID.Kind })
	}
	for _, old := range slice.Filter(m.deleted, isAlone) {
		replaces := func(o *object) bool { return o.ID.Group == old.ID.Group && o.ID.Kind != old.ID.Kind && isAlone(o) }
		groupTellsRole := capi.IsFamily(old.ID.Group) && old.ID.Group != capi.InfrastructureGroup
		if groupTellsRole && slices.ContainsFunc(m.added, replaces) {
			return true
		}
	}
	return false
}

// changesVersion reports whether a layer has most of Cluster API's objects in another API version.
// Its patches would then spell out the conversion between the two, and break with each edit of the parent.
func (m matching) changesVersion() bool {
	own := slice.Filter(m.kept, func(p pair) bool { return capi.IsFamily(p.from.ID.Group) })
	converted := slice.Count(own, func(p pair) bool { return p.from.APIVersion != p.to.APIVersion })
	return isMajority(converted, len(own))
}

// deletesShare is the part of the parent that a layer deletes, by lines or by objects, whichever is more.
func (m matching) deletesShare(parent *layer) float64 { return share(m.deleted, parent.objects) }
