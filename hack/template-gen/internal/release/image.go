package release

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/gotemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// imageChange is one --image.
type imageChange struct {
	from, to string
	used     bool
}

func parseImageChange(flag string, values vars.Values) (*imageChange, error) {
	filled, err := gotemplate.Render("--image", []byte(flag), values)
	if err != nil {
		return nil, err
	}
	at := strings.Index(blankVariables(string(filled)), "=")
	if at <= 0 || !regexp.MustCompile(`^[\w$][\w.:/@${}=+-]*[\w}]$|^\w$`).Match(filled[at+1:]) {
		return nil, finding.New("--image takes OLD=NEW, two image names, and got %.100q", flag).Then("write it as controller=registry.example/controller:v1.2.3")
	}
	return &imageChange{from: string(filled[:at]), to: string(filled[at+1:])}, nil
}

// blankVariables hides each ${VAR:=default}, whose marks are not the image's.
func blankVariables(text string) string {
	return regexp.MustCompile(`\$\{[^}\n]*\}`).ReplaceAllStringFunc(text, func(use string) string { return strings.Repeat("_", len(use)) })
}

// splitImage parts an image's name from its tag and digest. A registry's port belongs to the name.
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

// setImages changes the containers' images in the components, and no other byte.
func (c *content) setImages(flags []string, values vars.Values) error {
	if len(flags) == 0 {
		return nil
	}
	changes := make([]*imageChange, len(flags))
	for i, flag := range flags {
		var err error
		if changes[i], err = parseImageChange(flag, values); err != nil {
			return err
		}
	}
	seen := map[string]bool{}
	for _, a := range c.assets {
		if a.isComponents {
			if err := a.setImages(changes, seen); err != nil {
				return finding.Join(a.explain(err))
			}
		}
	}
	for _, change := range changes {
		if !change.used {
			return finding.New("--image: no container in the components has the image %q", change.from).
				Then("their images are %q", slices.Sorted(maps.Keys(seen)))
		}
	}
	return nil
}

func (a *asset) setImages(changes []*imageChange, seen map[string]bool) error {
	documents, err := manifest.Decode(a.source, a.data)
	if err != nil {
		return err
	}
	text := string(a.data)
	for _, node := range slices.Backward(containerImages(documents)) { // so that an edit moves no later one
		seen[node.Value] = true
		var image string
		for _, change := range changes {
			if changed, applies := change.apply(node.Value); applies {
				image, change.used = changed, true
			}
		}
		if image == "" {
			continue
		}
		if node.Style&^yaml.TaggedStyle == 0 && !isPlainAnywhere(image) {
			image = strconv.Quote(image)
		}
		start := manifest.Offset(text, node)
		if node.Anchor != "" { // whose name may hold the image's
			start += strings.Index(text[start:], "&") + 1 + len(node.Anchor)
		}
		at := strings.Index(text[start:], node.Value)
		if at < 0 || strings.Trim(text[start:start+at], " \t\r\n\"'|>+-") != "" {
			return finding.At(manifest.PosOf(a.source, node), "--image cannot change an image that is written this way").Then("write it on one line, without tags or escapes")
		}
		text = text[:start+at] + image + text[start+at+len(node.Value):]
	}
	a.data = []byte(text)
	return nil
}

// isPlainAnywhere reports whether an image stays a string without quotes, in brackets too.
func isPlainAnywhere(image string) bool {
	return !strings.ContainsAny(image, "{} ") && manifest.ScalarOf(&yaml.Node{Kind: yaml.ScalarNode, Value: image}).Type == "string"
}

// containerImages returns the image of each container, once each and in the order of the text.
func containerImages(documents []*yaml.Node) []*yaml.Node {
	var images []*yaml.Node
	for _, object := range manifest.Objects(documents) {
		manifest.Walk(object.Node, func(at manifest.Path, node *yaml.Node) {
			n := len(at)
			if n > 2 && at[n-1] == "image" && (at[n-3] == "containers" || at[n-3] == "initContainers") && node.Kind == yaml.ScalarNode {
				images = append(images, node)
			}
		})
	}
	// An alias expands to a copy. What is edited is the scalar as it is written.
	written := map[[2]int]*yaml.Node{}
	for _, document := range documents {
		manifest.Walk(document, func(_ manifest.Path, node *yaml.Node) {
			if node.Kind == yaml.ScalarNode {
				written[[2]int{node.Line, node.Column}] = node
			} else if node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.ScalarNode {
				written[[2]int{node.Line, node.Column}] = node.Alias
			}
		})
	}
	for i, node := range images {
		images[i] = cmp.Or(written[[2]int{node.Line, node.Column}], node)
	}
	slices.SortFunc(images, func(a, b *yaml.Node) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return slices.Compact(images)
}
