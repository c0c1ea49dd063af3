package convert

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// replacements is a file or an entry of replacements, and the objects that it chose from.
type replacements struct {
	file  *edit.File
	node  *yaml.Node
	among []*yaml.Node
}

func (c *conversion) convertReplacements(r *replacements) {
	all := []*yaml.Node{r.node}
	if list := manifest.Get(r.node, "replacements"); list != nil {
		all = list.Content
	} else if manifest.IsList(r.node) {
		all = r.node.Content
	}
	for _, replacement := range all {
		source := manifest.Get(replacement, "source")
		objects := c.convertSelector(source, r.among)
		if path := manifest.Get(source, "fieldPath"); path != nil {
			if paths := c.fieldPaths(r.file, path, objects, false); len(paths) > 0 {
				*path = *paths[0]
			}
		}
		targets := manifest.Get(replacement, "targets")
		for _, target := range manifest.Items(targets) {
			if !c.convertReplacementTarget(r, target) {
				targets.Content = slice.Without(targets.Content, func(item *yaml.Node) bool { return item == target })
			}
		}
	}
}

// convertReplacementTarget reports whether the target has a field left to write to.
func (c *conversion) convertReplacementTarget(r *replacements, target *yaml.Node) (stays bool) {
	objects := c.convertSelector(manifest.Get(target, "select"), r.among)
	for _, reject := range manifest.Items(manifest.Get(target, "reject")) {
		c.convertSelector(reject, r.among)
	}
	list := manifest.Get(target, "fieldPaths")
	if len(manifest.Items(list)) == 0 {
		return true
	}
	var paths []*yaml.Node
	for _, path := range list.Content {
		paths = append(paths, c.fieldPaths(r.file, path, objects, true)...)
		if slices.ContainsFunc(objects, func(object *yaml.Node) bool { return c.isOmitted(object, path.Value) }) {
			if !manifest.IsMap(manifest.Get(target, "options")) {
				manifest.Set(target, "options", manifest.Map())
			}
			manifest.Set(manifest.Get(target, "options"), "create", edit.Bool(true))
		}
	}
	list.Content = paths
	return len(paths) > 0 // without paths, kustomize would write to the name
}

// isOmitted reports whether an object has an empty field for a replacement to fill, and loses it.
func (c *conversion) isOmitted(object *yaml.Node, fieldPath string) bool {
	kind, path := c.Rules.Old(object), manifest.Path(utils.SmarterPathSplitter(fieldPath, "."))
	if kind == nil || path.In(object) == nil {
		return false
	}
	field := kind.Follow(path)
	return !field.Dropped && field.Path.In(c.Converted(object)) == nil
}

// fieldPaths returns the paths that take the place of one path of a replacement.
func (c *conversion) fieldPaths(file *edit.File, path *yaml.Node, objects []*yaml.Node, isTarget bool) []*yaml.Node {
	var paths []*yaml.Node
	if len(objects) == 0 {
		return []*yaml.Node{path}
	}
	add := func(elements manifest.Path) {
		node := edit.Copy(path)
		if !slices.Equal(elements, utils.SmarterPathSplitter(path.Value, ".")) {
			node.Value = joinFieldPath(elements)
		}
		if !slices.ContainsFunc(paths, func(known *yaml.Node) bool { return known.Value == node.Value }) {
			paths = append(paths, node)
		}
	}
	for _, object := range objects {
		field := fieldrules.Field{Path: utils.SmarterPathSplitter(path.Value, ".")}
		kind := c.Rules.Old(object)
		if kind != nil {
			field = kind.Follow(field.Path)
		}
		if field.Dropped {
			c.list(finding.At(file.Pos(path.Line),
				"this replacement names a field that is gone from %s in %s", kind.Name, kind.To).
				Then("check that nothing depends on %s", path.Value))
			continue
		}
		if field.Item != "" {
			item := "[" + field.Key + "=" + c.itemFilter(field, objects, isTarget) + "]"
			field.Path = field.Path.Key(item).Key(field.Value)
		}
		for _, elements := range append([]manifest.Path{field.Path}, field.Copies...) {
			add(elements)
		}
	}
	return paths
}

// itemFilter names one item of a list. In a target, kustomize takes the name as a regular
// expression that may match anywhere, so v would also match cloud-provider. Anchors
// prevent that, but only for an item that exists: kustomize creates a missing one from the text.
func (c *conversion) itemFilter(field fieldrules.Field, objects []*yaml.Node, isTarget bool) string {
	ambiguous := false
	for _, object := range objects {
		exists := false
		for _, item := range manifest.Items(field.Path.In(c.Converted(object))) {
			name := manifest.Text(item, field.Key)
			exists = exists || name == field.Item
			ambiguous = ambiguous || name != field.Item && strings.Contains(name, field.Item)
		}
		if !exists {
			return field.Item
		}
	}
	if ambiguous && isTarget {
		return "^" + field.Item + "$"
	}
	return field.Item
}

func joinFieldPath(path manifest.Path) string {
	path = slices.Clone(path)
	for i, element := range path {
		if strings.Contains(element, ".") && !strings.HasPrefix(element, "[") {
			path[i] = "[" + element + "]"
		}
	}
	return strings.Join(path, ".")
}
