package convert

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

const strategicMerge = "patchesStrategicMerge"

// kustomization is a kustomization file that is open for editing.
type kustomization struct {
	file *edit.File
	dir  string

	met             []*patchEntry               // the entries that worked on its objects, in the order of its build
	beforeComponent map[*yaml.Node][]hostEntry  // entries that prepare for an item of its components
	afterComponents []hostEntry                 // entries that finish the work of its components
	replaced        map[*yaml.Node][]*yaml.Node // entries of its lists, and those that take their place
}

// pathTo is how the kustomization names a file.
func (k *kustomization) pathTo(name string) string {
	relative, _ := filepath.Rel(filepath.FromSlash(k.dir), filepath.FromSlash(name)) // both are relative to the root
	return filepath.ToSlash(relative)
}

// finish puts the new entries in. Only patches can hold a JSON patch, and it runs after
// patchesStrategicMerge. So from the first JSON patch on, that list moves to patches.
func (k *kustomization) finish() {
	root := k.file.Documents[0]
	for _, list := range manifest.Fields(root) {
		if manifest.IsList(list) {
			k.replaceIn(list)
		}
	}
	moved := inBuildOrder(k.afterComponents)
	if merges := fieldOf(root, strategicMerge); manifest.IsList(merges) {
		first := slices.IndexFunc(merges.Content, manifest.IsMap)
		if len(moved) > 0 {
			first = 0
		}
		if first >= 0 {
			for _, item := range merges.Content[first:] {
				moved = append(moved, asEntry(item))
			}
			merges.Content = merges.Content[:first]
		}
	}
	if len(moved) > 0 {
		if !manifest.IsList(fieldOf(root, "patches")) {
			manifest.Set(root, "patches", manifest.List())
		}
		patches := fieldOf(root, "patches")
		patches.Content = slices.Concat(moved, patches.Content)
	}
	if len(moved)+len(k.replaced) > 0 {
		k.dropEmptyLists()
	}
}

func (k *kustomization) replaceIn(list *yaml.Node) {
	var items []*yaml.Node
	for _, item := range list.Content {
		if replacement, found := k.replaced[item]; found {
			items = append(items, replacement...)
		} else {
			items = append(items, item)
		}
	}
	list.Content = items
}

// dropEmptyLists leaves one if it is all there is, since kustomize refuses an empty kustomization.
func (k *kustomization) dropEmptyLists() {
	root := k.file.Documents[0]
	others := 0
	for key := range manifest.Fields(root) {
		if key.Value != "apiVersion" && key.Value != "kind" {
			others++
		}
	}
	manifest.DeleteFields(root, func(key, value *yaml.Node) bool {
		if others == 1 || !strings.HasPrefix(key.Value, "patches") || !manifest.IsList(value) || len(value.Content) > 0 {
			return false
		}
		others--
		return true
	})
}

// asEntry turns an item of patchesStrategicMerge into an entry of patches.
func asEntry(item *yaml.Node) *yaml.Node {
	switch {
	case manifest.IsMap(item):
		return item
	case strings.Contains(item.Value, "\n") || strings.HasPrefix(item.Value, "{"):
		return manifest.Map(manifest.String("patch"), item)
	}
	return manifest.Map(manifest.String("path"), item)
}
