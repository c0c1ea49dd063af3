package impact

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const checkAddon = "Check whether your running clusters need the update too."

// changesInAddonList reports the resource sets and charts that come or go.
func (c *change) changesInAddonList() {
	isAddon := func(o *project.Object) bool { return o.ID.Group == capi.AddonsGroup }
	for _, o := range slice.Filter(c.added, isAddon) {
		c.say(Changes, "The addon %s is new.", describe(o.ID)).
			advise("Applying the template installs it on the clusters that it selects.").at(c.placeOfName(o))
	}
	for _, o := range slice.Filter(c.removed, isAddon) {
		c.say(Changes, "The addon %s is no longer in the template, so new clusters do not get it.", describe(o.ID)).
			advise("Running clusters keep it. Install it yourself if you need it.").at(c.placeOfRemoved(o))
	}
}

func (c *change) changesInChart(u *update) {
	for _, leaf := range within(u.leaves, "spec.version") {
		if leaf.From != nil && leaf.To != nil {
			chart := cmp.Or(manifest.Text(u.now.Node, "spec", "chartName"), u.after.ID.Name)
			c.say(Changes, "The chart %s changes from %s to %s.", code(chart), code(leaf.From.Value), code(leaf.To.Value)).
				advise("Applying the template upgrades it.").at(c.placeOf(u.stored, leaf))
		}
	}
	c.say(Changes, "The addon %s changes in %s.", describe(u.after.ID), theFields).
		advise("Applying the template updates it.").about(c.fieldsOf(u, outside(u.leaves, "spec.version"))...)
}

// changesInAddon reports the images that change in an object or in the manifests that it holds.
func (c *change) changesInAddon(u *update) {
	for _, leaf := range u.leaves {
		old, now := c.imagesIn(u.old, leaf, leaf.From), c.imagesIn(u.now, leaf, leaf.To)
		isHidden := !c.ShowSecrets && secret.At(leaf.Path, u.old.Node, u.now.Node).IsOpaque()
		switch at := c.placeOf(u.stored, leaf); {
		case !isHidden && !slices.Equal(old, now):
			c.changesInImages(old, now, at)
		case c.isInResourceSet(u.after):
			c.say(Changes, "The addon in %s changes.", describe(u.after.ID)).advise(checkAddon).at(at)
		}
	}
}

func (c *change) changesInImages(old, now []string, at place) {
	gone := slice.Filter(old, func(name string) bool { return !slices.Contains(now, name) })
	for _, name := range slice.Filter(now, func(name string) bool { return !slices.Contains(old, name) }) {
		repository, _ := image.Split(name)
		i := slices.IndexFunc(gone, func(other string) bool { return lastPartOf(other) == lastPartOf(name) })
		at.word = name
		if i < 0 {
			c.say(Changes, "An addon now runs the image %s.", code(name)).advise(checkAddon).at(at)
			continue
		}
		from, to := gone[i], name
		if strings.HasPrefix(from, repository+":") && strings.HasPrefix(to, repository+":") {
			from, to = from[len(repository)+1:], to[len(repository)+1:]
		}
		c.say(Changes, "The addon image %s changes from %s to %s.",
			code(lastPartOf(name)), code(from), code(to)).advise(checkAddon).at(at)
		gone = slices.Delete(gone, i, i+1)
	}
	at.word = ""
	for _, name := range gone {
		c.say(Changes, "An addon no longer runs the image %s.", code(name)).advise(checkAddon).at(at)
	}
}

// lastPartOf is an image's name without its registry and its version.
func lastPartOf(fullName string) string {
	name, _ := image.Split(fullName)
	return name[strings.LastIndex(image.Blank(name), "/")+1:]
}

// imagesIn returns the images in one side of a leaf, in order: the value itself, or those of the manifests in its text.
// Their variables are without defaults, which have a verdict of their own.
func (c *change) imagesIn(object manifest.Object, leaf diff.Leaf, value *yaml.Node) []string {
	switch {
	case value == nil || value.Kind != yaml.ScalarNode:
		return nil
	case strings.HasSuffix(leaf.Path.String(), ".image") && len(image.Containers(object.Node)) > 0:
		return []string{placeholder.Plain(value.Value)}
	case !strings.Contains(value.Value, "image"):
		return nil
	}
	names, _ := c.images.Get(value.Value, func() (names []string, _ error) {
		documents, _ := unfilled.Embedded(value.Value) // any other text has no images
		for _, document := range documents {
			for _, container := range image.Containers(document) {
				names = append(names, placeholder.Plain(manifest.Text(container, "image")))
			}
		}
		slices.Sort(names)
		return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" }), nil
	})
	return names
}

func (c *change) isInResourceSet(object *project.Object) bool {
	return slices.ContainsFunc(c.after.objects.OfKind(capi.ClusterResourceSet.Name), func(set *project.Object) bool {
		return slices.ContainsFunc(manifest.Items(manifest.Get(set.Node, "spec", "resources")), func(resource *yaml.Node) bool {
			kind, name := manifest.Text(resource, "kind"), manifest.Text(resource, "name")
			return kind == object.ID.Kind && placeholder.Same(name, object.ID.Name)
		})
	})
}
