package modernize

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// selectorFor returns the plainest selector that takes an object, and no object outside its group.
// A group is the objects that need the same write at one path.
func selectorFor(object *loop.Object, path manifest.Path, group, all []*loop.Object) (types.Selector, bool) {
	isInGroup := func(other *loop.Object) bool { return slices.Contains(group, other) }
	for _, candidate := range selectorsOf(object, path, len(group) > 1) {
		selected := slice.Filter(all, selects(candidate))
		if slices.Contains(selected, object) && slice.All(selected, isInGroup) {
			return candidate, true
		}
	}
	return types.Selector{}, false
}

// selectorsOf lists selectors for an object, from the widest to the narrowest.
func selectorsOf(object *loop.Object, path manifest.Path, isOneOfMany bool) (selectors []types.Selector) {
	ids := object.IDs()
	now := ids[len(ids)-1]
	kind := resid.Gvk{Kind: now.Kind}
	// As a var does, this also reaches an object that gets the annotation later, such as a new CRD.
	if len(path) == 3 && path[0] == "metadata" && path[1] == "annotations" {
		selectors = append(selectors,
			types.Selector{AnnotationSelector: path[2]},
			types.Selector{AnnotationSelector: path[2], ResId: resid.ResId{Gvk: kind}})
	}
	byKind := types.Selector{ResId: resid.ResId{Gvk: kind}}
	if isOneOfMany {
		selectors = append(selectors, byKind)
	}
	// A name is a pattern here. One that does not match itself, as with a placeholder in it, is the last resort.
	var escaped []types.Selector
	for _, id := range slices.Concat(withoutNamespaces(ids), ids) {
		for _, gvk := range []resid.Gvk{{Kind: id.Kind}, {Group: id.Group, Kind: id.Kind}} {
			byName := types.Selector{ResId: resid.ResId{Gvk: gvk, Name: id.Name, Namespace: id.Namespace}}
			selectors = append(selectors, byName)
			byName.Name, byName.Namespace = regexp.QuoteMeta(id.Name), regexp.QuoteMeta(id.Namespace)
			escaped = append(escaped, byName)
		}
	}
	return slices.Concat(selectors, []types.Selector{byKind}, escaped)
}

func withoutNamespaces(ids []resid.ResId) []resid.ResId {
	return slice.Map(ids, func(id resid.ResId) resid.ResId { return resid.ResId{Gvk: id.Gvk, Name: id.Name} })
}

// selects is kustomize's test for the target of a replacement, where the annotation selector is just a key.
func selects(selector types.Selector) func(*loop.Object) bool {
	pattern, err := types.NewTargetSelectorRegex(&types.TargetSelector{Select: &selector})
	return func(object *loop.Object) bool {
		key := selector.AnnotationSelector
		hasAnnotation := key == "" || manifest.Get(object.Node(), "metadata", "annotations", key) != nil
		return err == nil && hasAnnotation && slices.ContainsFunc(object.IDs(), pattern.Selects)
	}
}

// sourceFor names the object that a var reads from. That is its objref, unless an overlay has a second object that
// fits it.
func sourceFor(v *variable, all []*loop.Object) resid.ResId {
	ref, ids := v.spec.ObjRef, all[v.source].IDs()
	asWritten := resid.ResId{Gvk: ref.Gvk, Name: ref.Name, Namespace: ref.Namespace}
	for _, candidate := range slices.Concat([]resid.ResId{asWritten}, withoutNamespaces(ids), ids) {
		candidate.Gvk = ref.Gvk
		fitting := slice.Filter(all, func(object *loop.Object) bool {
			return slices.ContainsFunc(object.IDs(), func(id resid.ResId) bool {
				// Here every kind counts as having a namespace.
				id.Gvk = resid.Gvk{Group: id.Group, Version: id.Version, Kind: id.Kind}
				return id.IsSelectedBy(candidate)
			})
		})
		if slices.Equal(fitting, all[v.source:v.source+1]) {
			return candidate
		}
	}
	return asWritten
}

// targetPath writes the path to a field of an object. It finds a list's item by its name or its
// flag where it can, because an index would point at another item once the list changes.
func targetPath(object *yaml.Node, path manifest.Path) (text string) {
	for i, element := range path {
		if list := path[:i].In(object); manifest.IsList(list) {
			text += "." + itemPath(list, element)
		} else {
			text += "." + keyPath(element)
		}
	}
	return text
}

var (
	plainName = memo.Regexp(`^[A-Za-z][\w-]*$`)
	flagName  = memo.Regexp(`^--[\w-]+=`)
)

// itemPath minds that kustomize takes the text in brackets for a pattern, which may match within a longer text.
func itemPath(list *yaml.Node, index string) string {
	item := manifest.Path{index}.In(list)
	isOnlyMatch := func(text string, field ...string) bool {
		matches := func(other *yaml.Node) bool { return strings.Contains(manifest.Text(other, field...), text) }
		return text != "" && len(slice.Filter(list.Content, matches)) == 1
	}
	if name := plainName().FindString(manifest.Text(item, "name")); isOnlyMatch(name, "name") {
		return "[name=" + name + "]"
	}
	if flag := flagName().FindString(item.Value); isOnlyMatch(flag) {
		return "[=" + flag + "]"
	}
	return index
}

func keyPath(key string) string {
	switch {
	case !strings.Contains(key, "."):
		return key
	case strings.Contains(key, "="):
		return strings.ReplaceAll(key, ".", `\.`)
	}
	return "[" + key + "]"
}

var indexInBrackets = memo.Regexp(`^(.*)\[(\d+)\]$`)

// sourcePath rewrites the field path of a var for a replacement, which has ports.0 for ports[0].
func sourcePath(fieldPath string) (text string) {
	for _, element := range utils.SmarterPathSplitter(fieldPath, ".") {
		match := indexInBrackets().FindStringSubmatch(element)
		switch {
		case match != nil && match[1] == "":
			text += "." + match[2]
		case match != nil:
			text += "." + keyPath(match[1]) + "." + match[2]
		case strings.HasPrefix(element, "["):
			text += "." + element
		default:
			text += "." + keyPath(element)
		}
	}
	return text
}
