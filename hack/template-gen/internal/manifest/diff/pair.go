package diff

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// pair finds the object of from that each object of to continues.
func pair(from, to []manifest.Object, options Options) manifest.Pairing {
	p := pairing{manifest.NewPairing(len(from), len(to)), from, to}
	p.joinOnly(exactly)
	manifest.PairBy(p.Pairing, from, to, func(object manifest.Object) (content, bool) {
		return content{object.ID, manifest.FingerprintOf(object.Node)}, true
	})
	old := indexesBy(from, exactly)
	for id, indexes := range indexesBy(to, exactly) {
		oldLeft := slice.Without(old[id], func(i int) bool { return p.Taken[i] })
		nowLeft := slice.Filter(indexes, func(i int) bool { return p.Origin[i] < 0 })
		p.joinSimilar(oldLeft, nowLeft)
	}
	if options.FollowsRenames {
		p.joinOnly(inAnyNamespace)
		p.joinOnly(kindOnly)
	}
	return p.Pairing
}

// These give the part of an identity by which objects pair.

func exactly(id manifest.ID) manifest.ID { return id }

func inAnyNamespace(id manifest.ID) manifest.ID {
	return manifest.ID{Group: id.Group, Kind: id.Kind, Name: id.Name}
}

func kindOnly(id manifest.ID) manifest.ID { return manifest.ID{Group: id.Group, Kind: id.Kind} }

// indexesBy groups objects by a part of their identity.
func indexesBy(objects []manifest.Object, part func(manifest.ID) manifest.ID) map[manifest.ID][]int {
	indexes := map[manifest.ID][]int{}
	for i, object := range objects {
		id := part(object.ID)
		indexes[id] = append(indexes[id], i)
	}
	return indexes
}

// joinOnly pairs two objects if no other, on either side, has that part of their identity.
func (p *pairing) joinOnly(part func(manifest.ID) manifest.ID) {
	old := indexesBy(p.from, part)
	for id, now := range indexesBy(p.to, part) {
		if len(old[id]) == 1 && len(now) == 1 {
			p.Join(old[id][0], now[0])
		}
	}
}

type pairing struct {
	manifest.Pairing
	from, to []manifest.Object
}

// content is the same for two objects that are equal.
type content struct {
	id          manifest.ID
	fingerprint manifest.Fingerprint
}

// joinSimilar pairs first the objects that differ in the fewest fields. Too many to compare pair in order.
func (p *pairing) joinSimilar(old, now []int) {
	const mostComparisons = 400
	if len(old)*len(now) > mostComparisons {
		for i := range min(len(old), len(now)) {
			p.Join(old[i], now[i])
		}
		return
	}
	type candidate struct{ old, now, distance int }
	var candidates []candidate
	for _, j := range now {
		for _, i := range old {
			var c comparison
			c.values(nil, p.from[i].Node, p.to[j].Node)
			candidates = append(candidates, candidate{i, j, len(c.fields)})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.distance - b.distance })
	for _, c := range candidates {
		if !p.Taken[c.old] && p.Origin[c.now] < 0 {
			p.Join(c.old, c.now)
		}
	}
}
