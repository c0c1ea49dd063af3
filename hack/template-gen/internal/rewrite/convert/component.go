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
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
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
		leadsThere := func(name string) bool { return reaches(graph.Dir(k, name)) }
		return k != nil && (k.Dir == component.Dir || slices.ContainsFunc(k.Spec.Components, leadsThere))
	}
	leadsThere := func(item *yaml.Node) bool { return reaches(graph.Dir(host, item.Value)) }
	return slice.Find(c.kustomization(host).components(), leadsThere)
}

func (k *kustomization) components() []*yaml.Node {
	return manifest.Items(edit.Value(k.file.Documents[0], "components"))
}

// canPrepare returns the test of whether there is a place for what each trial needs to run first.
func (c *conversion) canPrepare(applications []*application) func([]translate.Trial) bool {
	return func(trials []translate.Trial) bool {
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
	return slice.All(first, func(op *yaml.Node) bool {
		was, is := ops.Extent(op).In(atStart), ops.Extent(op).In(now)
		return was == nil && is == nil || manifest.Equal(was, is)
	})
}

// shareAmongHosts decides, for a patch that has been converted, which operations each host runs itself.
func (c *conversion) shareAmongHosts(p *patch) {
	for i, a := range p.applications {
		if !a.isInComponent() || slices.ContainsFunc(p.applications[:i], a.sharesOperationsWith) {
			continue
		}
		group := slice.Filter(p.applications, a.sharesOperationsWith)
		c.unifyLast(group)
		firstDiffers := !ops.AllSame(group, func(each *application) []*yaml.Node { return each.first })
		contested := contestedPaths(group)
		isContested := func(op *yaml.Node) bool { return ops.Overlaps(ops.Extent(op), contested...) }
		for _, each := range group {
			each.firstInHost = firstDiffers
			each.lastInHost = slice.Filter(each.last, isContested)
			each.last = slice.Without(each.last, isContested)
		}
	}
}

// unifyLast looks for operations that finish the patch's work in every host, once each is prepared.
func (c *conversion) unifyLast(group []*application) {
	if ops.AllSame(group, lastOf) || slices.ContainsFunc(group, func(a *application) bool { return a.result == nil }) {
		return
	}
	run := func(a *application, first []*yaml.Node) *yaml.Node {
		return applyPatch(ops.Apply(a.transition.From, slices.Concat(a.first, first)...), a.patch.document())
	}
	rest := transitionsOf(group)
	for i, a := range group {
		rest[i].From = run(a, nil)
	}
	chosen, trials := c.Choose(append(slice.Map(group, lastOf), c.AsAppends(rest)...), rest, c.canPrepare(group))
	for i, trial := range trials { // what comes first must also work before the patch itself
		result := ops.Apply(run(group[i], trial.First), chosen...)
		if result == nil || !manifest.Equal(result, trial.Result) {
			return
		}
	}
	for i, trial := range trials {
		a := group[i]
		a.first, a.last, a.result = append(a.first, trial.First...), chosen, trial.Result
	}
}

// contestedPaths lists the fields on which the hosts need different operations, or that wait for a host already.
func contestedPaths(group []*application) []manifest.Path {
	contested := slice.FlatMap(group, func(a *application) []manifest.Path { return a.pending })
	paths := slice.Map(slice.FlatMap(group, lastOf), ops.Extent)
	for _, path := range paths {
		concerns := func(op *yaml.Node) bool { return ops.Overlaps(ops.Extent(op), path) }
		if !ops.AllSame(group, func(a *application) []*yaml.Node { return slice.Filter(a.last, concerns) }) {
			contested = append(contested, path)
		}
	}
	for range paths { // an operation on a parent takes those on its other fields along
		contested = append(contested, slice.Filter(paths, func(path manifest.Path) bool {
			return ops.Overlaps(path, contested...) && !ops.StartsWith(path, contested...)
		})...)
	}
	return contested
}

// addHostEntries gives each host of a component's entry the operations that it runs itself.
func (c *conversion) addHostEntries(e *patchEntry) {
	inHosts := slice.Filter(e.applications, (*application).isInComponent)
	for _, own := range slice.GroupBy(inHosts, func(a *application) *kustomization { return a.host }) {
		host := own[0].host
		position := slices.Index(host.met, e)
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
	for _, item := range host.components() {
		if len(host.beforeComponent[item]) == 0 {
			continue
		}
		entries := manifest.List(inBuildOrder(host.beforeComponent[item])...)
		text := preparingComponent + host.file.Extract(manifest.Map(manifest.String("patches"), entries))
		dir := c.files.CreateDir(path.Join(host.dir, item.Value, "prepare"), "kustomization.yaml", text, host.file)
		name := strings.TrimSuffix(item.Value, "/") + "/" + path.Base(dir)
		host.replaced[item] = []*yaml.Node{manifest.String(name), item}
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
