package convert

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// selector collects what a target of a patch or replacement met, to give it the right version.
type selector struct {
	versions    []string // that the selected objects will have
	oldVersion  string   // of an object that is not selected, but would be once it is converted
	concernsOld bool     // it names a converted kind, and its build has old objects
}

// update changes a selector's version so that it selects what it did before.
func (s *selector) update(node *yaml.Node) {
	version := manifest.Text(node, "version")
	versions := slice.Unique(s.versions)
	switch {
	case version == "":
	case slices.ContainsFunc(versions, func(each string) bool { return !matchesWhole(version, each) }):
		edit.SetText(node, "version", strings.Join(versions, "|"))
	case len(versions) == 0 && s.oldVersion != "":
		edit.SetText(node, "version", s.oldVersion)
	}
}

// matchesWhole applies one field of a selector. An empty field matches everything.
func matchesWhole(pattern, text string) bool {
	matched, _ := regexp.MatchString("^(?:"+pattern+")$", text) // kustomize has refused a bad pattern
	return matched || pattern == ""
}

// convertSelector updates the version in a selector, and returns the objects that it may select.
func (c *conversion) convertSelector(node *yaml.Node, among []*yaml.Node) (selected []*yaml.Node) {
	var found selector
	for _, object := range among {
		if c.meet(&found, node, object) {
			found.versions = append(found.versions, c.newVersion(object))
			selected = append(selected, object)
		}
	}
	found.update(node)
	return selected
}

// meet reports whether a selector matches an object by its group, version, kind and name.
func (c *conversion) meet(found *selector, node, object *yaml.Node) bool {
	id, kind := manifest.NewObject(object).ID, c.Rules.Old(object)
	_, version := resid.ParseGroupVersion(manifest.Text(object, "apiVersion"))
	allows := func(field, text string) bool { return matchesWhole(manifest.Text(node, field), text) }
	namesKind := func(converted *fieldrules.Kind) bool { return allows("kind", converted.Name) }
	found.concernsOld = found.concernsOld || kind != nil && slices.ContainsFunc(c.Rules.Kinds, namesKind)
	name := manifest.Text(node, "name")
	if !allows("kind", id.Kind) || !allows("group", id.Group) || name != id.Name && !allows("name", id.Name) {
		return false
	}
	if kind != nil && !allows("version", version) && allows("version", kind.To) {
		found.oldVersion = kind.From
	}
	return allows("version", version)
}

func (c *conversion) newVersion(object *yaml.Node) string {
	if kind := c.Rules.Old(object); kind != nil {
		return kind.To
	}
	_, version := resid.ParseGroupVersion(manifest.Text(object, "apiVersion"))
	return version
}
