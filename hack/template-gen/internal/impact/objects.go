package impact

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// update is an object that both versions of a template have, and that is not written alike in them.
type update struct {
	before, after *project.Object
	stored
	isRefused bool // or fails otherwise, so that what would follow from it is not said
}

// pairObjects pairs by kind and name. The namespace does not count, since clusterctl sets it.
func (c *change) pairObjects() {
	c.removed = slices.Clone(c.before.objects.Objects)
	c.added = slices.Clone(c.after.objects.Objects)
	hasSameID := func(a, b manifest.ID) bool { return a == b }
	mayHaveSameName := func(a, b manifest.ID) bool {
		return a.Group == b.Group && a.Kind == b.Kind && c.variables.mayBeSameName(a.Name, b.Name)
	}
	for _, isSame := range []func(a, b manifest.ID) bool{hasSameID, mayHaveSameName} {
		var unpaired []*project.Object
		for _, after := range c.added {
			i := slices.IndexFunc(c.removed, func(before *project.Object) bool { return isSame(before.ID, after.ID) })
			if i < 0 {
				unpaired = append(unpaired, after)
				continue
			}
			if before := c.removed[i]; !manifest.Equal(before.Node, after.Node) {
				c.updates = append(c.updates, c.newUpdate(before, after))
			}
			c.removed = slices.Delete(c.removed, i, i+1)
		}
		c.added = unpaired
	}
}

func (c *change) newUpdate(before, after *project.Object) *update {
	return &update{before: before, after: after, stored: c.store(before.Manifest(), after.Manifest())}
}

// updateTo returns the update that has an object as its later version, or nil.
func (c *change) updateTo(after *project.Object) *update {
	return slice.Find(c.updates, func(u *update) bool { return u.after == after })
}

// heirOf returns the later version of an object that differs. For a removed one, that is a new object of its kind.
func (c *change) heirOf(before *project.Object) *project.Object {
	if slices.Contains(c.removed, before) {
		return slice.Find(c.added, isOfKind(before))
	}
	if u := slice.Find(c.updates, func(u *update) bool { return u.before == before }); u != nil {
		return u.after
	}
	return nil
}

func isOfKind(o *project.Object) func(*project.Object) bool {
	return func(other *project.Object) bool { return other.ID.Kind == o.ID.Kind }
}

func isTemplate(object manifest.Object) bool { return strings.HasSuffix(object.ID.Kind, "Template") }

func names(reference capi.Reference, id manifest.ID) bool {
	return reference.Target().Kind == id.Kind && placeholder.Same(reference.Target().Name, id.Name)
}

// isNamedBy reports whether one of some objects refers to another.
func isNamedBy(objects []*project.Object, id manifest.ID) bool {
	references := slice.FlatMap(slice.Map(objects, (*project.Object).Manifest), capi.References)
	return slices.ContainsFunc(references, func(reference capi.Reference) bool { return names(reference, id) })
}

// itemWith returns the item of a list whose key has a value, or nil.
func itemWith(list *yaml.Node, key, value string) *yaml.Node {
	for _, item := range manifest.Items(list) {
		if placeholder.Same(manifest.Text(item, key), value) {
			return item
		}
	}
	return nil
}

// missingItems names the items of an earlier list that a later one lacks: by a key, or else by their own text.
func missingItems(old, now *yaml.Node, key ...string) (names []string) {
	for _, item := range manifest.Items(old) {
		name := manifest.Text(item, key...)
		mayBeIt := func(other *yaml.Node) bool { return placeholder.MayEqual(name, manifest.Text(other, key...)) }
		if !slices.ContainsFunc(manifest.Items(now), mayBeIt) && !placeholder.Unfilled.MayBeAnything(now) {
			names = append(names, name)
		}
	}
	return names
}
