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
	m := move{
		from: mergePatchesField, to: "patches", goesFirst: true, keepsEmpty: true,
		split: moveAll(asPatchesEntry), prepare: addPathToCommentedPatches,
	}
	c.noteSeveralPatches(file)
	if c.tryMove(file, m) != nil && !c.tryWithPatchFiles(file, m) {
		c.moveOrLeave(file, m)
	}
}

// noteSeveralPatches is for those who pin an old kustomize, which the proof does not cover. One note is enough.
func (c *conversion) noteSeveralPatches(file string) {
	for _, patch := range manifest.Items(valueOf(parse(c.text(file)), mergePatchesField)) {
		name, text := file, []byte(patch.Value)
		if !isInline(patch) {
			name = tree.Join(path.Dir(file), patch.Value)
			text = c.text(name)
		}
		documents, _ := manifest.Decode(name, text) // a malformed patch has failed the build
		if len(documents) > 1 && !c.hasNotedVersion {
			c.hasNotedVersion = true
			c.note(finding.In(name, "under patches, a file with several patches, such as this one, needs kustomize v5.2.1 or later"))
		}
	}
}

func isInline(patch *yaml.Node) bool {
	return strings.Contains(patch.Value, "\n") || strings.HasPrefix(patch.Value, "{")
}

func asPatchesEntry(patch *yaml.Node) *yaml.Node {
	if isInline(patch) {
		return manifest.Map(manifest.String("patch"), patch)
	}
	return manifest.Map(manifest.String("path"), patch)
}

// tryWithPatchFiles moves some inline patches to files. Under patches, kustomize trims an inline
// patch, which takes the last line break from a block of text at its end.
func (c *conversion) tryWithPatchFiles(file string, m move) bool {
	edits, names := draft{}, map[string]string{}
	m.split = moveAll(func(patch *yaml.Node) *yaml.Node {
		if !isInline(patch) || manifest.Equal(parse([]byte(patch.Value)), parse([]byte(strings.TrimSpace(patch.Value)))) {
			return asPatchesEntry(patch)
		}
		if names[patch.Value] == "" {
			kind := strings.ToLower(manifest.Text(parse([]byte(patch.Value)), "kind"))
			name := c.freeName(path.Dir(file), path.Base(kind)+"_patch", edits)
			names[patch.Value], edits[name] = path.Base(name), []byte(patch.Value)
		}
		inFile := edit.InPlaceOf(patch, names[patch.Value])
		return asPatchesEntry(inFile)
	})
	text, err := m.apply(file, c.text(file))
	return err == nil && len(edits) > 0 && c.try(edits.with(draft{file: text})) == nil
}

// convertJSONPatches moves to patches each patch that does the same there, and the others to transformers.
func (c *conversion) convertJSONPatches(file string) {
	if c.tryMove(file, move{from: jsonPatchesField, to: "patches", keepsEmpty: true, split: moveAll(unchanged)}) == nil {
		return
	}
	root, skipped := parse(c.text(file)), 0
	for range manifest.Items(valueOf(root, jsonPatchesField)) {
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
		c.note(finding.In(file, "JSON patches that would give another result under patches are under transformers instead"))
	}
}

func moveJSONPatch(index int, retarget func(target *yaml.Node)) move {
	return move{from: jsonPatchesField, to: "patches", split: func(_ *edit.File, list *yaml.Node) (moved, kept []*yaml.Node) {
		entry := list.Content[index]
		retarget(valueOf(entry, "target"))
		return []*yaml.Node{entry}, slices.Concat(list.Content[:index], list.Content[index+1:])
	}}
}

// retargetings are the ways to make a target select its object before the kustomization has renamed that.
func retargetings(root *yaml.Node) []func(target *yaml.Node) {
	setting := func(name string) string { return manifest.Text(valueOf(root, name)) }
	oldName := func(target *yaml.Node) {
		if name := valueOf(target, "name"); name != nil {
			name.Value = strings.TrimSuffix(strings.TrimPrefix(name.Value, setting("namePrefix")), setting("nameSuffix"))
		}
	}
	anyNamespace := func(target *yaml.Node) {
		if key, namespace := fieldOf(target, "namespace"); key != nil && namespace.Value == setting("namespace") {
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
		if key, _ := fieldOf(entry, "patch"); key != nil {
			key.Value = "jsonOp"
		}
		entry.Style &^= yaml.FlowStyle
		config := fmt.Sprintf("apiVersion: builtin\nkind: PatchJson6902Transformer\nmetadata:\n  name: json-patch-%d\n", i+1)
		// As an item of a list, the entry takes the comments above it along.
		for line := range strings.Lines(strings.TrimLeft(file.Extract(manifest.List(entry)), "\n")) {
			config += itemMargin().ReplaceAllString(line, "")
		}
		moved = append(moved, manifest.String(config))
	}
	return moved, nil
}

var itemMargin = memo.Regexp(`^[- ] `)

// freeName returns the path of a YAML file that is neither there nor among the new ones.
func (c *conversion) freeName(dir, stem string, created draft) string {
	name := path.Join(dir, stem+".yaml")
	for n := 2; c.text(name) != nil || created[name] != nil || c.files.IsDir(name); n++ {
		name = path.Join(dir, fmt.Sprintf("%s_%d.yaml", stem, n))
	}
	return name
}
