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

// isAddon is true of a resource set, a chart and a workload.
func isAddon(o *project.Object) bool {
	return o.ID.Group == capi.AddonsGroup || !o.IsClusterAPI() && len(image.Containers(o.Node)) > 0
}

func (c *change) judgeChart(u *update) {
	for _, leaf := range within(u.leaves, "spec.version") {
		chart := cmp.Or(manifest.Text(u.now.Node, "spec", "chartName"), u.after.ID.Name)
		from := cmp.Or(manifest.Text(leaf.From), "latest")
		to := cmp.Or(manifest.Text(leaf.To), "latest")
		c.say(Changes, "The chart %s changes%s.", code(chart), fromTo(from, to)).
			advise("Applying the template upgrades it.").at(c.placeOf(u.stored, leaf))
	}
	c.say(Changes, "The addon %s changes in %s.", describe(u.after.ID), theFields).
		advise("Applying the template updates it.").about(c.fieldsOf(u, outside(u.leaves, "spec.version")))
}

// judgeAddon is for a workload, and for a ConfigMap or a Secret that may hold manifests.
func (c *change) judgeAddon(u *update) {
	for _, leaf := range u.leaves {
		hasOtherImages := c.judgeImages(u, leaf, checkAddon)
		if !hasOtherImages && (isAddon(u.after) || c.isInResourceSet(u.after)) {
			c.say(Changes, "The addon in %s changes.", describe(u.after.ID)).
				advise(checkAddon).at(c.placeOf(u.stored, leaf))
		}
	}
}

// judgeImages reports the images that change in a value, and whether there are any.
func (c *change) judgeImages(u *update, leaf diff.Leaf, advice string) bool {
	old, now := c.imagesOfLeaf(u.old, leaf, leaf.From), c.imagesOfLeaf(u.now, leaf, leaf.To)
	if slices.Equal(old, now) || !c.ShowSecrets && secret.At(leaf.Path, u.old.Node, u.now.Node).IsOpaque() {
		return false
	}
	c.compareImages(old, now, advice, func(name string) place {
		at := c.placeOf(u.stored, leaf)
		at.word = name
		return at
	})
	return true
}

// judgePatchedImages takes all patches of a class together, so that a manifest may move from one to another.
func (c *change) judgePatchedImages(k *classChange) {
	leaves := within(k.leaves, patchesPath.String())
	if len(leaves) == 0 {
		return
	}
	old, now := patchesPath.In(k.old.Node), patchesPath.In(k.now.Node)
	const advice = "It is in a patch of a ClusterClass, so running clusters get it too."
	c.compareImages(c.imagesIn(old), c.imagesIn(now), advice, func(name string) place {
		for _, leaf := range leaves {
			if slices.Contains(c.imagesIn(leaf.To), name) {
				at := c.placeOf(k.stored, leaf)
				at.word = name
				return at
			}
		}
		return c.placeOf(k.stored, leaves[0])
	})
}

// compareImages pairs the images by their last parts. For an image that is gone, placeOf gets "".
func (c *change) compareImages(old, now []string, advice string, placeOf func(name string) place) {
	gone := slice.Without(old, func(name string) bool { return slices.Contains(now, name) })
	added := slice.Without(now, func(name string) bool { return slices.Contains(old, name) })
	for _, name := range added {
		i := slices.IndexFunc(gone, func(other string) bool { return lastPartOf(other) == lastPartOf(name) })
		if i < 0 {
			c.say(Changes, "An addon now runs the image %s.", code(name)).advise(advice).at(placeOf(name))
			continue
		}
		c.say(Changes, "The addon image %s changes%s.", code(lastPartOf(name)), fromImageTo(gone[i], name)).
			advise(advice).at(placeOf(name))
		gone = slices.Delete(gone, i, i+1)
	}
	for _, name := range gone {
		c.say(Changes, "An addon no longer runs the image %s.", code(name)).advise(checkAddon).at(placeOf(""))
	}
}

// fromImageTo names only the tags, if nothing else differs.
func fromImageTo(from, to string) string {
	repository, _ := image.Split(to)
	if oldTag, isSameImage := strings.CutPrefix(from, repository+":"); isSameImage {
		return fromTo(oldTag, strings.TrimPrefix(to, repository+":"))
	}
	return fromTo(from, to)
}

// lastPartOf is an image's name without its registry and its version.
func lastPartOf(fullName string) string {
	name, _ := image.Split(fullName)
	return name[strings.LastIndex(image.Blank(name), "/")+1:]
}

// imagesOfLeaf returns the images in one side of a leaf: the value itself, or those of the manifests in its text.
func (c *change) imagesOfLeaf(object manifest.Object, leaf diff.Leaf, value *yaml.Node) []string {
	switch {
	case value == nil || value.Kind != yaml.ScalarNode:
		return nil
	case strings.HasSuffix(leaf.Path.String(), ".image") && len(image.Containers(object.Node)) > 0:
		return []string{placeholder.Plain(value.Value)}
	}
	return c.imagesIn(value)
}

// imagesIn returns the sorted images of the containers in a value, and of the manifests in its texts at any depth.
// Their variables are without defaults, which have a verdict of their own.
func (c *change) imagesIn(value *yaml.Node) (names []string) {
	if value == nil {
		return nil
	}
	for _, container := range image.Containers(value) {
		if name := manifest.Text(container, "image"); name != "" {
			names = append(names, placeholder.Plain(name))
		}
	}
	manifest.Walk(value, func(at manifest.Path, text *yaml.Node) {
		mayHoldImage := strings.Contains(text.Value, "containers") || strings.Contains(text.Value, "initContainers")
		if mayHoldImage && !secret.At(at, value).IsOpaque() {
			names = append(names, c.imagesInText(text.Value)...)
		}
	})
	return slice.Unique(names)
}

func (c *change) imagesInText(text string) []string {
	names, _ := c.images.Get(text, func() ([]string, error) {
		documents, _ := unfilled.Embedded(text) // any other text has no images
		return slice.FlatMap(documents, c.imagesIn), nil
	})
	return names
}

func (c *change) isInResourceSet(object *project.Object) bool {
	for _, set := range c.after.objects.OfKind(capi.ClusterResourceSet.Name) {
		for _, resource := range manifest.Items(manifest.Get(set.Node, "spec", "resources")) {
			if names(capi.Reference{Node: resource}, object.ID) {
				return true
			}
		}
	}
	return false
}
