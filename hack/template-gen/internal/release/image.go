package release

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/gotemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// imageChange is one entry of release.images, or one --image.
type imageChange struct {
	provider *provider
	from, to string
	origin   string      // "release.images" or "--image"
	pos      finding.Pos // zero for a flag
	matches  int
}

func (c *imageChange) isFlag() bool { return c.pos.File == "" }

// imageChanges lists the config's changes and then the flags'. The last one that matches an image wins.
func (p *provider) imageChanges(flags []string) ([]*imageChange, error) {
	var changes []*imageChange
	images := p.settings.Images
	for _, from := range slices.Sorted(maps.Keys(images)) { // a name sorts before the same name with a tag
		change := &imageChange{provider: p, from: from, to: images[from], origin: "release.images"}
		change.pos = p.settings.Pos("images", from)
		changes = append(changes, change)
	}
	for _, flag := range flags {
		at := strings.Index(image.Blank(flag), "=")
		if at <= 0 {
			return nil, finding.New("--image takes OLD=NEW, and got %.100q", flag).
				Then("write it as controller=registry.example/controller:v1.2.3")
		}
		changes = append(changes, &imageChange{provider: p, from: flag[:at], to: flag[at+1:], origin: "--image"})
	}
	for _, change := range changes {
		for _, text := range []*string{&change.from, &change.to} {
			filled, err := gotemplate.Render(change.origin, []byte(*text), p.values)
			if err != nil {
				problem := finding.All(err)[0]
				return nil, finding.At(change.pos, "%s: %s", change.origin, problem.Cause).Then("%s", problem.Next)
			}
			*text = string(filled)
		}
		if !regexp.MustCompile(`^\w([\w.:/@+-]*\w)?$`).MatchString(image.Blank(change.to)) {
			return nil, finding.At(change.pos, "%s: %.100q is not an image name", change.origin, change.to).
				Then("write the new image as registry.example/controller:v1.2.3")
		}
	}
	return changes, nil
}

// apply follows kustomize's images: a NEW without a tag or digest keeps the old one.
func (c *imageChange) apply(old string) (string, bool) {
	name, version := image.Split(old)
	if c.from != name && c.from != old {
		return "", false
	}
	_, own := image.Split(c.to)
	isWholeVariable := placeholder.Variable.Starts(c.to) && !strings.Contains(image.Blank(c.to), "/")
	if own != "" || isWholeVariable {
		version = ""
	}
	return c.to + version, true
}

// setImages changes the images and pull policies of the containers in the components, and no other byte.
// A change that providers share, from a flag or from the keys beside `providers`, needs to match in only one.
func setImages(providers []*provider, flags []string) error {
	var all []*imageChange
	seen := map[string]bool{}
	for _, p := range providers {
		changes, err := p.imageChanges(flags)
		if err != nil {
			return err
		}
		if err := p.applyImages(changes, seen); err != nil {
			return err
		}
		all = append(all, changes...)
		if change := ambiguousFlag(all); change != nil {
			return finding.New("--image %s would give one image to providers for which the config names different ones",
				change.from).
				Then("put a value such as << .Registry >> into their images, and set it with --set")
		}
	}
	for _, change := range all {
		isUsed := slices.ContainsFunc(all, func(same *imageChange) bool {
			return same.pos == change.pos && same.from == change.from && same.matches > 0
		})
		if !isUsed {
			return finding.At(change.pos, "%s: no container in the components has the image %q",
				change.origin, change.from).
				Then("use one of their images: %q", slices.Sorted(maps.Keys(seen)))
		}
	}
	return nil
}

// ambiguousFlag returns an --image whose OLD is another program in each provider, as kubebuilder's "controller" is.
func ambiguousFlag(changes []*imageChange) *imageChange {
	for _, flag := range changes {
		if !flag.isFlag() || flag.matches == 0 {
			continue
		}
		name, _ := image.Split(flag.from)
		owners, programs := map[*provider]bool{}, map[string]bool{}
		for _, change := range changes {
			if from, _ := image.Split(change.from); from == name && !change.isFlag() {
				owners[change.provider], programs[change.to] = true, true
			}
		}
		if len(owners) > 1 && len(programs) > 1 {
			return flag
		}
	}
	return nil
}

// applyImages edits the provider's components, and adds the images that they had to seen.
func (p *provider) applyImages(changes []*imageChange, seen map[string]bool) error {
	if len(changes) == 0 && p.settings.ImagePullPolicy == "" {
		return nil
	}
	hasContainer := false
	for _, a := range slice.Filter(p.assets, func(a *asset) bool { return a.isComponents }) {
		file, err := edit.Parse(a.source, a.data)
		if err != nil {
			return finding.Join(a.locate(finding.All(err)))
		}
		for _, container := range slice.FlatMap(file.Documents, image.Containers) {
			if old := manifest.Text(container, "image"); old != "" {
				seen[old], hasContainer = true, true
				p.editContainer(container, old, changes)
			}
		}
		edited, err := file.Bytes()
		if err != nil {
			return finding.Join(a.locate(finding.All(err)))
		}
		a.data = edited
	}
	if !hasContainer && len(changes) == 0 {
		at := p.settings.Pos("imagePullPolicy")
		return finding.At(at, "imagePullPolicy is set, but the components have no container").
			Then("remove it, or correct release.components")
	}
	return nil
}

func (p *provider) editContainer(container *yaml.Node, old string, changes []*imageChange) {
	getsPolicy := len(p.settings.Images) == 0
	for _, change := range changes {
		if changed, applies := change.apply(old); applies {
			edit.SetText(container, "image", changed)
			change.matches++
			getsPolicy = getsPolicy || !change.isFlag()
		}
	}
	if policy := p.settings.ImagePullPolicy; policy != "" && getsPolicy {
		const key = "imagePullPolicy"
		if manifest.Index(container, key) < 0 { // kustomize would put it right after the image
			at := manifest.Index(container, "image") + 2
			container.Content = slices.Insert(container.Content, at, manifest.String(key), manifest.String(policy))
		}
		edit.SetText(container, key, policy)
	}
}
