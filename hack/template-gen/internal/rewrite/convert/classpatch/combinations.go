package classpatch

import (
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
)

// This file chooses the combinations of optional patches in which an operation is tried.

// combination is the facts that are known to hold, or not to hold, for one Cluster.
type combination map[fact]bool

// ways returns the combinations that add to this one until a condition is decided as wanted.
func (known combination) ways(c condition, wanted bool) (ways []combination) {
	switch c.form {
	case oneFact:
		return known.assuming(c.fact, wanted)
	case negation:
		return known.ways(c.parts[0], !wanted)
	}
	deciding := c.form == anyOf // one part with this value decides the whole
	undecided := []combination{known}
	for _, part := range c.parts {
		var next []combination
		for _, each := range undecided {
			if wanted == deciding {
				ways = append(ways, each.ways(part, deciding)...)
			}
			next = append(next, each.ways(part, !deciding)...)
		}
		undecided = next
	}
	if wanted == deciding {
		return ways
	}
	return undecided
}

// assuming returns this combination with one more fact, or nothing if that contradicts it.
func (known combination) assuming(f fact, wanted bool) []combination {
	holds, isDecided := known[f]
	for other, otherHolds := range known {
		if otherHolds && other != f && other.subject == f.subject && other.equals != "" && f.equals != "" {
			holds, isDecided = false, true
		}
	}
	if !isDecided {
		known = maps.Clone(known)
		known[f] = wanted
	} else if holds != wanted {
		return nil
	}
	return []combination{known}
}

func (known combination) enables(c condition) bool { return len(known.ways(c, false)) == 0 }

// preferring decides a condition: as wanted if that can be, and else the other way.
func (known combination) preferring(c condition, wanted bool) combination {
	if ways := known.ways(c, wanted); len(ways) > 0 {
		return ways[0]
	}
	return known.ways(c, !wanted)[0]
}

// mostCombinations limits those of the patches that change the same field as an operation.
const mostCombinations = 256

// combinationsFor returns the combinations that matter to a step. The earlier steps that can change
// its own field are tried in every combination. The others can only give that field a parent or
// a neighbour, so they are tried with as many on as can be, and with as many off.
func combinationsFor(s step, earlier []step) (combinations []combination, complete bool) {
	partial := combination{}.ways(s.condition, true)
	complete = true
	for _, other := range earlier {
		if !other.canChange(s) {
			continue
		}
		var next []combination
		for _, each := range partial {
			next = slices.Concat(next, each.ways(other.condition, true), each.ways(other.condition, false))
		}
		if len(next) > mostCombinations {
			complete = false
			break
		}
		partial = next
	}
	nearestFirst := slices.SortedStableFunc(slices.Values(earlier), func(a, b step) int {
		return fieldrules.CommonLength(b.newPath, s.newPath) - fieldrules.CommonLength(a.newPath, s.newPath)
	})
	for _, each := range partial {
		most, fewest := each, each
		for _, other := range nearestFirst {
			most, fewest = most.preferring(other.condition, true), fewest.preferring(other.condition, false)
		}
		combinations = append(combinations, most, fewest)
	}
	return combinations, complete
}

// canChange reports whether a step can change the field of a later one, or take away its parents.
// Adding an item to a list does neither.
func (s step) canChange(later step) bool {
	return !s.isOnItem() && (s.removes() || s.overlaps(later.operation))
}
