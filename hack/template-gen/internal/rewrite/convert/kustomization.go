package convert

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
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
	relative, _ := filepath.Rel(k.dir, name) // both are relative to the root
	return filepath.ToSlash(relative)
}

// finish puts the new entries in. Only patches can hold a JSON patch, and it runs after
// patchesStrategicMerge. So from the first JSON patch on, that list moves to patches.
func (k *kustomization) finish() {
	root := k.file.Documents[0]
	for _, list := range manifest.Fields(root) {
		if manifest.IsList(list) {
			list.Content = slice.FlatMap(list.Content, k.inPlaceOf)
		}
	}
	moved := inBuildOrder(k.afterComponents)
	if merges := edit.Value(root, strategicMerge); manifest.IsList(merges) {
		first := slices.IndexFunc(merges.Content, manifest.IsMap)
		if len(moved) > 0 {
			first = 0
		}
		if first >= 0 {
			moved = append(moved, slice.Map(merges.Content[first:], edit.AsPatchesEntry)...)
			merges.Content = merges.Content[:first]
		}
	}
	if len(moved) > 0 {
		if !manifest.IsList(edit.Value(root, "patches")) {
			manifest.Set(root, "patches", manifest.List())
		}
		patches := edit.Value(root, "patches")
		patches.Content = slices.Concat(moved, patches.Content)
	}
	if len(moved)+len(k.replaced) > 0 {
		k.dropEmptyLists()
	}
}

func (k *kustomization) inPlaceOf(item *yaml.Node) []*yaml.Node {
	if replacement, found := k.replaced[item]; found {
		return replacement
	}
	return []*yaml.Node{item}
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
		if others == 1 || !strings.HasPrefix(key.Value, "patches") || !ops.IsEmptyCollection(value) {
			return false
		}
		others--
		return true
	})
}
