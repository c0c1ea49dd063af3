package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/replay"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// recording is what the old builds did, each part once however many targets share it.
type recording struct {
	patches      []*patch
	entries      []*entry
	replacements []*replacements
	settings     []*edit.File

	kustomizations map[*edit.File]*kustomization
	uses           map[useKey]*use
	lastUses       map[*plan.Target]map[manifest.ID]*use
}

type useKey struct {
	patch    *patch
	entry    *entry
	host     *kustomization
	previous *use
	before   manifest.Fingerprint
}

func newRecording() recording {
	return recording{kustomizations: map[*edit.File]*kustomization{}, uses: map[useKey]*use{}, lastUses: map[*plan.Target]map[manifest.ID]*use{}}
}

func (s *sources) recordSteps(target *plan.Target, graph *source.Graph) error {
	last := map[*resource.Resource]*use{}
	var hosts []*source.Kustomization
	objects, err := replay.Watch(graph, func(step *replay.Step, objects resmap.ResMap, apply func() error) error {
		if !step.Kustomization.IsComponent() {
			hosts = append(hosts, step.Kustomization)
			defer func() { hosts = hosts[:len(hosts)-1] }()
		}
		var among []*yaml.Node
		for _, object := range objects.Resources() {
			among = append(among, object.YNode())
		}
		if step.Kind == replay.Replacement {
			s.recordReplacements(step, among)
		}
		if e := s.entryOf(step); e != nil {
			host := step.Kustomization
			if len(hosts) > 0 {
				host = hosts[len(hosts)-1]
			}
			for _, object := range among {
				s.meet(&e.selector, manifest.Get(e.node, "target"), object)
			}
			states := map[*resource.Resource]*yaml.Node{}
			for i, document := range e.patch.Documents {
				var selected []*resource.Resource
				if step.Target != nil {
					selected, _ = objects.Select(*step.Target)
				} else if object, err := objects.GetById(replay.ResID(manifest.NewObject(document))); err == nil {
					selected = append(selected, object)
				}
				for _, object := range selected {
					before := states[object]
					if before == nil {
						before = object.YNode()
					}
					last[object] = s.recordUse(e, i, host, before, among, last[object])
					if edit.IsMap(document) {
						states[object] = ops.Merge(before, document)
					}
				}
			}
		}
		count := objects.Size()
		if apply() != nil {
			s.foreign[target.Output] = true
		}
		if step.Kind == replay.Resource && step.Source != nil {
			for _, object := range objects.Resources()[count:] {
				last[object] = s.firstUse(step.Source.File, object.YNode())
			}
		}
		return nil
	})
	if err == nil {
		for _, object := range objects.Resources() {
			s.lastUses[target][manifest.NewObject(object.YNode()).ID] = last[object]
		}
	}
	return nil
}

// firstUse stands for an object as it is read from a file. In another target's output,
// its history goes on from that target's build.
func (s *sources) firstUse(file string, object *yaml.Node) *use {
	if s.rules.Old(object) == nil {
		return nil
	}
	if producer := s.runner.Plan.Producer(file); producer != nil && s.record(producer) == nil {
		if last := s.lastUses[producer][manifest.NewObject(object).ID]; last != nil {
			return last
		}
	}
	text, _ := manifest.Encode(object) // unlike a fingerprint, it tells the order of keys
	key := useKey{before: manifest.FingerprintOf(manifest.String(string(text)))}
	if s.uses[key] == nil {
		s.uses[key] = &use{before: edit.Detached(object)}
	}
	return s.uses[key]
}

func (s *sources) recordUse(e *entry, document int, host *source.Kustomization, object *yaml.Node, among []*yaml.Node, previous *use) *use {
	i := slices.IndexFunc(s.patches, func(p *patch) bool { return p.file == e.patch && p.index == document })
	if i < 0 {
		i, s.patches = len(s.patches), append(s.patches, &patch{file: e.patch, index: document})
	}
	key := useKey{s.patches[i], e, s.kustomization(host), previous, manifest.FingerprintOf(object)}
	u := s.uses[key]
	if u == nil {
		u = &use{patch: key.patch, entry: e, host: key.host, before: edit.Detached(object), previous: previous}
		s.uses[key], key.patch.uses, e.uses = u, append(key.patch.uses, u), append(e.uses, u)
		e.selector.selected(s.newVersion(object))
	}
	id := manifest.NewObject(object).ID
	u.hasTwin = u.hasTwin || slices.ContainsFunc(among, func(node *yaml.Node) bool {
		other := manifest.NewObject(node).ID
		return other != id && other.Kind == id.Kind && other.Name == id.Name
	})
	return u
}

func (s *sources) kustomization(k *source.Kustomization) *kustomization {
	file, err := s.files.Open(k.File)
	if err != nil || k.IsAddon {
		file = &edit.File{Documents: []*yaml.Node{edit.Map()}} // an addon directory has no kustomization to add to
	}
	if s.kustomizations[file] == nil {
		s.kustomizations[file] = &kustomization{file: file}
	}
	return s.kustomizations[file]
}

// entryOf returns the entry of a step that is a patch, or nil.
func (s *sources) entryOf(step *replay.Step) *entry {
	if step.Kind != replay.MergePatch && step.Kind != replay.JSONPatch || step.Source == nil {
		return nil
	}
	e := &entry{owner: s.kustomization(step.Kustomization), node: edit.Map()}
	e.file = e.owner.file
	if !step.Kustomization.IsAddon {
		var err error
		if e.file, err = s.files.Open(step.Pos.File); err != nil {
			return nil
		}
		if e.node = e.file.Find(step.Config); e.node == nil {
			return nil
		}
	}
	if i := slices.IndexFunc(s.entries, func(known *entry) bool { return known.node == e.node }); i >= 0 {
		return s.entries[i]
	}
	for key, list := range manifest.Fields(e.owner.file.Documents[0]) {
		if slices.Contains(manifest.Items(list), e.node) {
			e.field = key.Value
		}
	}
	if e.patch = s.openPatch(e, step.Source.File); e.patch == nil {
		return nil
	}
	s.entries = append(s.entries, e)
	return e
}

// openPatch opens the patch that an entry names or holds. It returns nil if that cannot be edited.
func (s *sources) openPatch(e *entry, file string) *edit.File {
	patch, err := s.files.Open(file)
	if err == nil && patch == e.file {
		text := e.node
		for _, field := range []string{"patch", "patches", "jsonOp"} {
			if inline := manifest.Get(e.node, field); inline != nil {
				text = inline
			}
		}
		patch, err = e.file.Within(text)
	}
	if err != nil || patch.IsEmpty() {
		return nil
	}
	return patch
}

func (s *sources) recordReplacements(step *replay.Step, among []*yaml.Node) {
	name := step.Pos.File
	if step.Source != nil {
		name = step.Source.File
	}
	file, err := s.files.Open(name)
	if err != nil || file.IsEmpty() {
		return
	}
	node := file.Documents[0]
	if step.Source == nil {
		node = file.Find(step.Config)
	}
	i := slices.IndexFunc(s.replacements, func(r *replacements) bool { return r.node == node })
	if i < 0 && node != nil {
		i, s.replacements = len(s.replacements), append(s.replacements, &replacements{file: file, node: node})
	}
	for _, object := range among {
		if node != nil {
			s.replacements[i].among = append(s.replacements[i].among, edit.Detached(object))
		}
	}
}
