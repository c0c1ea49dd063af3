package loop

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/types"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func (l layer) applyPatches() error {
	return each(l.k.Spec.Patches, func(i int, entry types.Patch) error {
		step := l.entry(MergePatch, "patches", i)
		if entry.Patch != "" {
			step.Source = l.k.InlineAt("patches", strconv.Itoa(i), "patch")
		}
		return l.runPlugin(step, "PatchTransformer", func() error { return l.applyPatch(step, entry) })
	})
}

// openPatch sets the step's source to the file at path, unless the patch is inline.
func (l layer) openPatch(step *Step, path string) (err error) {
	switch {
	case path == "" && step.Source == nil:
		return errors.New("it has neither a path nor a patch")
	case path != "" && step.Source != nil:
		return errors.New("it has both a path and a patch")
	case path != "":
		step.Source, err = l.graph.OpenYAML(l.k, path)
	}
	if err == nil && l.k.IsAddon {
		step.Pos.File = step.Source.File
	}
	return err
}

// applyPatch applies an entry of patches, which holds merge patches or one JSON patch.
func (l layer) applyPatch(step *Step, entry types.Patch) error {
	step.Target = entry.Target
	if err := l.openPatch(step, entry.Path); err != nil {
		return err
	}
	text := step.Source.Data
	if entry.Path == "" {
		text = []byte(strings.TrimSpace(throughConfig(entry.Patch)))
	}
	var patches []document
	var notObjects error
	if step.Source.IsList() && len(step.Source.Documents[0].Content) > 0 {
		step.Kind = JSONPatch
	} else {
		patches, notObjects = l.read(step.Source, text)
	}
	if step.Kind == JSONPatch || notObjects != nil {
		operations, err := l.decodeOperations(text)
		if err != nil {
			return cmp.Or(notObjects, err)
		}
		if operations == nil {
			return nil
		}
		return l.applyOperations(step, operations, true)
	}
	return l.applyMerges(step, patches, entry)
}

// applyMerges applies the documents of an entry of patches: each to the object that it names, or one to the target.
func (l layer) applyMerges(step *Step, patches []document, entry types.Patch) error {
	if len(patches) == 0 {
		return nil
	}
	options := *cmp.Or(entry.Options, &types.PatchArgs{})
	if entry.Target == nil {
		return each(patches, func(_ int, patch document) error { return l.mergeIntoNamed(step, patch, options, false) })
	}
	if len(patches) > 1 {
		return errors.New("a patch that has a target may hold only one document")
	}
	selected, err := l.selectFor(step)
	if err != nil {
		return err
	}
	change := Change{Step: step, Written: patches[0].written}
	if err := l.edit(l.withNamesakes(selected), l.merging(patches[0].content, options, true), change); err != nil {
		return err
	}
	return l.checkDistinct()
}

// throughConfig returns a text as a plugin gets it. On its way through JSON and YAML, rare characters change.
func throughConfig(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x7f }) {
		return text
	}
	var config struct{ Text string }
	if err := k8syaml.Unmarshal(asConfig(map[string]string{"text": text}), &config); err != nil {
		panic(err) // run makes it the step's error
	}
	return config.Text
}

func (l layer) selectFor(step *Step) ([]int, error) {
	selected, err := Select(l.objects, *step.Target)
	pos := step.Pos
	if key, _ := manifest.Field(step.Config, "target"); key != nil {
		pos.Line = key.Line
	}
	l.noteSelection(step, pos, *step.Target, len(selected))
	return selected, err
}

// applyMergePatches applies patchesStrategicMerge, which kustomize takes as one plugin.
func (l layer) applyMergePatches() error {
	if len(l.k.Spec.PatchesStrategicMerge) == 0 {
		return nil
	}
	whole := l.step(MergePatch, "patchesStrategicMerge")
	refs := l.k.RefsUnder(whole.Field)
	return l.runPlugin(whole, "PatchStrategicMergeTransformer", func() error { return l.mergeAll(whole, refs) })
}

func (l layer) mergeAll(whole *Step, refs []source.Ref) error {
	total := 0
	for _, ref := range refs {
		step := &Step{Kind: MergePatch, Kustomization: l.k, Field: whole.Field, Pos: ref.Pos, Source: ref.Inline}
		err := l.run(step, func() error {
			applied, err := l.mergeEntry(step, ref)
			total += applied
			return err
		})
		if err != nil {
			return err
		}
	}
	if total == 0 {
		return errors.New("all of its patches are empty")
	}
	return nil
}

// mergeEntry applies the patches in one entry of patchesStrategicMerge, and counts them.
func (l layer) mergeEntry(step *Step, ref source.Ref) (applied int, err error) {
	if err := l.openPatch(step, ref.Value); err != nil {
		return 0, err
	}
	text := step.Source.Data
	if ref.Inline != nil {
		text = []byte(throughConfig(string(text)))
	}
	patches, err := l.read(step.Source, text)
	if err != nil {
		return 0, err
	}
	return len(patches), each(patches, func(_ int, patch document) error {
		if err := l.mergeIntoNamed(step, patch, types.PatchArgs{}, true); err != nil {
			return err
		}
		return l.checkDistinct()
	})
}

func (l layer) applyPatchPlugin(config pluginConfig) error {
	step := config.step
	step.Kind = MergePatch
	inlineAt := func(field string) *source.YAML {
		return slice.Find(config.refs, func(ref source.Ref) bool { return ref.Field[0] == field }).Inline
	}
	switch config.kind {
	case "PatchTransformer":
		var entry types.Patch
		if err := k8syaml.Unmarshal(config.text, &entry); err != nil {
			return err
		}
		step.Source = inlineAt("patch")
		return l.applyPatch(step, entry)
	case "PatchJson6902Transformer":
		step.Kind, step.Source = JSONPatch, inlineAt("jsonOp")
		return l.applyJSON6902(step, config.text)
	}
	if err := k8syaml.Unmarshal(config.text, &builtins.PatchStrategicMergeTransformerPlugin{}); err != nil {
		return fmt.Errorf("its config is not valid: %w", err)
	}
	return l.mergeAll(step, config.refs)
}
