package trace

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/replay"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// patched returns, before a patch is applied, its documents for each object that it will change.
func (t *tracer) patched(step *replay.Step, objects resmap.ResMap) map[*resource.Resource][]spelling {
	named := map[*resource.Resource][]spelling{}
	var selected []*resource.Resource
	if step.Target != nil {
		selected, _ = objects.Select(*step.Target) // the patch itself fails on a bad selector
		pos := step.Pos
		if key, _ := manifest.Field(step.Config, "target"); key != nil {
			pos.Line = key.Line
		}
		t.addSelection(Selection{Step: step, Pos: pos, Selector: *step.Target, Selected: len(selected)}, objects)
	}
	if step.Source == nil {
		return named
	}
	for _, patch := range manifest.Objects(step.Source.Documents) {
		if step.Target == nil {
			selected = nil
			if object, err := objects.GetById(replay.ResID(patch)); err == nil {
				selected = append(selected, object)
			}
		}
		for _, object := range selected {
			named[object] = append(named[object], spelling{value: withoutAddress(patch.Node), line: patch.Node.Line})
		}
	}
	return named
}

// withoutAddress drops the fields by which a merge patch only names its object.
func withoutAddress(patch *yaml.Node) *yaml.Node {
	metadata := with(with(manifest.Get(patch, "metadata"), "name", nil), "namespace", nil)
	return with(with(with(patch, "metadata", metadata), "apiVersion", nil), "kind", nil)
}

func (t *tracer) addSelection(selection Selection, objects resmap.ResMap) {
	if selection.Selected == 0 {
		for _, object := range objects.Resources() {
			now := manifest.NewObject(object.YNode())
			candidate := Candidate{ID: now.ID, APIVersion: now.APIVersion}
			if history := t.records[object].writes(); len(history) > 0 {
				candidate.Origin = history[0].Pos
			}
			selection.Candidates = append(selection.Candidates, candidate)
		}
	}
	t.template.Selections = append(t.template.Selections, selection)
}

// replacementsOf returns the replacements of a step as they are written, and their file.
func replacementsOf(step *replay.Step) (file string, replacements []*yaml.Node) {
	file, holder := step.Pos.File, step.Config
	if step.Source != nil && len(step.Source.Documents) > 0 {
		file, holder = step.Source.File, manifest.Expand(step.Source.Documents[0])
	}
	if list := manifest.Get(holder, "replacements"); list != nil {
		holder = list
	}
	if holder == nil || holder.Kind == yaml.SequenceNode {
		return file, manifest.Items(holder)
	}
	return file, []*yaml.Node{holder}
}

func (t *tracer) selectForReplacements(step *replay.Step, objects resmap.ResMap) {
	file, replacements := replacementsOf(step)
	for _, replacement := range replacements {
		for _, node := range manifest.Items(manifest.Get(replacement, "targets")) {
			var target types.TargetSelector
			text, err := yaml.Marshal(node)
			if err != nil || k8syaml.Unmarshal(text, &target) != nil || target.Select == nil {
				continue
			}
			selection := Selection{Step: step, Pos: finding.Pos{File: file, Line: node.Line}, Selector: *target.Select}
			for _, object := range objects.Resources() {
				if replacementSelects(&target, object) {
					selection.Selected++
				}
			}
			t.addSelection(selection, objects)
		}
	}
}

// replacementSelects differs from a patch's selector: it tries each earlier name
// of an object, and does not take no namespace for the default one.
func replacementSelects(target *types.TargetSelector, object *resource.Resource) bool {
	matchesMetadata := func(selector *types.Selector) bool {
		byLabel, _ := object.MatchesLabelSelector(selector.LabelSelector)
		byAnnotation, _ := object.MatchesAnnotationSelector(selector.AnnotationSelector)
		return byLabel && byAnnotation
	}
	rejects := func(selector *types.Selector) bool {
		return selector.LabelSelector+selector.AnnotationSelector != "" && matchesMetadata(selector)
	}
	regex, err := types.NewTargetSelectorRegex(target)
	ids := append([]resid.ResId{object.CurId()}, object.PrevIds()...)
	return err == nil && matchesMetadata(target.Select) && !slices.ContainsFunc(target.Reject, rejects) &&
		!regex.RejectsAny(ids) && slices.ContainsFunc(ids, regex.Selects)
}
