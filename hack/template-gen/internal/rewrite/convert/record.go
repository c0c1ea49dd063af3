package convert

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// recording is what the old builds did, each part once however many targets share it.
type recording struct {
	builder      engine.Builder
	patches      []*patch
	entries      []*entry
	replacements []*replacements
	settings     []*edit.File

	kustomizations map[*edit.File]*kustomization
	entriesByStep  map[*loop.Step]*entry
	uses           map[useKey]*use
	lastUses       map[*plan.Target]map[manifest.ID]*use
}

type useKey struct {
	patch    *patch
	entry    *entry
	host     *kustomization
	previous *use
	object   *loop.Object
}

func newRecording() *recording {
	return &recording{
		kustomizations: map[*edit.File]*kustomization{}, entriesByStep: map[*loop.Step]*entry{},
		uses: map[useKey]*use{}, lastUses: map[*plan.Target]map[manifest.ID]*use{},
	}
}

// recordSteps notes every patch and replacement of one build.
func (s *sources) recordSteps(target *plan.Target, graph *source.Graph) error {
	built, err := s.builder.Steps(graph, pipeline.BuildOptions(target))
	if err != nil {
		return err
	}
	if built == nil {
		if s.foreign[target.Output], built = true, s.withoutRemotes(target, graph); built == nil {
			return nil
		}
	}
	last := map[*loop.Object]*use{}
	latest := func(object *loop.Object) *use {
		for object.Before != nil && last[object] == nil {
			object = object.Before
		}
		if last[object] == nil {
			last[object] = s.firstUse(object)
		}
		return last[object]
	}
	for _, applied := range built.Applications {
		if e := s.entryOf(applied.Step); e != nil && s.isEditable(applied.Object) {
			u := s.recordUse(e, applied, latest(applied.Object))
			u.hasTwin, last[applied.Object] = u.hasTwin || hasTwin(applied.Object, built.Objects), u
		}
	}
	for _, selection := range built.Selections {
		s.recordSelection(selection, graph.Remote == nil)
	}
	for _, object := range built.Objects {
		s.foreign[target.Output] = s.foreign[target.Output] || !s.isEditable(object)
		s.lastUses[target][manifest.NewObject(object.Node()).ID] = latest(object)
	}
	return nil
}

// withoutRemotes builds a graph as if its remote files and bases were empty, which is
// enough to see its patches meet the local objects. It returns nil if that fails.
func (s *sources) withoutRemotes(target *plan.Target, graph *source.Graph) *loop.Result {
	const standIn = "remote-stand-in.yaml"
	edits := map[string][]byte{}
	for _, k := range graph.Kustomizations {
		text := string(k.Data)
		for _, ref := range k.Refs {
			if _, err := graph.Read(k, ref.Value); err != nil && ref.Inline == nil && graph.Dir(k, ref.Value) == nil {
				text = strings.Replace(text, ref.Value, standIn, 1)
				edits[k.File], edits[path.Join(k.Dir, standIn)] = []byte(text), []byte("\n")
			}
		}
	}
	options := pipeline.BuildOptions(target)
	local, err := s.builder.Load(s.runner.Files(s.ctx).WithEdits(edits), graph.Root.Dir, options)
	if err != nil {
		return nil
	}
	built, _ := s.builder.Steps(local, options) // the proof reports what this leaves unconverted
	return built
}

// isEditable is false for an old object that a chart or a program made.
func (s *sources) isEditable(object *loop.Object) bool {
	first := object.First()
	if s.rules.Old(first.Node()) == nil {
		return true
	}
	if first.Step.Kind != loop.Resource {
		return false
	}
	producer := s.runner.Plan.Producer(first.Step.Source.File)
	return producer == nil || !producer.IsRun()
}

func hasTwin(object *loop.Object, all []*loop.Object) bool {
	id, count := manifest.NewObject(object.First().Node()).ID, 0
	for _, other := range all {
		if node := other.First().Node(); manifest.Text(node, "kind") == id.Kind && manifest.Text(node, "metadata", "name") == id.Name {
			count++
		}
	}
	return count > 1
}

// firstUse stands for an object as it is read from a file. In another target's output,
// its history goes on from that target's build.
func (s *sources) firstUse(object *loop.Object) *use {
	if s.rules.Old(object.Node()) == nil || object.Step.Kind != loop.Resource {
		return nil
	}
	if producer := s.runner.Plan.Producer(object.Step.Source.File); producer != nil && s.record(producer) == nil {
		if last := s.lastUses[producer][manifest.NewObject(object.Node()).ID]; last != nil {
			return last
		}
	}
	key := useKey{object: object}
	if s.uses[key] == nil {
		s.uses[key] = &use{before: edit.Detached(object.Node())}
	}
	return s.uses[key]
}

func (s *sources) recordUse(e *entry, applied loop.Application, previous *use) *use {
	document := max(0, slices.IndexFunc(e.patch.Documents, func(node *yaml.Node) bool {
		return applied.Written != nil && e.patch.Pos(node.Line).Line == applied.Written.Line
	}))
	i := slices.IndexFunc(s.patches, func(p *patch) bool { return p.file == e.patch && p.index == document })
	if i < 0 {
		i, s.patches = len(s.patches), append(s.patches, &patch{file: e.patch, index: document})
	}
	key := useKey{s.patches[i], e, s.kustomization(applied.Host), previous, applied.Object}
	if s.uses[key] == nil {
		u := &use{patch: key.patch, entry: e, host: key.host, before: edit.Detached(applied.Object.Node()), previous: previous, serial: len(s.uses)}
		s.uses[key], key.patch.uses, e.uses = u, append(key.patch.uses, u), append(e.uses, u)
		u.host.met = append(u.host.met, e)
		e.selector.selected(s.newVersion(u.before))
	}
	return s.uses[key]
}

// recordSelection notes the objects that a replacement chose from, or that a patch matched none of.
func (s *sources) recordSelection(selection loop.Selection, complete bool) {
	if selection.Step.Kind == loop.Replacement {
		if r := s.replacementsOf(selection.Step); r != nil {
			for _, object := range selection.Among {
				if !slices.Contains(r.among, object.Node()) && s.isEditable(object) {
					r.among = append(r.among, object.Node())
				}
			}
		}
	} else if e := s.entryOf(selection.Step); e != nil && complete {
		for _, object := range selection.Among {
			s.meet(&e.selector, manifest.Get(e.node, "target"), object.Node())
		}
	}
}
