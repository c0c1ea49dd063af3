package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/translate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// patch is one JSON patch, or one document of a merge patch.
type patch struct {
	file         *edit.File
	index        int // among the file's documents
	applications []*application

	started, done bool
	becameJSON    bool
}

func (p *patch) document() *yaml.Node { return p.file.Documents[p.index] }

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

	transition translate.Transition // what the converted patch must do
	result     *yaml.Node           // the object in the new version, once the patch is converted
	first      []*yaml.Node         // operations to run before the converted patch
	last       []*yaml.Node         // operations for what the converted patch cannot do

	// The rest is for a patch in a component; see component.go.
	componentItem *yaml.Node      // in the host's components
	firstInHost   bool            // first differs between the hosts
	lastInHost    []*yaml.Node    // operations that run in the host, after all its components
	pending       []manifest.Path // that earlier components have left to the host, and that this patch must not touch
}

func transitionsOf(applications []*application) []translate.Transition {
	return slice.Map(applications, func(a *application) translate.Transition { return a.transition })
}

// applyPatch applies a JSON patch, a merge patch or nil. The result is nil if that fails or deletes the object.
func applyPatch(object, patch *yaml.Node) *yaml.Node {
	if object == nil || !manifest.IsMap(patch) {
		return ops.Apply(object, manifest.Items(patch)...)
	}
	return ops.Merge(object, patch)
}

// convertPatch edits a patch so that it is right for every object that it meets.
func (c *conversion) convertPatch(p *patch) {
	if p.started {
		return
	}
	p.started = true
	defer func() { p.done = true }()
	written := p.document()
	meetsOld := func(a *application) bool { return c.changes(a.before) || c.changes(applyPatch(a.before, written)) }
	if !slices.ContainsFunc(p.applications, meetsOld) {
		return
	}
	for _, a := range p.applications {
		t := &a.transition
		t.From = c.input(a)
		t.To = c.ConvertedReporting(applyPatch(a.before, written), reportIn(p.file, c.list))
		if earlier := a.previous; earlier != nil && earlier.host == a.host && a.isInComponent() {
			a.pending = c.pendingAfter(earlier)
		}
		t.Untouchable, t.Discarded = a.pending, c.DiscardedBy(written, a.before)
	}
	if manifest.IsList(written) {
		c.convertJSONPatch(p)
	} else {
		c.convertMergePatch(p)
	}
	c.shareAmongHosts(p)
}

// losesAnObject reports whether the patch deletes an object, or if only kustomize can apply it.
func (p *patch) losesAnObject() bool {
	return slices.ContainsFunc(p.applications, func(a *application) bool { return a.transition.To == nil })
}

// pendingAfter lists the paths that wait for the host once an application has been converted.
func (c *conversion) pendingAfter(a *application) []manifest.Path {
	if !a.patch.done {
		return c.orderGuesses.assumed[a].pending
	}
	return a.pendingAfter()
}

func (a *application) pendingAfter() []manifest.Path {
	return slices.Concat(a.pending, slice.Map(a.lastInHost, ops.Extent))
}

// convertJSONPatch converts one operation at a time. An operation that cannot be the
// same for all objects leaves the patch, and is done for each object on its own.
func (c *conversion) convertJSONPatch(p *patch) {
	if p.losesAnObject() {
		return // the proof will tell if it is still right
	}
	written, converted := p.document(), c.convertOperations(p, c.canPrepare(p.applications))
	result := func(a *application) *yaml.Node {
		return ops.Apply(a.transition.From, slices.Concat(a.first, converted)...)
	}
	if slices.Contains(slice.Map(p.applications, result), nil) {
		converted = c.convertOperations(p, cannotPrepare) // what the middle of the patch needs cannot run before it
	}
	if len(converted) == 0 && len(written.Content) > 0 {
		p.file.Documents[p.index] = nil
	}
	written.Content = converted
	for _, a := range p.applications {
		c.finish(a, result(a))
	}
}

func cannotPrepare([]translate.Trial) bool { return false }

func (c *conversion) convertOperations(p *patch, usable func([]translate.Trial) bool) (converted []*yaml.Node) {
	operations, transitions := p.document().Content, transitionsOf(p.applications)
	old := make([]*yaml.Node, len(transitions))
	for i, a := range p.applications {
		old[i], a.first = a.before, nil
	}
	// aimAt sets the transitions to what operations do next, and returns the old objects after them.
	aimAt := func(operations []*yaml.Node) (next []*yaml.Node) {
		for i := range old {
			next = append(next, ops.Apply(old[i], operations...))
			transitions[i].To = c.Converted(next[i])
			transitions[i].Discarded = c.DiscardedBy(manifest.List(operations...), old[i])
		}
		return next
	}
	for n := 0; n < len(operations); n++ {
		var next, chosen []*yaml.Node
		var trials []translate.Trial
		// An empty value is wrong in the new version, but may stay if the next operation fills it.
		if pair := operations[n:min(n+2, len(operations))]; len(pair) == 2 && ops.Fills(pair[1], pair[0]) {
			next = aimAt(pair)
			if !slices.Contains(next, nil) {
				chosen, trials = c.Choose([][]*yaml.Node{pair}, transitions, cannotPrepare)
			}
		}
		if chosen != nil {
			n++
		} else {
			next = aimAt(operations[n : n+1])
			if slices.Contains(next, nil) { // it depends on an operation that has left
				continue
			}
			chosen, trials = c.Choose(c.Candidates(operations[n], transitions), transitions, usable)
		}
		converted = append(converted, chosen...)
		for i, trial := range trials {
			old[i], transitions[i].From = edit.Detached(next[i]), edit.Detached(trial.Result)
			p.applications[i].first = append(p.applications[i].first, trial.First...)
		}
	}
	return converted
}

// finish notes what is left to do once the converted patch has been applied.
func (c *conversion) finish(a *application, have *yaml.Node) {
	if have != nil {
		a.last = c.Remaining(have, a.transition)
		a.result = ops.Apply(have, a.last...)
	}
}

// address is the least that tells the object apart from the others of its build.
func (a *application) address() manifest.ID {
	id := manifest.NewObject(a.before).ID
	if !a.hasTwin {
		id.Group, id.Namespace = "", ""
	}
	return id
}
