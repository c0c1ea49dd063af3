package trace

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/replay"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Of traces the objects that were built from graphs, one graph after another.
// The caller sees to kustomize's global state, as for a build.
func Of(graphs []*source.Graph, output []manifest.Object) *Template {
	t := tracer{template: &Template{}, records: map[*resource.Resource]*value{}}
	var replayed []*value
	for _, graph := range graphs {
		t.graph = graph
		objects, err := replay.Watch(graph, t.watch)
		if err != nil {
			t.template.Partial = true
			continue
		}
		for _, object := range objects.Resources() { // generated ones have got their hash
			finish := writer{file: graph.Root.File, unattributed: true}
			replayed = append(replayed, finish.update(t.records[object], visible(object), nil, 0))
		}
	}
	t.attach(output, replayed, graphs[0].Root.Pos())
	return t.template
}

type tracer struct {
	template *Template
	graph    *source.Graph
	records  map[*resource.Resource]*value

	transformers []*replay.Step
}

func (t *tracer) watch(step *replay.Step, objects resmap.ResMap, apply func() error) error {
	var named map[*resource.Resource][]spelling
	switch step.Kind {
	case replay.MergePatch, replay.JSONPatch:
		named = t.patched(step, objects)
	case replay.Replacement:
		t.selectForReplacements(step, objects)
	case replay.Transformer:
		t.transformers = append(t.transformers, step)
	}
	merged := t.recordsByID(step, objects)
	// The real build succeeded, so a failure here follows from a step that was left out.
	if err := apply(); err != nil {
		t.template.Partial = true
		if errors.Is(err, replay.ErrForeign) {
			return nil
		}
	}
	if step.Kind == replay.Base {
		return nil
	}
	if step.Kind == replay.Resource {
		named = t.introduced(step, objects)
	}
	for _, object := range objects.Resources() {
		w, line := t.writerFor(step)
		record, now := t.records[object], visible(object)
		if record == nil {
			record = merged[manifest.NewObject(now).ID]
		}
		if step.Kind == replay.JSONPatch && named[object] != nil {
			record, line = w.applyOperations(record, named[object][0].value), named[object][0].line
			named[object] = nil
		}
		t.records[object] = w.update(record, now, named[object], line)
	}
	return nil
}

// recordsByID is for a generator that merges, which puts a new object in the old one's place.
func (t *tracer) recordsByID(step *replay.Step, objects resmap.ResMap) map[manifest.ID]*value {
	if step.Kind != replay.Generator {
		return nil
	}
	byID := map[manifest.ID]*value{}
	for _, object := range objects.Resources() {
		byID[manifest.NewObject(object.YNode()).ID] = t.records[object]
	}
	return byID
}

func (t *tracer) writerFor(step *replay.Step) (w *writer, line int) {
	w = &writer{step: step, file: step.Pos.File}
	switch {
	case step.Kind == replay.Generator:
		w.find = t.inGenerator(step)
	case step.Kind == replay.Replacement:
		w.find = t.inReplacement(step)
	case step.Source != nil:
		w.file = step.Source.File
		return w, 0
	default:
		w.find = inConfig(step.Config)
	}
	return w, step.Pos.Line
}

// introduced finds the documents that a file's new objects were read from.
func (t *tracer) introduced(step *replay.Step, objects resmap.ResMap) map[*resource.Resource][]spelling {
	written := map[manifest.ID]*yaml.Node{}
	for _, object := range manifest.Objects(step.Source.Documents) {
		written[object.ID] = object.Node
	}
	named := map[*resource.Resource][]spelling{}
	for _, object := range objects.Resources() {
		if node := written[manifest.NewObject(object.YNode()).ID]; node != nil && t.records[object] == nil {
			named[object] = []spelling{{value: node, line: node.Line}}
		}
	}
	return named
}

// visible is an object without the annotations that kustomize keeps on it during a build.
func visible(object *resource.Resource) *yaml.Node {
	root := object.YNode()
	annotations := manifest.Get(root, "metadata", "annotations")
	if annotations == nil {
		return root
	}
	for _, name := range resource.BuildAnnotations {
		annotations = with(annotations, name, nil)
	}
	if len(annotations.Content) == 0 {
		annotations = nil
	}
	return with(root, "metadata", with(manifest.Get(root, "metadata"), "annotations", annotations))
}

// with returns a mapping in which an existing field is replaced, or for nil removed.
func with(mapping *yaml.Node, name string, replacement *yaml.Node) *yaml.Node {
	key, _ := manifest.Field(mapping, name)
	if key == nil {
		return mapping
	}
	changed := *mapping
	changed.Content = slices.Clone(mapping.Content)
	i := slices.Index(changed.Content, key)
	if changed.Content[i+1] = replacement; replacement == nil {
		changed.Content = slices.Delete(changed.Content, i, i+2)
	}
	return &changed
}

// attach gives each object of the output its record, brought up to what was really built.
func (t *tracer) attach(output []manifest.Object, replayed []*value, fallback finding.Pos) {
	free := map[manifest.ID][]*value{}
	for _, record := range replayed {
		id := manifest.NewObject(record.node).ID
		free[id] = append(free[id], record)
	}
	records := make([]*value, len(output))
	for i, object := range output {
		if candidates := free[object.ID]; len(candidates) > 0 {
			records[i], free[object.ID] = candidates[0], candidates[1:]
		}
	}
	unclaimed := slices.DeleteFunc(replayed, func(record *value) bool { return slices.Contains(records, record) })
	t.template.Drift = len(unclaimed)
	for i, object := range output {
		if records[i] == nil && !t.template.Partial {
			records[i], unclaimed = takeRenamed(object.ID, unclaimed)
		}
		finish := writer{file: fallback.File, unattributed: true, find: t.inTransformers}
		t.template.Objects = append(t.template.Objects, &Object{Object: object, record: finish.update(records[i], object.Node, nil, 0)})
		t.template.Drift += finish.changes
	}
}

// takeRenamed picks the record of this kind whose name is nearest, for an object
// that a processor or one of kustomize's vars has renamed.
func takeRenamed(id manifest.ID, records []*value) (taken *value, rest []*value) {
	best, bestDistance := -1, 0
	for i, record := range records {
		other := manifest.NewObject(record.node).ID
		if distance := finding.Distance(id.Name, other.Name); other.Kind == id.Kind && (best < 0 || distance < bestDistance) {
			best, bestDistance = i, distance
		}
	}
	if best < 0 {
		return nil, records
	}
	taken = records[best]
	return taken, slices.Delete(records, best, best+1)
}
