package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// patch is one JSON patch, or one document of a merge patch.
type patch struct {
	file  *edit.File
	index int // among the file's documents
	uses  []*use

	started, done bool
	becameJSON    bool
}

// use is one patch meeting one object. An object's first use has no patch: it is the
// object as it was read.
type use struct {
	patch    *patch
	entry    *entry
	host     *kustomization // whose objects the patch works on; not the entry's own if that is a component
	before   *yaml.Node     // the object in the old version
	previous *use
	serial   int  // the same in every attempt
	hasTwin  bool // another object has the same kind and name

	result *yaml.Node   // the object in the new version, once the patch is converted
	first  []*yaml.Node // operations to run before the converted patch
	last   []*yaml.Node // operations for what the converted patch cannot do

	// A component cannot run different operations for different overlays. Its last then
	// run in the host, after all components, and later components must leave those paths alone.
	inHost  bool
	pending []manifest.Path
}

// after is the object that a patch gave in the old version.
func after(u *use, written *yaml.Node) *yaml.Node {
	if edit.IsList(written) {
		return ops.Apply(u.before, written.Content...)
	}
	return ops.Merge(u.before, written)
}

// convertPatch edits a patch so that it is right for every object that it meets.
func (s *sources) convertPatch(p *patch) {
	if p.started {
		return
	}
	p.started = true
	defer func() { p.done = true }()
	written := p.file.Documents[p.index]
	if !slices.ContainsFunc(p.uses, func(u *use) bool { return s.changes(u.before) || s.changes(after(u, written)) }) {
		return
	}
	tasks := make([]task, len(p.uses))
	for i, u := range p.uses {
		tasks[i] = task{from: s.input(u), to: s.converted(after(u, written), reportIn(p.file, s.list))}
		if earlier := u.previous; earlier != nil && earlier.host == u.host && u.entry.owner != u.host {
			u.pending = s.pendingAfter(earlier)
		}
		tasks[i].untouchable = u.pending
	}
	if edit.IsList(written) {
		s.convertJSONPatch(p, written, tasks)
	} else {
		s.convertMergePatch(p, written, tasks)
	}
	for _, u := range p.uses {
		for _, other := range p.uses {
			conflicts := other.address() == u.address() && !sameOperations(other.last, u.last) || touches(other.last, other.pending)
			if other.entry == u.entry && u.entry.owner != u.host && conflicts {
				for _, each := range p.uses {
					each.inHost = each.inHost || each.entry == u.entry
				}
			}
		}
	}
}

// pendingAfter lists the paths that wait for the host once a use has been converted.
func (s *sources) pendingAfter(u *use) []manifest.Path {
	if !u.patch.done {
		return s.orders.assumePending(u)
	}
	return u.pendingAfter()
}

func (u *use) pendingAfter() []manifest.Path {
	pending := slices.Clone(u.pending)
	for _, op := range u.last {
		if u.inHost {
			pending = append(pending, extent(op))
		}
	}
	return pending
}

// convertJSONPatch converts one operation at a time. An operation that cannot be the
// same for all objects leaves the patch, and is done for each object on its own.
func (s *sources) convertJSONPatch(p *patch, written *yaml.Node, whole []task) {
	if slices.ContainsFunc(whole, func(t task) bool { return t.to == nil }) {
		return // only kustomize can apply it, and the proof will tell if it is still right
	}
	result := func(i int, operations []*yaml.Node) *yaml.Node {
		return ops.Apply(whole[i].from, slices.Concat(p.uses[i].first, operations)...)
	}
	converted := s.convertOperations(p, written.Content, whole, func(outcomes []outcome) bool { return canPrepare(p.uses, outcomes) })
	for i := range whole {
		if result(i, converted) == nil { // what was needed in the middle of the patch cannot run before it
			converted = s.convertOperations(p, written.Content, whole, func([]outcome) bool { return false })
			break
		}
	}
	if len(converted) == 0 && len(written.Content) > 0 {
		p.file.Documents[p.index] = nil
	}
	written.Content = converted
	for i, u := range p.uses {
		s.finish(u, result(i, converted), whole[i].to)
	}
}

func (s *sources) convertOperations(p *patch, operations []*yaml.Node, whole []task, usable func([]outcome) bool) (converted []*yaml.Node) {
	old, tasks := make([]*yaml.Node, len(whole)), slices.Clone(whole)
	for i, u := range p.uses {
		old[i], u.first = u.before, nil
	}
	// aimAt sets the tasks to what operations do next, and returns the old objects after them.
	aimAt := func(operations []*yaml.Node) (next []*yaml.Node) {
		for i := range old {
			next = append(next, ops.Apply(old[i], operations...))
			tasks[i].to = s.converted(next[i], ignore)
		}
		return next
	}
	for n := 0; n < len(operations); n++ {
		var next, chosen []*yaml.Node
		var outcomes []outcome
		// An empty value is wrong in the new version, but may stay if the next operation fills it.
		if pair := operations[n:min(n+2, len(operations))]; len(pair) == 2 && fills(pair[1], pair[0]) {
			if next = aimAt(pair); !slices.Contains(next, nil) {
				chosen, outcomes = s.choose([][]*yaml.Node{pair}, tasks, func([]outcome) bool { return false })
			}
		}
		if chosen != nil {
			n++
		} else if next = aimAt(operations[n : n+1]); slices.Contains(next, nil) { // it depends on an operation that has left
			continue
		} else {
			chosen, outcomes = s.choose(s.candidates(operations[n], tasks), tasks, usable)
		}
		converted = append(converted, chosen...)
		for i, o := range outcomes {
			old[i], tasks[i].from = edit.Detached(next[i]), edit.Detached(o.result)
			p.uses[i].first = append(p.uses[i].first, o.first...)
		}
	}
	return converted
}

// fills reports whether an operation adds to the empty list or map that an earlier one sets.
func fills(op, earlier *yaml.Node) bool {
	outer, inner := ops.PathOf(earlier, "path"), ops.PathOf(op, "path")
	return isEmptyCollection(manifest.Get(earlier, "value")) && len(inner) > len(outer) && slices.Equal(inner[:len(outer)], outer)
}

func isEmptyCollection(node *yaml.Node) bool {
	return node != nil && node.Kind != yaml.ScalarNode && len(node.Content) == 0
}

// canPrepare is false if a component would have to run something first for some of
// the overlays that use it, but not for others.
func canPrepare(uses []*use, outcomes []outcome) bool {
	for i, u := range uses {
		for j, other := range uses[:i] {
			if u.entry == other.entry && u.address() == other.address() && !sameOperations(outcomes[i].first, outcomes[j].first) {
				return false
			}
		}
	}
	return true
}

// finish notes what is left to do once the converted patch has been applied.
func (s *sources) finish(u *use, have, want *yaml.Node) {
	if have == nil || want == nil {
		return
	}
	u.last = ops.Diff(s.rules, have, want)
	u.result = ops.Apply(have, u.last...)
}

// address is the least that tells the object apart from the others of its build.
func (u *use) address() manifest.ID {
	id := manifest.NewObject(u.before).ID
	if !u.hasTwin {
		id.Group, id.Namespace = "", ""
	}
	return id
}
