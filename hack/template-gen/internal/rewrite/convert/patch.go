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

	started    bool
	becameJSON bool
}

// use is one patch meeting one object. An object's first use has no patch: it is the
// object as it was read.
type use struct {
	patch    *patch
	entry    *entry
	host     *kustomization // whose objects the patch works on; not the entry's own if that is a component
	before   *yaml.Node     // the object in the old version
	previous *use
	hasTwin  bool // another object has the same kind and name

	result *yaml.Node   // the object in the new version, once the patch is converted
	first  []*yaml.Node // operations to run before the converted patch
	last   []*yaml.Node // operations for what the converted patch cannot do
}

// input is the object that the converted patch will meet. Operations address the items
// of a list by index, so its lists must have the order that the earlier patches left.
func (s *sources) input(u *use) *yaml.Node {
	input := s.converted(u.before, ignore)
	if previous := u.previous; previous != nil {
		if previous.patch != nil {
			s.convertPatch(previous.patch)
		}
		if previous.result == nil {
			previous.result = s.input(previous)
		}
		s.orderLike(input, previous.result)
	}
	return edit.Detached(input)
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
	written := p.file.Documents[p.index]
	if !slices.ContainsFunc(p.uses, func(u *use) bool { return s.changes(u.before) || s.changes(after(u, written)) }) {
		return
	}
	tasks := make([]task, len(p.uses))
	for i, u := range p.uses {
		tasks[i] = task{from: s.input(u), to: s.converted(after(u, written), reportIn(p.file, s.list))}
	}
	if edit.IsList(written) {
		s.convertJSONPatch(p, written, tasks)
	} else {
		s.convertMergePatch(p, written, tasks)
	}
}

// convertJSONPatch converts one operation at a time. An operation that would have to
// differ between the objects leaves the patch, and is done for each object on its own.
func (s *sources) convertJSONPatch(p *patch, written *yaml.Node, whole []task) {
	old, now := make([]*yaml.Node, len(p.uses)), make([]*yaml.Node, len(p.uses))
	for i, u := range p.uses {
		if old[i], now[i] = u.before, whole[i].from; whole[i].to == nil {
			return // only kustomize can apply it, and the proof will tell if it is still right
		}
	}
	var converted []*yaml.Node
	for _, op := range written.Content {
		next, tasks := make([]*yaml.Node, len(old)), make([]task, len(old))
		for i := range old {
			next[i] = ops.Apply(old[i], op)
			tasks[i] = task{from: now[i], to: s.converted(next[i], ignore)}
		}
		if slices.Contains(next, nil) { // it depends on an operation that has left
			continue
		}
		chosen, outcomes := s.choose(s.candidates(op, tasks), tasks, p.canCreateParents)
		converted = append(converted, chosen...)
		for i, o := range outcomes {
			old[i], now[i] = edit.Detached(next[i]), edit.Detached(o.result)
			p.uses[i].first = append(p.uses[i].first, o.parents...)
		}
	}
	if len(converted) == 0 && len(written.Content) > 0 {
		p.file.Documents[p.index] = nil
	}
	written.Content = converted
	for i, u := range p.uses {
		s.finish(u, now[i], whole[i].to)
	}
}

// canCreateParents is false if a component would have to create a list for some of
// the overlays that use it, but not for others.
func (p *patch) canCreateParents(outcomes []outcome) bool {
	for i, u := range p.uses {
		for j, other := range p.uses[:i] {
			if u.entry == other.entry && u.address() == other.address() && !sameOperations(outcomes[i].parents, outcomes[j].parents) {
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
