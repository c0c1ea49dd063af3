package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// recording is what the old builds did, each part once however many targets share it.
type recording struct {
	builder      engine.Builder
	patches      []*patch
	entries      []*patchEntry
	replacements []*replacements
	settings     []*edit.File

	kustomizations   map[*edit.File]*kustomization
	entriesByStep    map[*loop.Step]*patchEntry
	applications     map[applicationKey]*application
	lastApplications map[*plan.Target]map[manifest.ID]*application
}

type applicationKey struct {
	patch    *patch
	entry    *patchEntry
	host     *kustomization
	previous *application
	object   *loop.Object
}

func newRecording() *recording {
	return &recording{
		kustomizations: map[*edit.File]*kustomization{}, entriesByStep: map[*loop.Step]*patchEntry{},
		applications:     map[applicationKey]*application{},
		lastApplications: map[*plan.Target]map[manifest.ID]*application{},
	}
}

// recordSteps notes every patch and replacement of one build.
func (c *conversion) recordSteps(target *plan.Target, graph *source.Graph) error {
	built, err := c.builder.Steps(graph, pipeline.BuildOptions(target))
	if err != nil {
		return err
	}
	c.foreign[target.Output] = c.foreign[target.Output] || len(graph.Remotes) > 0
	last := map[*loop.Object]*application{}
	latest := func(object *loop.Object) *application {
		for object.Before != nil && last[object] == nil {
			object = object.Before
		}
		if last[object] == nil {
			last[object] = c.asRead(object)
		}
		return last[object]
	}
	for _, applied := range built.Applications {
		if e := c.entryOf(applied.Step); e != nil && c.isEditable(applied.Object) {
			a := c.recordApplication(e, applied, latest(applied.Object))
			a.hasTwin = a.hasTwin || hasTwin(applied.Object, built.Objects)
			if a.isInComponent() {
				a.componentItem = c.componentItem(graph, applied.Host, applied.Step.Kustomization)
			}
			last[applied.Object] = a
		}
	}
	for _, selection := range built.Selections {
		c.recordSelection(selection)
	}
	for _, object := range built.Objects {
		c.foreign[target.Output] = c.foreign[target.Output] || c.isForeign(object)
		c.lastApplications[target][manifest.NewObject(object.Node()).ID] = latest(object)
	}
	return nil
}

// isEditable is false for an old object that stays as it is.
func (c *conversion) isEditable(object *loop.Object) bool {
	first := object.First()
	return c.Rules.Old(first.Node()) == nil || !c.isForeign(object) && !c.Excluded.Covers(first.Step.Source.File)
}

// isForeign is true of an old object that is remote, or that a chart or a program made.
func (c *conversion) isForeign(object *loop.Object) bool {
	first := object.First()
	if c.Rules.Old(first.Node()) == nil {
		return false
	}
	if first.Step.Kind != loop.Resource || tree.IsRemote(first.Step.Source.File) {
		return true
	}
	producer := c.runner.Plan.Producer(first.Step.Source.File)
	return producer != nil && producer.IsRun()
}

func hasTwin(object *loop.Object, all []*loop.Object) bool {
	id := manifest.NewObject(object.First().Node()).ID
	return slice.Count(all, func(other *loop.Object) bool {
		node := other.First().Node()
		return manifest.Text(node, "kind") == id.Kind && manifest.Text(node, "metadata", "name") == id.Name
	}) > 1
}

// asRead stands for an object as it is read from a file. In another target's output,
// its history goes on from that target's build.
func (c *conversion) asRead(object *loop.Object) *application {
	isOldResource := c.Rules.Old(object.Node()) != nil && object.Step.Kind == loop.Resource
	if !isOldResource || c.Excluded.Covers(object.Step.Source.File) {
		return nil
	}
	if producer := c.runner.Plan.Producer(object.Step.Source.File); producer != nil && c.record(producer) == nil {
		if last := c.lastApplications[producer][manifest.NewObject(object.Node()).ID]; last != nil {
			return last
		}
	}
	key := applicationKey{object: object}
	if c.applications[key] == nil {
		c.applications[key] = &application{before: edit.Detached(object.Node())}
	}
	return c.applications[key]
}

func (c *conversion) recordApplication(e *patchEntry, applied loop.Application, previous *application) *application {
	document := max(0, slices.IndexFunc(e.patch.Documents, func(node *yaml.Node) bool {
		return applied.Written != nil && e.patch.Pos(node.Line).Line == applied.Written.Line
	}))
	p := slice.Find(c.patches, func(p *patch) bool { return p.file == e.patch && p.index == document })
	if p == nil {
		p = &patch{file: e.patch, index: document}
		c.patches = append(c.patches, p)
	}
	key := applicationKey{p, e, c.kustomization(applied.Host), previous, applied.Object}
	if c.applications[key] == nil {
		a := &application{
			patch: p, entry: e, host: key.host,
			before: edit.Detached(applied.Object.Node()), previous: previous, serial: len(c.applications),
		}
		c.applications[key] = a
		p.applications = append(p.applications, a)
		e.applications = append(e.applications, a)
		a.host.met = append(a.host.met, e)
		e.selector.versions = append(e.selector.versions, c.newVersion(a.before))
	}
	return c.applications[key]
}

// recordSelection notes the objects that a replacement chose from, or that a patch matched none of.
func (c *conversion) recordSelection(selection loop.Selection) {
	if selection.Step.Kind == loop.Replacement {
		if r := c.replacementsOf(selection.Step); r != nil {
			for _, object := range selection.Among {
				if !slices.Contains(r.among, object.Node()) && c.isEditable(object) {
					r.among = append(r.among, object.Node())
				}
			}
		}
	} else if e := c.entryOf(selection.Step); e != nil {
		for _, object := range selection.Among {
			c.meet(&e.selector, manifest.Get(e.node, "target"), object.Node())
		}
	}
}
