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
	file         *edit.File
	index        int // among the file's documents
	applications []*application

	started, done bool
	becameJSON    bool
}

// application is one patch meeting one object. An object's first application has no patch: it is the
// object as it was read.
type application struct {
	patch    *patch
	entry    *patchEntry
	host     *kustomization // whose objects the patch works on; not the entry's own if that is a component
	before   *yaml.Node     // the object in the old version
	previous *application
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
func after(a *application, written *yaml.Node) *yaml.Node {
	if manifest.IsList(written) {
		return ops.Apply(a.before, written.Content...)
	}
	return ops.Merge(a.before, written)
}

// convertPatch edits a patch so that it is right for every object that it meets.
func (c *conversion) convertPatch(p *patch) {
	if p.started {
		return
	}
	p.started = true
	defer func() { p.done = true }()
	written := p.file.Documents[p.index]
	if !slices.ContainsFunc(p.applications, func(a *application) bool { return c.changes(a.before) || c.changes(after(a, written)) }) {
		return
	}
	transitions := make([]transition, len(p.applications))
	for i, a := range p.applications {
		transitions[i] = transition{from: c.input(a), to: c.converted(after(a, written), reportIn(p.file, c.list))}
		if earlier := a.previous; earlier != nil && earlier.host == a.host && a.entry.owner != a.host {
			a.pending = c.pendingAfter(earlier)
		}
		transitions[i].untouchable = a.pending
	}
	if manifest.IsList(written) {
		c.convertJSONPatch(p, written, transitions)
	} else {
		c.convertMergePatch(p, written, transitions)
	}
	for _, a := range p.applications {
		for _, other := range p.applications {
			conflicts := other.address() == a.address() && !sameOperations(other.last, a.last) || touches(other.last, other.pending)
			if other.entry == a.entry && a.entry.owner != a.host && conflicts {
				for _, each := range p.applications {
					each.inHost = each.inHost || each.entry == a.entry
				}
			}
		}
	}
}

// pendingAfter lists the paths that wait for the host once an application has been converted.
func (c *conversion) pendingAfter(a *application) []manifest.Path {
	if !a.patch.done {
		return c.orderGuesses.assumePending(a)
	}
	return a.pendingAfter()
}

func (a *application) pendingAfter() []manifest.Path {
	pending := slices.Clone(a.pending)
	for _, op := range a.last {
		if a.inHost {
			pending = append(pending, extent(op))
		}
	}
	return pending
}

// convertJSONPatch converts one operation at a time. An operation that cannot be the
// same for all objects leaves the patch, and is done for each object on its own.
func (c *conversion) convertJSONPatch(p *patch, written *yaml.Node, whole []transition) {
	if slices.ContainsFunc(whole, func(t transition) bool { return t.to == nil }) {
		return // only kustomize can apply it, and the proof will tell if it is still right
	}
	result := func(i int, operations []*yaml.Node) *yaml.Node {
		return ops.Apply(whole[i].from, slices.Concat(p.applications[i].first, operations)...)
	}
	converted := c.convertOperations(p, written.Content, whole, func(trials []trialResult) bool { return canPrepare(p.applications, trials) })
	for i := range whole {
		if result(i, converted) == nil { // what was needed in the middle of the patch cannot run before it
			converted = c.convertOperations(p, written.Content, whole, func([]trialResult) bool { return false })
			break
		}
	}
	if len(converted) == 0 && len(written.Content) > 0 {
		p.file.Documents[p.index] = nil
	}
	written.Content = converted
	for i, a := range p.applications {
		c.finish(a, result(i, converted), whole[i].to)
	}
}

func (c *conversion) convertOperations(p *patch, operations []*yaml.Node, whole []transition, usable func([]trialResult) bool) (converted []*yaml.Node) {
	old, transitions := make([]*yaml.Node, len(whole)), slices.Clone(whole)
	for i, a := range p.applications {
		old[i], a.first = a.before, nil
	}
	// aimAt sets the transitions to what operations do next, and returns the old objects after them.
	aimAt := func(operations []*yaml.Node) (next []*yaml.Node) {
		for i := range old {
			next = append(next, ops.Apply(old[i], operations...))
			transitions[i].to = c.converted(next[i], ignore)
		}
		return next
	}
	for n := 0; n < len(operations); n++ {
		var next, chosen []*yaml.Node
		var trials []trialResult
		// An empty value is wrong in the new version, but may stay if the next operation fills it.
		if pair := operations[n:min(n+2, len(operations))]; len(pair) == 2 && fills(pair[1], pair[0]) {
			next = aimAt(pair)
			if !slices.Contains(next, nil) {
				chosen, trials = c.choose([][]*yaml.Node{pair}, transitions, func([]trialResult) bool { return false })
			}
		}
		if chosen != nil {
			n++
		} else {
			next = aimAt(operations[n : n+1])
			if slices.Contains(next, nil) { // it depends on an operation that has left
				continue
			}
			chosen, trials = c.choose(c.candidates(operations[n], transitions), transitions, usable)
		}
		converted = append(converted, chosen...)
		for i, o := range trials {
			old[i], transitions[i].from = edit.Detached(next[i]), edit.Detached(o.result)
			p.applications[i].first = append(p.applications[i].first, o.first...)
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
func canPrepare(applications []*application, trials []trialResult) bool {
	for i, a := range applications {
		for j, other := range applications[:i] {
			if a.entry == other.entry && a.address() == other.address() && !sameOperations(trials[i].first, trials[j].first) {
				return false
			}
		}
	}
	return true
}

// finish notes what is left to do once the converted patch has been applied.
func (c *conversion) finish(a *application, have, want *yaml.Node) {
	if have == nil || want == nil {
		return
	}
	a.last = ops.Diff(c.rules, have, want)
	a.result = ops.Apply(have, a.last...)
}

// address is the least that tells the object apart from the others of its build.
func (a *application) address() manifest.ID {
	id := manifest.NewObject(a.before).ID
	if !a.hasTwin {
		id.Group, id.Namespace = "", ""
	}
	return id
}
