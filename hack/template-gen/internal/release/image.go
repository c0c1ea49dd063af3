package release

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/gotemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// imageChange is one entry of release.images, or one --image.
type imageChange struct {
	from, to string
	origin   string      // "release.images" or "--image"
	pos      finding.Pos // zero for a flag
	used     bool
}

// imageChanges lists the config's changes and then the flags'. The last one that matches an image wins.
func (c *content) imageChanges(flags []string, values vars.Values) ([]*imageChange, error) {
	var changes []*imageChange
	images := c.config.Release.Images
	for _, from := range slices.Sorted(maps.Keys(images)) { // a name sorts before the same name with a tag
		changes = append(changes, &imageChange{from: from, to: images[from], origin: "release.images", pos: c.config.Pos("release", "images", from)})
	}
	for _, flag := range flags {
		at := strings.Index(blankVariables(flag), "=")
		if at <= 0 {
			return nil, finding.New("--image takes OLD=NEW, and got %.100q", flag).Then("write it as controller=registry.example/controller:v1.2.3")
		}
		changes = append(changes, &imageChange{from: flag[:at], to: flag[at+1:], origin: "--image"})
	}
	for _, change := range changes {
		for _, text := range []*string{&change.from, &change.to} {
			filled, err := gotemplate.Render(change.origin, []byte(*text), values)
			if err != nil {
				problem := finding.All(err)[0]
				return nil, finding.At(change.pos, "%s: %s", change.origin, problem.Cause).Then("%s", problem.Next)
			}
			*text = string(filled)
		}
		if !regexp.MustCompile(`^[\w$][\w.:/@${}=+-]*[\w}]$|^\w$`).MatchString(change.to) {
			return nil, finding.At(change.pos, "%s: %.100q is not an image name", change.origin, change.to).Then("write the new image as registry.example/controller:v1.2.3")
		}
	}
	return changes, nil
}

// blankVariables overwrites each ${VAR:=default}, so that its : and = are not taken for the image's.
func blankVariables(text string) string {
	return regexp.MustCompile(`\$\{[^}\n]*\}`).ReplaceAllStringFunc(text, func(use string) string { return strings.Repeat("_", len(use)) })
}

// splitImage separates an image's name from its tag and digest. A registry's port belongs to the name.
func splitImage(image string) (name, version string) {
	blanked := blankVariables(image)
	last := strings.LastIndex(blanked, "/") + 1
	if at := strings.IndexAny(blanked[last:], ":@"); at >= 0 {
		return image[:last+at], image[last+at:]
	}
	return image, ""
}

// apply follows kustomize's images: a NEW without a tag or digest keeps the old one.
func (c *imageChange) apply(image string) (string, bool) {
	name, version := splitImage(image)
	if c.from != name && c.from != image {
		return "", false
	}
	if _, own := splitImage(c.to); own != "" || strings.HasPrefix(c.to, "${") && !strings.Contains(blankVariables(c.to), "/") {
		version = ""
	}
	return c.to + version, true
}

// setImages changes the images and pull policies of the containers in the components, and no other byte.
func (c *content) setImages(flags []string, values vars.Values) error {
	changes, err := c.imageChanges(flags, values)
	if err != nil || len(changes) == 0 && c.config.Release.ImagePullPolicy == "" {
		return err
	}
	seen := map[string]bool{}
	for _, a := range c.assets {
		if !a.isComponents {
			continue
		}
		edited, err := c.editComponents(a, changes, seen)
		if err != nil {
			return finding.Join(a.locate(finding.All(err)))
		}
		a.data = edited
	}
	for _, change := range changes {
		if !change.used {
			return finding.At(change.pos, "%s: no container in the components has the image %q", change.origin, change.from).
				Then("use one of their images: %q", slices.Sorted(maps.Keys(seen)))
		}
	}
	if len(seen) == 0 {
		return finding.At(c.config.Pos("release", "imagePullPolicy"), "imagePullPolicy is set, but the components have no container").Then("remove it, or correct release.components")
	}
	return nil
}

// editComponents returns the changed text of one components asset, and adds the images that it had to seen.
func (c *content) editComponents(a *asset, changes []*imageChange, seen map[string]bool) ([]byte, error) {
	file, err := edit.Parse(a.source, a.data)
	if err != nil {
		return nil, err
	}
	for _, document := range file.Documents {
		for _, container := range clusterctl.Containers(document) {
			if image := manifest.Text(container, "image"); image != "" {
				seen[image] = true
				c.editContainer(container, image, changes)
			}
		}
	}
	return file.Bytes()
}

func (c *content) editContainer(container *yaml.Node, image string, changes []*imageChange) {
	getsPolicy := len(c.config.Release.Images) == 0
	for _, change := range changes {
		if changed, applies := change.apply(image); applies {
			edit.SetText(container, "image", changed)
			change.used, getsPolicy = true, getsPolicy || change.pos.File != ""
		}
	}
	if policy := c.config.Release.ImagePullPolicy; policy != "" && getsPolicy {
		const key = "imagePullPolicy"
		if edit.Index(container, key) < 0 { // kustomize would put it right after the image
			container.Content = slices.Insert(container.Content, edit.Index(container, "image")+2, manifest.String(key), manifest.String(policy))
		}
		edit.SetText(container, key, policy)
	}
}
