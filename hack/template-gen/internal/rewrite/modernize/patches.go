package modernize

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// convertPatches converts both old fields for patches. kustomize applies them in this order:
//
//	patchesStrategicMerge, patches, namespace, namePrefix, nameSuffix, labels, annotations,
//	patchesJson6902, replicas, images, replacements, transformers
func (c *conversion) convertPatches(file string) {
	if c.has(file, mergePatchesField) {
		c.convertMergePatches(file)
	}
	if c.has(file, jsonPatchesField) {
		c.convertJSONPatches(file)
	}
}

func (c *conversion) convertMergePatches(file string) {
	m := move{from: mergePatchesField, to: "patches", goesFirst: true, keepsEmpty: true}
	m.split = moveAll(edit.AsPatchesEntry)
	c.noteSeveralPatches(file)
	if c.tryMove(file, m) != nil && !c.tryWithPatchFiles(file, m) {
		c.moveOrLeave(file, m)
	}
}

// noteSeveralPatches is for those who pin an old kustomize, which the proof does not cover. One note is enough.
func (c *conversion) noteSeveralPatches(file string) {
	for _, patch := range c.entries(file, mergePatchesField) {
		name, text := file, []byte(patch.Value)
		if !edit.IsInlinePatch(patch) {
			name = tree.Join(path.Dir(file), patch.Value)
			text = c.text(name)
		}
		documents, _ := manifest.Decode(name, text) // a malformed patch has failed the build
		if len(documents) > 1 && !c.hasNotedVersion {
			c.hasNotedVersion = true
			c.note(finding.In(name,
				"under patches, a file with several patches, such as this one, needs kustomize v5.2.1 or later"))
		}
	}
}

// tryWithPatchFiles moves some inline patches to files. Under patches, kustomize trims an inline
// patch, which takes the last line break from a block of text at its end.
func (c *conversion) tryWithPatchFiles(file string, m move) bool {
	edits, names := draft{}, map[string]string{}
	isTaken := func(name string) bool { return c.text(name) != nil || edits[name] != nil || c.files.IsDir(name) }
	m.split = moveAll(func(patch *yaml.Node) *yaml.Node {
		written, trimmed := parse([]byte(patch.Value)), parse([]byte(strings.TrimSpace(patch.Value)))
		if !edit.IsInlinePatch(patch) || manifest.Equal(written, trimmed) {
			return edit.AsPatchesEntry(patch)
		}
		if names[patch.Value] == "" {
			kind := strings.ToLower(manifest.Text(written, "kind"))
			name := edit.FreeName(path.Join(path.Dir(file), path.Base(kind)+"_patch"), ".yaml", isTaken)
			names[patch.Value], edits[name] = path.Base(name), []byte(patch.Value)
		}
		return edit.AsPatchesEntry(edit.InPlaceOf(patch, names[patch.Value]))
	})
	text, err := m.apply(file, c.text(file))
	return err == nil && len(edits) > 0 && c.try(edits.with(draft{file: text})) == nil
}

// convertJSONPatches moves to patches each patch that does the same there, and the others to transformers.
func (c *conversion) convertJSONPatches(file string) {
	all := move{from: jsonPatchesField, to: "patches", keepsEmpty: true, split: moveAll(unchanged)}
	if c.tryMove(file, all) == nil {
		return
	}
	root, skipped := parse(c.text(file)), 0
	for range manifest.Items(edit.Value(root, jsonPatchesField)) {
		isMoved := slices.ContainsFunc(retargetings(root), func(retarget func(*yaml.Node)) bool {
			return c.tryMove(file, moveJSONPatch(skipped, retarget)) == nil
		})
		if !isMoved {
			skipped++
		}
	}
	if !c.has(file, jsonPatchesField) {
		return
	}
	c.moveOrLeave(file, move{from: jsonPatchesField, to: "transformers", goesFirst: true, split: asTransformers})
	if !c.has(file, jsonPatchesField) {
		c.note(finding.In(file,
			"JSON patches that would give another result under patches are under transformers instead"))
	}
}

func moveJSONPatch(index int, retarget func(target *yaml.Node)) move {
	split := func(_ *edit.File, list *yaml.Node) (moved, kept []*yaml.Node) {
		entry := list.Content[index]
		retarget(edit.Value(entry, "target"))
		return []*yaml.Node{entry}, slices.Concat(list.Content[:index], list.Content[index+1:])
	}
	return move{from: jsonPatchesField, to: "patches", split: split}
}

// retargetings are the ways to make a target select its object before the kustomization has renamed that.
func retargetings(root *yaml.Node) []func(target *yaml.Node) {
	setting := func(name string) string { return manifest.Text(edit.Value(root, name)) }
	oldName := func(target *yaml.Node) {
		if name := edit.Value(target, "name"); name != nil {
			name.Value = strings.TrimPrefix(name.Value, setting("namePrefix"))
			name.Value = strings.TrimSuffix(name.Value, setting("nameSuffix"))
		}
	}
	anyNamespace := func(target *yaml.Node) {
		if key, namespace := edit.Field(target, "namespace"); key != nil && namespace.Value == setting("namespace") {
			removeField(target, key)
		}
	}
	both := func(target *yaml.Node) {
		oldName(target)
		anyNamespace(target)
	}
	return []func(*yaml.Node){func(*yaml.Node) {}, oldName, anyNamespace, both}
}

// asTransformers writes each entry as the config of the plugin that kustomize runs for it.
func asTransformers(file *edit.File, list *yaml.Node) (moved, kept []*yaml.Node) {
	for i, entry := range manifest.Items(list) {
		if key, _ := edit.Field(entry, "patch"); key != nil {
			key.Value = "jsonOp"
		}
		entry.Style &^= yaml.FlowStyle
		config := fmt.Sprintf(transformerHeader, i+1)
		// As an item of a list, the entry takes the comments above it along.
		for line := range strings.Lines(strings.TrimLeft(file.Extract(manifest.List(entry)), "\n")) {
			config += itemMargin().ReplaceAllString(line, "")
		}
		moved = append(moved, manifest.String(config))
	}
	return moved, nil
}

const transformerHeader = "apiVersion: builtin\nkind: PatchJson6902Transformer\nmetadata:\n  name: json-patch-%d\n"

var itemMargin = memo.Regexp(`^[- ] `)
