package releaserule

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file turns the containers that a rule changes into the keys images and imagePullPolicy.

const (
	versionAction     = "<< .Version >>"
	bareVersionAction = `<< .Version | trimPrefix "v" >>`
	// registryValue names the value for a registry that only CI knows.
	registryValue  = "Registry"
	registryAction = "<< ." + registryValue + " >>"
	dockerHub      = "docker.io/"
)

// container is a container as it is committed, and as the rule releases it.
type container struct {
	image, policy       string
	newImage, newPolicy string
	isManager           bool
}

// setImages takes each image that the rule changes, or sets to what it was.
func (c *components) setImages(containers []container, setByRule []string) {
	c.images = map[string]string{}
	isSet := func(found container) bool {
		return found.newImage != found.image || slices.Contains(setByRule, found.newImage)
	}
	if !slices.ContainsFunc(containers, isSet) {
		i := slices.IndexFunc(containers, func(found container) bool { return found.isManager })
		if i < 0 {
			c.missing = "init found no manager's image in " + c.name
			return
		}
		manager := &containers[i]
		if len(setByRule) == 0 {
			c.missing = "the release rule does not set the manager's image"
			c.addImage(manager.image, manager.image, true)
			return
		}
		manager.newImage = setByRule[len(setByRule)-1]
		remark := c.doubt
		if len(slice.Unique(setByRule)) == 1 && isEvidentlyMeant(*manager) {
			remark = c.note
		}
		remark("the rule sets an image, but its edit does not reach %s, which keeps %s; "+
			"release gives the manager the image that the rule meant", c.name, manager.image)
	}
	// If one image gets the version, a manager with a fixed tag is another project's.
	usesVersion := slices.ContainsFunc(containers, func(found container) bool {
		return strings.Contains(found.newImage, sampleNumber)
	})
	for _, found := range containers {
		if isSet(found) && found.image != "" {
			_, tag := image.Split(found.newImage)
			isOthers := usesVersion && semver.IsValid(strings.TrimPrefix(tag, ":"))
			c.addImage(found.image, found.newImage, found.isManager && !isOthers)
		}
	}
	for _, found := range containers {
		if name, _ := image.Split(found.image); !isSet(found) && c.images[name] != "" {
			c.doubt("the rule leaves one container with %s, and release does not", found.image)
		}
	}
}

// isEvidentlyMeant reports whether a container's new image has the version, and nobody could release the old one.
func isEvidentlyMeant(c container) bool {
	return strings.Contains(c.newImage, sampleNumber) && (image.IsLoopback(c.image) || image.IsStaging(c.image))
}

func (c *components) addImage(old, released string, isOwn bool) {
	oldName, _ := image.Split(old)
	name, tag := image.Split(released)
	c.images[oldName] = c.releasedName(oldName, name) + c.releasedTag(oldName, tag, isOwn)
}

// releasedTag puts the version into a tag. The provider's own image always gets it.
func (c *components) releasedTag(name, tag string, isOwn bool) string {
	if plain := unknown.WithoutUnset(tag); strings.HasSuffix(plain, sampleNumber) { // as in $(TAG)$(DIRTY)
		tag = plain
	}
	switch {
	case strings.Contains(tag, sampleNumber):
		tag = strings.NewReplacer(
			"v"+sampleVersion, versionAction, sampleVersion, versionAction, sampleNumber, bareVersionAction,
		).Replace(tag)
	case isOwn && isBareVersion(strings.TrimPrefix(tag, ":")):
		return ":" + bareVersionAction
	case isOwn:
		if unknown.IsOpen(tag) {
			c.doubt("the tag of %s depends on %s; init took it to be the version", name, unknown.Describe(tag))
		}
		return ":" + versionAction
	}
	if unknown.In(tag) {
		c.missing = cmp.Or(c.missing, "the tag of "+name+" depends on "+unknown.Describe(tag))
		return ":" + versionAction
	}
	return tag
}

// isBareVersion is true for a version without its v, such as 1.2.3.
func isBareVersion(text string) bool {
	return strings.Count(text, ".") >= 2 && semver.IsValid("v"+text)
}

// releasedName is the name of an image that users can pull. Where the rule tells none, it is a proposal.
func (c *components) releasedName(old, name string) string {
	if strings.Contains(name, sampleOwner) {
		name = c.withRepository(name)
	}
	host, _, hasHost := strings.Cut(name, "/")
	problem := ""
	switch {
	case unknown.In(name):
		problem = "depends on " + unknown.Describe(name)
	case image.IsLoopback(name) || strings.HasSuffix(host, ".local"):
		problem = name + " is in a local registry"
	case image.IsStaging(name):
		problem = name + " is in a staging registry"
	case !hasHost:
		problem = name + " names no registry"
	case !strings.ContainsAny(host, ".:"):
		c.note("the rule's image %s names no registry, which clusterctl needs; init took it to be on Docker Hub", name)
		return dockerHub + name
	default:
		return name
	}
	c.missing = cmp.Or(c.missing, "the release rule's image "+problem)
	if base := path.Base(name); !unknown.In(base) && base != "." && base != path.Base(sampleRepository) {
		return registryAction + "/" + base
	}
	return registryAction + "/" + path.Base(old)
}

// withRepository puts the repository's name on GitHub, as the path of the Go module tells it, in the sample's place.
func (c *components) withRepository(name string) string {
	module := strings.Replace(modulePath(c.repo), "sigs.k8s.io/", "github.com/kubernetes-sigs/", 1)
	names := strings.Split(strings.ToLower(module), "/")
	if len(names) < 3 || names[0] != "github.com" {
		return strings.Replace(name, sampleOwner, unknown.Expression("github.repository"), 1)
	}
	repository := names[1] + "/" + names[2]
	switch remotes := strings.ToLower(c.repo.Remotes); {
	case strings.Contains(remotes, repository):
	case strings.Contains(remotes, "github.com"):
		c.doubt("the image depends on the repository's name; init took %s from go.mod, but git has another", repository)
	default:
		c.note("the image depends on the repository's name; init took %s from go.mod", repository)
	}
	return strings.NewReplacer(sampleRepository, repository, sampleOwner, names[1]).Replace(name)
}

// setPolicy takes the pull policy that the rule gives, if release can give it to the same containers.
func (c *components) setPolicy(containers []container, isSetByRule bool) {
	for _, found := range containers {
		isValid := slices.Contains([]string{"Always", "IfNotPresent", "Never"}, found.newPolicy)
		if isValid && (found.newPolicy != found.policy || isSetByRule && found.isManager) {
			c.policy = cmp.Or(c.policy, found.newPolicy)
		}
	}
	for _, found := range containers {
		name, _ := image.Split(found.image)
		result := found.policy
		if c.images[name] != "" {
			result = cmp.Or(c.policy, found.policy)
		}
		if result != found.newPolicy {
			c.doubt("release does not give %s the pull policy that the rule gives it", found.image)
		}
	}
}
