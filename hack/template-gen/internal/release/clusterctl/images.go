package clusterctl

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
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

// checkImageNames applies the grammar of image references. clusterctl also wants them in full, with the registry.
func (f *file) checkImageNames(workload manifest.Object) {
	const (
		label     = `[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?`
		host      = `(` + label + `(\.` + label + `)*|\[[a-fA-F0-9:]+\])(:[0-9]+)?`
		element   = `[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*`
		digest    = `@(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})`
		reference = `^(` + host + `/)?` + element + `(/` + element + `)*(:\w[\w.-]{0,127})?(` + digest + `)?$`
	)
	for _, container := range Containers(manifest.Get(workload.Node, "spec", "template")) {
		node, image := manifest.Get(container, "image"), manifest.Text(container, "image")
		registry, rest, hasSlash := strings.Cut(image, "/")
		switch {
		case hasVariable(node) || hasVariable(container):
		case image == "":
			f.report(container, "a container of %s has no image, which clusterctl refuses", describe(workload)).Then("give it one")
		case !regexp.MustCompile(reference).MatchString(image):
			f.report(node, "clusterctl cannot parse the image %.200q of %s", image, describe(workload)).Then("write it as registry.example/name:tag, with the name in lower case")
		case !hasSlash || !strings.ContainsAny(registry, ".:") && registry != "localhost" && registry == strings.ToLower(registry),
			registry == "index.docker.io", registry == "docker.io" && !strings.Contains(rest, "/"):
			f.report(node, "clusterctl refuses the image %q of %s, because it is not a full name", image, describe(workload)).
				Noting(finding.Pos{}, "a full name starts with the registry, as in registry.example/manager or docker.io/library/busybox").
				Then("set the full name with release.images or --image")
		}
	}
}

// checkImageTags warns of an image that will be another one by the time a user installs the release.
func (f *file) checkImageTags(object manifest.Object, version string) {
	for _, container := range Containers(object.Node) {
		node, image := manifest.Get(container, "image"), manifest.Text(container, "image")
		_, tag, isTagged := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
		if !isTagged && image != "" && !hasVariable(node) {
			tag = "latest"
		}
		if slices.Contains([]string{"latest", "main", "master"}, tag) {
			name := strings.ReplaceAll(strings.TrimSuffix(image, ":"+tag), placeholder, "${…}")
			f.report(node, "%s uses the image %.200s with the tag %s, which will point to another image after %s", describe(object), name, tag, version).
				Then("add this to release.images, with the name that you publish: %.200s: %.200s:<< .Version >>", name, name).AsWarning()
		}
	}
}
