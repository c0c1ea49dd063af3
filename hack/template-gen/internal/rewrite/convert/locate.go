package convert

import (
	"cmp"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file finds the steps of a build in the files that are open for editing.

func (c *conversion) kustomization(k *source.Kustomization) *kustomization {
	file, err := c.files.Open(k.File)
	if err != nil || k.IsAddon || file.IsEmpty() {
		file = &edit.File{Documents: []*yaml.Node{manifest.Map()}} // an addon has no kustomization to add to
	}
	if c.kustomizations[file] == nil {
		c.kustomizations[file] = &kustomization{
			file: file, dir: k.Dir,
			replaced: map[*yaml.Node][]*yaml.Node{}, beforeComponent: map[*yaml.Node][]hostEntry{},
		}
	}
	return c.kustomizations[file]
}

// locate returns the entry or the plugin config of a step, and the text that holds it.
func (c *conversion) locate(step *loop.Step) (*edit.File, *yaml.Node) {
	own := c.kustomization(step.Kustomization).file
	if step.Kustomization.IsAddon {
		return own, manifest.Map()
	}
	items := manifest.Items(edit.Value(own.Documents[0], step.Field))
	switch step.Field {
	case strategicMerge:
		isInline := step.Source.File == step.Pos.File
		return own, slice.Find(items, func(item *yaml.Node) bool {
			return item.Line == step.Pos.Line && (isInline || path.Base(item.Value) == path.Base(step.Source.File))
		})
	case "patches", "patchesJson6902", "replacements":
		return own, own.Find(step.Config)
	}
	var texts []*edit.File
	if file, err := c.files.Open(step.Pos.File); err == nil && file != own {
		texts = append(texts, file)
	}
	for _, item := range items {
		if inline, err := own.Within(item); err == nil && step.Pos.File == step.Kustomization.File {
			texts = append(texts, inline)
		}
	}
	for _, text := range slices.Backward(texts) {
		for _, config := range slices.Backward(text.Documents) {
			if text.Pos(config.Line).Line <= step.Pos.Line {
				return text, config
			}
		}
	}
	return nil, nil
}

// entryOf returns the entry of a step that is a patch. It is nil for any other step, and
// for a patch that cannot be edited.
func (c *conversion) entryOf(step *loop.Step) *patchEntry {
	if step.Kind != loop.MergePatch && step.Kind != loop.JSONPatch || step.Source == nil {
		return nil
	}
	if _, known := c.entriesByStep[step]; !known {
		c.entriesByStep[step] = c.findEntry(step)
	}
	return c.entriesByStep[step]
}

// findEntry returns the same entry for the same step of every build.
func (c *conversion) findEntry(step *loop.Step) *patchEntry {
	e := &patchEntry{owner: c.kustomization(step.Kustomization)}
	e.file, e.node = c.locate(step)
	if e.node == nil {
		return nil
	}
	e.patch = c.openPatch(e, step)
	if e.patch == nil {
		return nil
	}
	for _, known := range c.entries {
		if known.node == e.node && known.patch == e.patch {
			return known
		}
	}
	c.entries = append(c.entries, e)
	return e
}

func (c *conversion) openPatch(e *patchEntry, step *loop.Step) *edit.File {
	patch, err := c.files.Open(step.Source.File)
	if step.Source.File == step.Pos.File && !step.Kustomization.IsAddon {
		text := e.node
		for _, field := range []string{"patch", "patches", "jsonOp"} {
			text = cmp.Or(manifest.Get(e.node, field), text)
		}
		patch, err = e.file.Within(text)
	}
	if err != nil || patch.IsEmpty() {
		return nil
	}
	return patch
}

func (c *conversion) replacementsOf(step *loop.Step) *replacements {
	file, node := c.locate(step)
	if step.Source != nil {
		var err error
		file, err = c.files.Open(step.Source.File)
		if err != nil || file.IsEmpty() {
			return nil
		}
		node = file.Documents[0]
	}
	if node == nil {
		return nil
	}
	i := slices.IndexFunc(c.replacements, func(r *replacements) bool { return r.node == node })
	if i < 0 {
		i = len(c.replacements)
		c.replacements = append(c.replacements, &replacements{file: file, node: node})
	}
	return c.replacements[i]
}
