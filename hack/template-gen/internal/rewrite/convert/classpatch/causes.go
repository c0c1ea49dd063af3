package classpatch

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file finds the causes for which no operation fits all states, and that a rearrangement removes.

// statesIn returns the states of a step in one role.
func (c *Converter) statesIn(u templateUse, s step) []templateState {
	return slice.Filter(c.states[s.key], func(state templateState) bool { return state.role == u.role })
}

func (c *Converter) isStuck(u templateUse, s step) bool {
	_, problem := c.convertOperation(u.kind, s.operation, c.statesIn(u, s), fieldrules.Ignore)
	return problem != nil
}

// skipOverridden is for an argument that several patches set. In a map the last one won, but a list
// would get it twice. So the earlier ones are to run only when the later ones do not.
func (c *Converter) skipOverridden(class *builtClass) rearrangements {
	return guardsFor(class, "default", func(u templateUse, s step, later []step) condition {
		if u.kind.Follow(s.path()).Item == "" || s.verb() != "add" {
			return condition{}
		}
		var overriding []condition
		isNeeded := false
		for _, other := range later {
			isSame := slices.Equal(other.path(), s.path())
			if isSame && other.verb() != "add" {
				return condition{} // it relies on the argument
			}
			if isSame && and(s.condition, other.condition).canHold() {
				overriding = append(overriding, other.condition)
				isNeeded = isNeeded || c.isStuck(u, other)
			}
		}
		if !isNeeded {
			return condition{}
		}
		return not(or(overriding...))
	})
}

// overrideFirst is for an argument that the template has. A class can change it only by replacing
// the list, so that must happen before optional patches append to the list.
func (c *Converter) overrideFirst(class *builtClass) rearrangements {
	found, mustStay := rearrangements{}, map[operationKey]bool{}
	for _, u := range class.uses {
		for i, s := range u.steps {
			isInTheWay := func(earlier step) bool {
				replacesList := u.overrides(earlier) && slices.Equal(earlier.newPath, s.newPath)
				return (replacesList || earlier.overlaps(s.operation)) && and(s.condition, earlier.condition).canHold()
			}
			if s.followsExternal || slices.ContainsFunc(u.steps[:i], isInTheWay) {
				mustStay[s.key] = true
			} else if u.overrides(s) && s.verb() != "remove" && c.isStuckAfterOthers(u, s) {
				found[s.key] = rearrangement{goesFirst: true}
			}
		}
	}
	maps.DeleteFunc(found, func(key operationKey, _ rearrangement) bool { return mustStay[key] })
	return found
}

// overrides reports whether a step concerns an argument that the template has.
func (u templateUse) overrides(s step) bool {
	hasIt := func(template *yaml.Node) bool { return s.path().In(template) != nil }
	return u.kind.Follow(s.path()).Item != "" && slices.ContainsFunc(u.templates, hasIt)
}

// isStuckAfterOthers reports whether a step is stuck, and would not be on the bare template.
func (c *Converter) isStuckAfterOthers(u templateUse, s step) bool {
	bare := slice.Map(u.templates, func(template *yaml.Node) templateState {
		return templateState{template: template, stored: template}
	})
	_, problem := c.convertOperation(u.kind, s.operation, bare, fieldrules.Ignore)
	return problem == nil && c.isStuck(u, s)
}

// skipUnusedRooms is for an empty list or map that only optional patches add to. The new
// version refuses it if it stays empty, so it is to be created only when one of them runs.
func (c *Converter) skipUnusedRooms(class *builtClass) rearrangements {
	return guardsFor(class, "if-needed", func(u templateUse, s step, later []step) condition {
		changesNothing := func(state templateState) bool {
			patched := ops.Apply(state.stored, s.op)
			return patched != nil && c.meanTheSame(state.template, patched)
		}
		if !s.mayStayEmpty || !slice.All(c.statesIn(u, s), changesNothing) {
			return condition{}
		}
		return whenFilled(s.path(), later)
	})
}

// guardsFor asks for each step of a class when it needs to run, and groups the answers of an operation by role.
func guardsFor(class *builtClass, suffix string, when func(templateUse, step, []step) condition) rearrangements {
	guards, isFixed := map[operationKey][]guard{}, map[operationKey]bool{}
	for _, u := range class.uses {
		for i, s := range u.steps {
			later := u.steps[i+1:]
			needed := when(u, s, later)
			g := guard{expression: needed.text, isNever: !and(s.condition, needed).canHold(), suffix: suffix}
			if g.isNever || s.condition.implies(needed) {
				g.expression = ""
			}
			mustStay := slices.ContainsFunc(later, func(other step) bool {
				return other.key == s.key || !g.isNever && other.patch == s.patch && other.overlaps(s.operation)
			})
			isFixed[s.key] = isFixed[s.key] || mustStay
			guards[s.key] = withRole(guards[s.key], g, u.role)
		}
	}
	found := rearrangements{}
	for key, own := range guards {
		isPlain := len(own) == 1 && own[0].expression == "" && !own[0].isNever
		if isPlain || isFixed[key] {
			continue
		}
		if len(own) == 1 {
			own[0].roles = nil
		}
		found[key] = rearrangement{guards: own}
	}
	return found
}

// withRole adds a role to the guard that is like g, or to g as a new one.
func withRole(guards []guard, g guard, r role) []guard {
	for i, known := range guards {
		if known.expression == g.expression && known.isNever == g.isNever {
			guards[i].roles = append(guards[i].roles, r)
			return guards
		}
	}
	g.roles = []role{r}
	return append(guards, g)
}

// makeRooms is for a list or map that is missing or not, depending on the optional patches before an operation.
func (c *Converter) makeRooms(class *builtClass) rearrangements {
	rooms, roleCounts := map[operationKey][]room{}, map[operationKey]int{}
	for _, u := range class.uses {
		for i, s := range u.steps {
			roleCounts[s.key]++
			r, isNeeded := c.roomFor(u, s, u.steps[:i])
			if !isNeeded {
				continue
			}
			if same := slices.IndexFunc(rooms[s.key], r.isLike); same >= 0 {
				rooms[s.key][same].roles = append(rooms[s.key][same].roles, u.role)
			} else {
				rooms[s.key] = append(rooms[s.key], r)
			}
		}
	}
	found := rearrangements{}
	for key, own := range rooms {
		own[0].isForAll = len(own[0].roles) == roleCounts[key]
		found[key] = rearrangement{rooms: own}
	}
	return found
}

func (c *Converter) roomFor(u templateUse, s step, earlier []step) (r room, isNeeded bool) {
	path := c.contestedParent(u, s)
	createsIt := func(other step) bool { return other.makesRoom && slices.Equal(other.path(), path) }
	if path == nil || slices.ContainsFunc(earlier, createsIt) || !c.isStuck(u, s) {
		return r, false
	}
	r = room{pointer: path.Pointer(), isList: isListEnd(s.path()[len(path)]), roles: []role{u.role}}
	filled := whenFilled(path, u.steps)
	if !not(filled).canHold() {
		return r, true
	}
	r.expression = filled.text
	return r, r.expression != ""
}

// contestedParent returns the deepest parent of a step's field that only some of its states have
// in the new version, if the template itself has nothing there.
func (c *Converter) contestedParent(u templateUse, s step) manifest.Path {
	states := c.statesIn(u, s)
	if len(states) < 2 {
		return nil
	}
	converted := slice.Map(states, func(state templateState) *yaml.Node { return c.Converted(state.template) })
	for n := len(s.path()) - 1; n > 0; n-- {
		path := s.path()[:n:n]
		moved := u.kind.Follow(path).Path
		has := func(template *yaml.Node) bool { return moved.In(template) != nil }
		if !slices.ContainsFunc(converted, has) || slice.All(converted, has) {
			continue
		}
		if slice.All(u.templates, func(template *yaml.Node) bool { return isBlank(path.In(template)) }) {
			return path
		}
		break
	}
	return nil
}
