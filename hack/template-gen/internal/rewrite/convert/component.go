package convert

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/translate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// A component runs the same operations in every overlay that uses it, which is called its host
// here. If the hosts' objects differ, the patch stays in the component where a host can first
// bring its object into the shape that the patch expects. A host's own patches run after its
// components, so that takes a small component of its own. Whatever still differs goes into
// each host's patches.

// isInComponent reports whether the patch works on another kustomization's objects.
func (a *application) isInComponent() bool { return a.entry.owner != a.host }

// sharesOperationsWith reports whether one entry does the work of both applications.
func (a *application) sharesOperationsWith(other *application) bool {
	return a.entry == other.entry && a.address() == other.address()
}

// componentItem returns the item of a host's components through which it reaches a component, or nil.
func (c *conversion) componentItem(graph *source.Graph, host, component *source.Kustomization) *yaml.Node {
	var reaches func(k *source.Kustomization) bool
	reaches = func(k *source.Kustomization) bool {
		if k == nil || k.Dir == component.Dir {
			return k != nil
		}
		return slices.ContainsFunc(k.Spec.Components, func(name string) bool { return reaches(graph.Dir(k, name)) })
	}
	for _, item := range manifest.Items(fieldOf(c.kustomization(host).file.Documents[0], "components")) {
		if reaches(graph.Dir(host, item.Value)) {
			return item
		}
	}
	return nil
}

// canPrepare reports whether there is a place for what each trial needs to run first.
func (c *conversion) canPrepare(applications []*application, trials []translate.Trial) bool {
	for i, a := range applications {
		for j, other := range applications {
			differs := a.sharesOperationsWith(other) && !ops.Same(trials[i].First, trials[j].First)
			if differs && !c.hostCanPrepare(a, trials[i].First) {
				return false
			}
		}
	}
	return true
}

// hostCanPrepare reports whether operations can run before the whole component, and not just before its one entry.
func (c *conversion) hostCanPrepare(a *application, first []*yaml.Node) bool {
	if len(first) == 0 {
		return true
	}
	if a.componentItem == nil || c.avoidPreparing {
		return false
	}
	start := a
	for start.previous != nil && start.previous.componentItem == a.componentItem {
		start = start.previous
	}
	atStart, now := c.input(start), c.input(a)
	return !slices.ContainsFunc(first, func(op *yaml.Node) bool {
		was, is := ops.Extent(op).In(atStart), ops.Extent(op).In(now)
		return (was != nil || is != nil) && !manifest.Equal(was, is)
	})
}

// shareAmongHosts decides, for a patch that has been converted, which operations each host runs itself.
func (c *conversion) shareAmongHosts(p *patch, transitions []translate.Transition) {
	for i, a := range p.applications {
		if !a.isInComponent() || slices.ContainsFunc(p.applications[:i], a.sharesOperationsWith) {
			continue
		}
		var group []*application
		var own []translate.Transition
		for j, other := range p.applications {
			if a.sharesOperationsWith(other) {
				group, own = append(group, other), append(own, transitions[j])
			}
		}
		c.unifyLast(group, own)
		firstDiffers := slices.ContainsFunc(group, func(other *application) bool { return !ops.Same(other.first, a.first) })
		contested := contestedPaths(group)
		isContested := func(op *yaml.Node) bool { return ops.Overlaps(ops.Extent(op), contested) }
		for _, each := range group {
			each.firstInHost = firstDiffers
			each.lastInHost = slice.Filter(each.last, isContested)
			each.last = slice.Filter(each.last, func(op *yaml.Node) bool { return !isContested(op) })
		}
	}
}

// unifyLast looks for operations that finish the patch's work in every host, once each is prepared.
func (c *conversion) unifyLast(group []*application, transitions []translate.Transition) {
	agree := slice.Every(group, func(a *application) bool { return ops.Same(a.last, group[0].last) })
	if agree || slices.ContainsFunc(group, func(a *application) bool { return a.result == nil }) {
		return
	}
	converted := group[0].patch.file.Documents[group[0].patch.index]
	run := func(i int, first []*yaml.Node) *yaml.Node {
		return applyPatch(ops.Apply(transitions[i].From, slices.Concat(group[i].first, first)...), converted)
	}
	rest := slices.Clone(transitions)
	var candidates [][]*yaml.Node
	for i, a := range group {
		rest[i].From = run(i, nil)
		candidates = append(candidates, a.last)
	}
	usable := func(trials []translate.Trial) bool { return c.canPrepare(group, trials) }
	chosen, trials := c.Choose(append(candidates, c.AsAppends(rest)...), rest, usable)
	for i, trial := range trials { // what comes first must also work before the patch itself
		result := ops.Apply(run(i, trial.First), chosen...)
		if result == nil || !manifest.Equal(result, trial.Result) {
			return
		}
	}
	for i, trial := range trials {
		group[i].first, group[i].last, group[i].result = append(group[i].first, trial.First...), chosen, trial.Result
	}
}

// contestedPaths lists the fields on which the hosts need different operations, or that wait for a host already.
func contestedPaths(group []*application) (contested []manifest.Path) {
	var paths []manifest.Path
	for _, a := range group {
		contested = append(contested, a.pending...)
		for _, op := range a.last {
			paths = append(paths, ops.Extent(op))
		}
	}
	for _, path := range paths {
		concerns := func(op *yaml.Node) bool { return ops.Overlaps(ops.Extent(op), []manifest.Path{path}) }
		differs := func(a *application) bool {
			return !ops.Same(slice.Filter(a.last, concerns), slice.Filter(group[0].last, concerns))
		}
		if slices.ContainsFunc(group, differs) {
			contested = append(contested, path)
		}
	}
	for range paths { // an operation on a parent takes those on its other fields along
		contested = append(contested, slice.Filter(paths, func(path manifest.Path) bool {
			isCovered := slices.ContainsFunc(contested, func(known manifest.Path) bool { return ops.StartsWith(path, known) })
			return ops.Overlaps(path, contested) && !isCovered
		})...)
	}
	return contested
}

// addHostEntries gives each host of a component's entry the operations that it runs itself.
func (c *conversion) addHostEntries(e *patchEntry) {
	var hosts []*kustomization
	for _, a := range e.applications {
		if a.isInComponent() && !slices.Contains(hosts, a.host) {
			hosts = append(hosts, a.host)
		}
	}
	for _, host := range hosts {
		position := slices.Index(host.met, e)
		own := slice.Filter(e.applications, func(a *application) bool { return a.host == host })
		for _, node := range c.entriesFor(host, e, own, func(a *application) []*yaml.Node { return a.lastInHost }) {
			host.afterComponents = append(host.afterComponents, hostEntry{position, node})
		}
		item := own[0].componentItem
		prepared := slice.Filter(own, func(a *application) bool { return a.firstInHost })
		for _, node := range c.entriesFor(host, e, prepared, firstOf) {
			host.beforeComponent[item] = append(host.beforeComponent[item], hostEntry{position, node})
		}
	}
}

const preparingComponent = `# Some overlays list this before the component in the parent directory. It creates the
# lists that the component appends to, or removes the items that the component replaces.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
`

// addPreparingComponents lists a new component before each one that needs it. Hosts with the same needs share one.
func (c *conversion) addPreparingComponents(host *kustomization) {
	for _, item := range manifest.Items(fieldOf(host.file.Documents[0], "components")) {
		if len(host.beforeComponent[item]) == 0 {
			continue
		}
		patches := manifest.Map(manifest.String("patches"), manifest.List(inBuildOrder(host.beforeComponent[item])...))
		parent := path.Join(host.dir, item.Value)
		text := preparingComponent + host.file.Extract(patches)
		dir := c.files.CreateDir(path.Join(parent, "prepare"), "kustomization.yaml", text, host.file)
		host.replaced[item] = []*yaml.Node{manifest.String(strings.TrimSuffix(item.Value, "/") + "/" + path.Base(dir)), item}
		c.hasPrepared = true
	}
}

// hostEntry is an entry that a host runs for a component.
type hostEntry struct {
	position int // in the host's met, of the entry that it serves
	node     *yaml.Node
}

func inBuildOrder(entries []hostEntry) []*yaml.Node {
	slices.SortStableFunc(entries, func(a, b hostEntry) int { return a.position - b.position })
	return slice.Map(entries, func(each hostEntry) *yaml.Node { return each.node })
}
