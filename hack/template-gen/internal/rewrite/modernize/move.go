package modernize

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// move takes entries from a deprecated field of a kustomization to a list.
type move struct {
	from, to  string
	goesFirst bool // before the entries that the list has
	// keepsEmpty renames a field without entries instead of removing it, for the commented-out entries below it.
	keepsEmpty bool
	split      splitFunc
}

// splitFunc returns the new entries for the old field's value, and the old entries that stay.
type splitFunc func(file *edit.File, value *yaml.Node) (moved, kept []*yaml.Node)

// moveAll is the split that turns each entry of a list into one new entry.
func moveAll(convert func(entry *yaml.Node) *yaml.Node) splitFunc {
	return func(_ *edit.File, list *yaml.Node) (moved, kept []*yaml.Node) {
		return slice.Map(manifest.Items(list), convert), nil
	}
}

func unchanged(entry *yaml.Node) *yaml.Node { return entry }

// apply returns the text of a kustomization after the move.
func (m move) apply(name string, text []byte) ([]byte, error) {
	if m.from == mergePatchesField {
		text = addPathToCommentedPatches(text)
	}
	file, err := edit.Parse(name, text)
	if err != nil {
		return nil, err
	}
	oldKey, value := edit.Field(file.Documents[0], m.from)
	moved, kept := m.split(file, value)
	switch {
	case len(moved)+len(kept) == 0 && !m.keepsEmpty:
		return withoutField(name, text, m.from)
	case oldKey != nil && len(kept) == 0:
		text = bringTogether(text, m.from, m.to, m.goesFirst)
	case len(moved) > 0:
		text = addEmptyList(text, m.to, m.from)
	}
	return alter(name, text, m.edit)
}

func (m move) edit(file *edit.File) {
	root := file.Documents[0]
	oldKey, oldValue := edit.Field(root, m.from)
	newKey, newValue := edit.Field(root, m.to)
	moved, kept := m.split(file, oldValue)
	entries := slices.Concat(manifest.Items(newValue), moved)
	if m.goesFirst {
		entries = slices.Concat(moved, manifest.Items(newValue))
	}
	switch {
	case len(kept) > 0 || oldKey == nil:
		setEntries(root, oldKey, kept)
		if newKey == nil && len(moved) > 0 { // in flow style, addEmptyList does nothing
			newKey = manifest.String(m.to)
			root.Content = append(root.Content, newKey, manifest.List())
		}
		setEntries(root, newKey, entries)
	case newKey == nil || m.goesFirst:
		removeField(root, newKey)
		oldKey.Value = m.to
		setEntries(root, oldKey, entries)
	default:
		removeField(root, oldKey)
		setEntries(root, newKey, entries)
	}
}

// setEntries gives a field a list. Without entries, the field stays as it is written.
func setEntries(root, key *yaml.Node, entries []*yaml.Node) {
	if len(entries) == 0 {
		return
	}
	at := slices.Index(root.Content, key) + 1
	if !manifest.IsList(root.Content[at]) {
		root.Content[at] = manifest.List()
	}
	list := root.Content[at]
	list.Content = entries
	if slices.ContainsFunc(entries, manifest.IsMap) {
		list.Style &^= yaml.FlowStyle
	}
}

func removeField(root, key *yaml.Node) {
	manifest.DeleteFields(root, func(each, _ *yaml.Node) bool { return each == key })
}

// alter returns the text of a file after a change.
func alter(name string, text []byte, change func(*edit.File)) ([]byte, error) {
	file, err := edit.Parse(name, text)
	if err != nil {
		return nil, err
	}
	change(file)
	return file.Bytes()
}

// parse returns the first document of a text, or nil.
func parse(text []byte) *yaml.Node {
	file, err := edit.Parse("", text)
	if err != nil || len(file.Documents) == 0 {
		return nil
	}
	return file.Documents[0]
}

// The deprecated fields.
const (
	basesField        = "bases"
	imageTagsField    = "imageTags"
	commonLabelsField = "commonLabels"
	mergePatchesField = "patchesStrategicMerge"
	jsonPatchesField  = "patchesJson6902"
	varsField         = "vars"
)

var deprecatedFields = []string{
	basesField, imageTagsField, commonLabelsField, mergePatchesField, jsonPatchesField, varsField,
}

// deprecatedIn returns the deprecated fields of a kustomization that are to be converted.
func deprecatedIn(text []byte) (found []string) {
	root := parse(text)
	for _, name := range deprecatedFields {
		key, value := edit.Field(root, name)
		// Such a key heads commented-out entries that the new field would refuse. kustomize does not warn of it.
		isHeading := key != nil && manifest.IsNull(value) && (name == commonLabelsField || name == varsField)
		isInBrokenYAML := root == nil && regexp.MustCompile(`(?m)^`+name+`:`).Match(text)
		if key != nil && !isHeading || isInBrokenYAML {
			found = append(found, name)
		}
	}
	return found
}

func (c *conversion) has(file, field string) bool {
	return slices.Contains(deprecatedIn(c.text(file)), field)
}

// entries returns those of a list in a kustomization, with the edits that were kept.
func (c *conversion) entries(file, field string) []*yaml.Node {
	return manifest.Items(edit.Value(parse(c.text(file)), field))
}
