package diff

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// pair returns for each object of to the index of its partner in from, or -1.
func pair(from, to []manifest.Object) []int {
	p := pairing{from: from, to: to, partner: slices.Repeat([]int{-1}, len(to)), taken: make([]bool, len(from))}
	old, now := indexesByID(from), indexesByID(to)
	for id, indexes := range now {
		if len(old[id]) == 1 && len(indexes) == 1 {
			p.join(old[id][0], indexes[0])
		} else {
			p.joinSimilar(p.joinEqual(old[id], indexes))
		}
	}
	return p.partner
}

func indexesByID(objects []manifest.Object) map[manifest.ID][]int {
	indexes := map[manifest.ID][]int{}
	for i, object := range objects {
		indexes[object.ID] = append(indexes[object.ID], i)
	}
	return indexes
}

type pairing struct {
	from, to []manifest.Object
	partner  []int
	taken    []bool
}

func (p *pairing) join(old, now int) { p.partner[now], p.taken[old] = old, true }

// joinEqual pairs the objects that are equal, and returns the others.
func (p *pairing) joinEqual(old, now []int) (oldLeft, nowLeft []int) {
	free := map[manifest.Fingerprint][]int{}
	for _, i := range old {
		key := manifest.FingerprintOf(p.from[i].Node)
		free[key] = append(free[key], i)
	}
	for _, i := range now {
		if key := manifest.FingerprintOf(p.to[i].Node); len(free[key]) > 0 {
			p.join(free[key][0], i)
			free[key] = free[key][1:]
		} else {
			nowLeft = append(nowLeft, i)
		}
	}
	return slices.DeleteFunc(old, func(i int) bool { return p.taken[i] }), nowLeft
}

// joinSimilar pairs first the objects that differ in the fewest fields. Too many to compare pair in order.
func (p *pairing) joinSimilar(old, now []int) {
	const mostComparisons = 400
	if len(old)*len(now) > mostComparisons {
		for i := range min(len(old), len(now)) {
			p.join(old[i], now[i])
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
		if !p.taken[c.old] && p.partner[c.now] < 0 {
			p.join(c.old, c.now)
		}
	}
}
