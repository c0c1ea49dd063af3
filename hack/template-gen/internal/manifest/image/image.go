// Package image finds the containers of a provider's components, and reads their images.
// An image may hold placeholders.
package image

import (
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Containers returns the containers and the init containers in an object of any kind.
func Containers(object *yaml.Node) []*yaml.Node {
	var containers []*yaml.Node
	manifest.Walk(object, func(at manifest.Path, node *yaml.Node) {
		if n := len(at); n > 0 && (at[n-1] == "containers" || at[n-1] == "initContainers") {
			containers = append(containers, manifest.Items(node)...)
		}
	})
	return containers
}

// Managers returns the containers that are called manager, as clusterctl's contract
// asks of a provider's controller. If there is none, it returns each Deployment's first.
func Managers(objects []manifest.Object) []*yaml.Node {
	var named, first []*yaml.Node
	for _, object := range objects {
		containers := manifest.Items(manifest.Get(object.Node, "spec", "template", "spec", "containers"))
		if object.ID.Kind != "Deployment" || len(containers) == 0 {
			continue
		}
		first = append(first, containers[0])
		for _, container := range containers {
			if manifest.Text(container, "name") == "manager" {
				named = append(named, container)
			}
		}
	}
	if len(named) == 0 {
		return first
	}
	return named
}

// Blank overwrites each placeholder with as many underscores, so that its : / and = are not taken for the image's.
func Blank(text string) string {
	return placeholder.Unfilled.Replace(text, func(written string) string { return strings.Repeat("_", len(written)) })
}

// Split separates an image's name from its tag and digest, which keep their : or @.
// A registry's port belongs to the name.
func Split(image string) (name, version string) {
	blanked := Blank(image)
	last := strings.LastIndex(blanked, "/") + 1
	if at := strings.IndexAny(blanked[last:], ":@"); at >= 0 {
		return image[:last+at], image[last+at:]
	}
	return image, ""
}

// IsStaging reports whether the host or a project above the image has that word, as in gcr.io/k8s-staging-capi/manager.
func IsStaging(image string) bool {
	words := strings.FieldsFunc(path.Dir(Blank(image)), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.Contains(words, "staging")
}

// IsLoopback reports whether the image's registry is on the machine that pulls it.
func IsLoopback(image string) bool {
	registry, _, hasRegistry := strings.Cut(Blank(image), "/")
	if !hasRegistry {
		return false
	}
	host := (&url.URL{Host: registry}).Hostname()
	address, err := netip.ParseAddr(host)
	if err != nil {
		return host == "localhost" || strings.HasSuffix(host, ".localhost")
	}
	return address.IsLoopback() || address.IsUnspecified()
}
