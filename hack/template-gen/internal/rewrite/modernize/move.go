package modernize

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// move takes entries from a deprecated field of a kustomization to a list.
type move struct {
	from, to  string
	goesFirst bool // before the entries that the list has
	// keepsEmpty renames a field without entries instead of removing it, for the commented-out entries below it.
	keepsEmpty bool
	// split returns the new entries for the old field's value, and the old entries that stay.
	split func(file *edit.File, value *yaml.Node) (moved, kept []*yaml.Node)
	// prepare changes the text first, if it is set.
	prepare func(text []byte) []byte
}

// moveAll is the split that turns each entry of a list into one new entry.
func moveAll(convert func(entry *yaml.Node) *yaml.Node) func(*edit.File, *yaml.Node) (moved, kept []*yaml.Node) {
	return func(_ *edit.File, list *yaml.Node) (moved, kept []*yaml.Node) {
		for _, entry := range manifest.Items(list) {
			moved = append(moved, convert(entry))
		}
		return moved, nil
	}
}

func unchanged(entry *yaml.Node) *yaml.Node { return entry }

// apply returns the text of a kustomization after the move.
func (m move) apply(name string, text []byte) ([]byte, error) {
	if m.prepare != nil {
		text = m.prepare(text)
	}
	file, err := edit.Parse(name, text)
	if err != nil {
		return nil, err
	}
	oldKey, value := fieldOf(file.Documents[0], m.from)
	moved, kept := m.split(file, value)
	switch {
	case len(moved)+len(kept) == 0 && !m.keepsEmpty:
		return withoutField(name, text, m.from)
	case oldKey != nil && len(kept) == 0:
		text = bringTogether(text, m.from, m.to, m.goesFirst)
	case len(moved) > 0:
		text = addEmptyList(text, m.to, m.from)
	}
	file, err = edit.Parse(name, text)
	if err != nil {
		return nil, err
	}
	m.edit(file)
	return file.Bytes()
}

func (m move) edit(file *edit.File) {
	root := file.Documents[0]
	oldKey, oldValue := fieldOf(root, m.from)
	newKey, newValue := fieldOf(root, m.to)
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

// alter returns the text of a file after a change to its first document.
func alter(name string, text []byte, change func(root *yaml.Node)) ([]byte, error) {
	file, err := edit.Parse(name, text)
	if err != nil {
		return nil, err
	}
	change(file.Documents[0])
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

// fieldOf finds a field as kustomize does: whatever its case, and the last of two.
func fieldOf(node *yaml.Node, name string) (key, value *yaml.Node) {
	for each, eachValue := range manifest.Fields(node) {
		if strings.EqualFold(each.Value, name) {
			key, value = each, eachValue
		}
	}
	return key, value
}

func valueOf(node *yaml.Node, name string) *yaml.Node {
	_, value := fieldOf(node, name)
	return value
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

// deprecatedIn returns the deprecated fields of a kustomization that are to be converted.
func deprecatedIn(text []byte) (found []string) {
	root := parse(text)
	for _, name := range []string{basesField, imageTagsField, commonLabelsField, mergePatchesField, jsonPatchesField, varsField} {
		key, value := fieldOf(root, name)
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

// mapOf makes a mapping of strings, from keys and values in turn. It leaves out the empty values.
func mapOf(pairs ...string) *yaml.Node {
	mapping := manifest.Map()
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			manifest.Set(mapping, pair[0], manifest.String(pair[1]))
		}
	}
	return mapping
}
