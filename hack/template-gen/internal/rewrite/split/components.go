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

// findComponents groups the changes by the set of layers that make them. It goes from the largest
// set to the smallest, so a change that was too small for a Component of its own can join a later one.
// That is also an order in which the Components work: a change has no more users than one that it needs.
func findComponents(layers []*layer) []*component {
	layers = slice.Filter(layers, func(l *layer) bool { return l.care == freely })
	byKey := map[*layer]map[string]*delta{}
	users := map[string][]*layer{}
	var keys []string
	for _, l := range layers {
		byKey[l] = map[string]*delta{}
		for _, c := range l.changes {
			if users[c.key] == nil {
				keys = append(keys, c.key)
			}
			byKey[l][c.key], users[c.key] = c, append(users[c.key], l)
		}
	}
	keys = slice.Filter(keys, func(key string) bool { return len(users[key]) > 1 })
	sets := slice.GroupBy(keys, func(key string) string { return fmt.Sprintf("%q", slice.Map(users[key], (*layer).dir)) })
	slices.SortStableFunc(sets, func(a, b []string) int { return len(users[b[0]]) - len(users[a[0]]) })

	var components []*component
	for _, isWorthHaving := range []func(*component) bool{(*component).saysEnough, (*component).sparesManyPatches} {
		for _, set := range sets {
			c := &component{users: users[set[0]]}
			taken := c.take(byKey)
			if len(taken) == 0 || !isWorthHaving(c) {
				for _, change := range taken {
					change.in = nil
				}
				continue
			}
			components = append(components, c)
			for _, l := range c.users {
				l.components = append(l.components, c)
			}
		}
	}
	return components
}

// take moves every change that all the users still make on their own into the component.
func (c *component) take(byKey map[*layer]map[string]*delta) (taken []*delta) {
	isReady := func(own *delta) bool {
		return own != nil && own.in == nil && slice.All(own.needs, func(need *delta) bool { return need.in != nil })
	}
	for _, first := range c.users[0].changes {
		copies := slice.Map(c.users, func(l *layer) *delta { return byKey[l][first.key] })
		if !slice.All(copies, isReady) {
			continue
		}
		for _, own := range copies {
			own.in = c
		}
		c.changes, taken = append(c.changes, first), append(taken, copies...)
	}
	return taken
}

// saysEnough reports whether a component repays a reader for opening one more directory.
func (c *component) saysEnough() bool {
	const trifle, smallObject = 3, 15
	lines := changedLines(c.changes)
	isRoot := func(l *layer) bool { return l.parent == nil && len(l.objects) > len(c.changes) }
	if len(c.users) == 2 && slices.ContainsFunc(c.users, isRoot) {
		return lines >= smallObject // two families may have a short object in common by chance
	}
	// A block of text often needs a file, and each user's would be the same.
	writesText := func(change *delta) bool { return change.edit.EndsInText() }
	return c.addsObjects() || lines > trifle || slices.ContainsFunc(c.changes, writesText)
}

// sparesManyPatches reports whether many users would each repeat a whole patch, however little that says.
func (c *component) sparesManyPatches() bool {
	const many = 4
	patched := slice.Set(slice.Map(c.changes, func(change *delta) string { return change.subject.key }))
	isSpared := func(l *layer) bool {
		return slice.All(l.changes, func(change *delta) bool { return change.in != nil || !patched[change.subject.key] })
	}
	return slice.Count(c.users, isSpared) >= many
}

// ownChanges are those that no component makes. An object that the layer alone adds is added as the layer wants it.
func (l *layer) ownChanges() []*delta {
	var own []*delta
	isFinal := map[*subject]bool{}
	for _, c := range l.changes {
		if c.in != nil || isFinal[c.subject] {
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
