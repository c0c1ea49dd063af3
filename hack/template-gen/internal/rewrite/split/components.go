package split

import (
	"fmt"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// A component is the changes that several layers make alike.
type component struct {
	name    string
	users   []*layer
	changes []*delta // as the first user has them
}

func (c *component) dir() string { return componentsDir + "/" + c.name }

func (c *component) addsObjects() bool { return len(objectsThat(adds, c.changes)) > 0 }

// The least that repays a reader for opening one more directory.
const (
	leastChangedLines = 4
	leastCommonLines  = 15 // of two families, which may have a short object in common by chance
	leastSparedUsers  = 4  // that would each repeat a whole patch, however little it says
)

// changeIndex finds a layer's change by its key.
type changeIndex map[*layer]map[string]*delta

// findComponents groups the changes by the set of layers that make them. It goes from the largest
// set to the smallest, so a change that was too small for a Component of its own can join a later one.
// That is also an order in which the Components work: a change has no more users than one that it needs.
func findComponents(layers []*layer) []*component {
	layers = slice.Filter(layers, func(l *layer) bool { return l.care == freely })
	index := changeIndex{}
	for _, l := range layers {
		index[l] = map[string]*delta{}
		for _, c := range l.changes {
			index[l][c.key] = c
		}
	}
	sets := userSets(layers)
	components := index.components(sets, (*component).saysEnough)
	return append(components, index.components(sets, (*component).sparesManyPatches)...)
}

// userSets returns each set of several layers that are the only ones to make some change, the largest first.
func userSets(layers []*layer) [][]*layer {
	users := map[string][]*layer{}
	var keys []string
	for _, l := range layers {
		for _, c := range l.changes {
			if users[c.key] == nil {
				keys = append(keys, c.key)
			}
			users[c.key] = append(users[c.key], l)
		}
	}
	shared := slice.Filter(keys, func(key string) bool { return len(users[key]) > 1 })
	dirsOfUsers := func(key string) string { return fmt.Sprintf("%q", slice.Map(users[key], (*layer).dir)) }
	sets := slice.Map(slice.GroupBy(shared, dirsOfUsers), func(keys []string) []*layer { return users[keys[0]] })
	slices.SortStableFunc(sets, func(a, b []*layer) int { return len(b) - len(a) })
	return sets
}

// components makes a Component for each set of users, and keeps those that are worth having.
func (index changeIndex) components(sets [][]*layer, isWorthHaving func(*component) bool) []*component {
	var components []*component
	for _, users := range sets {
		c := &component{users: users}
		taken := c.take(index)
		if len(taken) == 0 || !isWorthHaving(c) {
			for _, change := range taken {
				change.in = nil
			}
			continue
		}
		components = append(components, c)
		for _, l := range users {
			l.components = append(l.components, c)
		}
	}
	return components
}

// take moves every change that all the users still make on their own into the component.
func (c *component) take(index changeIndex) (taken []*delta) {
	isReady := func(own *delta) bool {
		return own != nil && !own.isInComponent() && slice.All(own.needs, (*delta).isInComponent)
	}
	for _, first := range c.users[0].changes {
		copies := slice.Map(c.users, func(l *layer) *delta { return index[l][first.key] })
		if !slice.All(copies, isReady) {
			continue
		}
		for _, own := range copies {
			own.in = c
		}
		c.changes = append(c.changes, first)
		taken = append(taken, copies...)
	}
	return taken
}

// saysEnough reports whether a component repays a reader for opening one more directory.
func (c *component) saysEnough() bool {
	lines := changedLines(c.changes)
	startsFamily := func(l *layer) bool { return l.parent == nil && len(l.objects) > len(c.changes) }
	joinsTwoFamilies := len(c.users) == 2 && slices.ContainsFunc(c.users, startsFamily)
	if joinsTwoFamilies {
		return lines >= leastCommonLines
	}
	// A block of text often needs a file, and each user's would be the same.
	writesText := func(change *delta) bool { return change.edit.EndsInText() }
	return c.addsObjects() || lines >= leastChangedLines || slices.ContainsFunc(c.changes, writesText)
}

// sparesManyPatches reports whether many users need no patch of their own for the objects that a component changes.
func (c *component) sparesManyPatches() bool {
	patched := slice.Set(slice.Map(c.changes, func(change *delta) string { return change.subject.key }))
	needsOwnPatch := func(change *delta) bool { return !change.isInComponent() && patched[change.subject.key] }
	isSpared := func(l *layer) bool { return !slices.ContainsFunc(l.changes, needsOwnPatch) }
	return slice.Count(c.users, isSpared) >= leastSparedUsers
}

// ownChanges are those that no component makes. An object that the layer alone adds is added as the layer wants it.
func (l *layer) ownChanges() []*delta {
	var own []*delta
	isFinal := map[*subject]bool{}
	for _, c := range l.changes {
		if c.isInComponent() || isFinal[c.subject] {
			continue
		}
		if c.action == adds {
			isFinal[c.subject] = true
			c = &delta{action: adds, subject: &subject{pair: pair{c.subject.to, c.subject.to}}}
		}
		own = append(own, c)
	}
	return own
}
