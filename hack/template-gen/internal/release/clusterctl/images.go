package clusterctl

import (
	_ "crypto/sha256" // the digests that package reference accepts
	_ "crypto/sha512"
	"errors"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/distribution/reference"
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// checkImageNames parses the images as clusterctl does, which wants them in full, with the registry.
func (f *file) checkImageNames(workload manifest.Object) {
	for _, container := range image.Containers(manifest.Get(workload.Node, "spec", "template")) {
		node, written := manifest.Get(container, "image"), manifest.Text(container, "image")
		switch _, err := reference.ParseNamed(written); {
		case err == nil || hasVariable(node) || hasVariable(container):
		case written == "":
			f.report(container, "a container of %s has no image, which clusterctl refuses", describe(workload)).
				Then("give it one")
		case errors.Is(err, reference.ErrNameNotCanonical):
			f.report(node, "clusterctl refuses the image %q of %s, because it is not a full name",
				written, describe(workload)).
				Noting(finding.Pos{}, "a full name starts with the registry, as in docker.io/library/busybox").
				Then("set the full name with release.images or --image")
		default:
			f.report(node, "clusterctl cannot parse the image %.200q of %s", written, describe(workload)).
				Then("write it as registry.example/name:tag, with the name in lower case")
		}
	}
}

// pulled is what one container pulls.
type pulled struct {
	node *yaml.Node
	name string
	tag  string // "" if a digest or a variable decides
}

func pulledBy(container *yaml.Node) pulled {
	name, version := image.Split(manifest.Text(container, "image"))
	found := pulled{node: manifest.Get(container, "image"), name: shown(name)}
	switch {
	case name == "", strings.Contains(version, "@"), strings.Contains(version, standIn):
	case version != "":
		found.tag = version[1:]
	case !hasVariable(found.node):
		found.tag = "latest"
	}
	return found
}

func (p pulled) hasMovingTag() bool { return p.tag == "latest" || p.tag == "main" || p.tag == "master" }

// hasVersion allows the tag to lack the v, and to have _ or - for the + that no tag may hold.
func (p pulled) hasVersion(version string) bool {
	plain := strings.NewReplacer("+", "-", "_", "-")
	return plain.Replace(strings.TrimPrefix(p.tag, "v")) == plain.Replace(strings.TrimPrefix(version, "v"))
}

const setImage = `set the image that you publish in release.images, as in {%.200s: "REGISTRY/NAME:<< .Version >>"}`

// checkImageTags warns of an image that will be another one by the time a user installs the release.
func (f *file) checkImageTags(object manifest.Object) {
	for _, container := range image.Containers(object.Node) {
		if p := pulledBy(container); p.hasMovingTag() {
			f.report(p.node, "%s uses the image %.200s with the tag %s, which will point to another image after %s",
				describe(object), p.name, p.tag, f.Version).Then(setImage, p.name).AsWarning()
		}
	}
}

// checkManagers warns if the provider's own controller is not the one that was built for this version.
func (f *file) checkManagers() {
	hasOwn := slices.ContainsFunc(f.objects, func(object manifest.Object) bool {
		return slices.ContainsFunc(image.Containers(object.Node), func(container *yaml.Node) bool {
			return pulledBy(container).hasVersion(f.Version)
		})
	})
	for _, container := range image.Managers(f.objects) {
		p := pulledBy(container)
		var faults []string
		switch {
		case image.IsLoopback(p.name):
			faults = append(faults, "is in a loopback registry")
		case image.IsStaging(p.name):
			faults = append(faults, "is in a staging registry")
		}
		// The components may bundle another project's manager, at a release of its own.
		_, notVersion := semver.ParseTolerant(p.tag)
		isBundled := hasOwn && notVersion == nil
		if p.tag != "" && !p.hasVersion(f.Version) && !p.hasMovingTag() && !isBundled {
			faults = append(faults, "has the tag "+p.tag+" instead of "+f.Version)
		}
		if len(faults) > 0 {
			f.report(p.node, "the manager's image %.200s %s", p.name, strings.Join(faults, ", and ")).
				Then(setImage, p.name).AsWarning()
		}
	}
}
