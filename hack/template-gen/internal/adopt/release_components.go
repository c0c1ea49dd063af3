package adopt

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/semver"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// This file compares the components that a release rule writes with what their sources build.

// components is one components file of a release.
type components struct {
	name, dir string // where the rule writes it
	sources   []string
	isGuessed bool
	images    map[string]string
	policy    string
	missing   string   // what the rule does not tell about the images, which are then only a proposal
	notes     []string // how the result differs from the rule's
}

// container is a container as it is committed, and as the rule releases it.
type container struct {
	image, policy       string
	newImage, newPolicy string
	isManager           bool
}

// componentsOf returns nil for a file whose sources are unknown. edits are all that the rule writes.
func (r *repository) componentsOf(file shell.File, edits []shell.File) *components {
	c := &components{name: path.Base(file.Name), dir: path.Dir(file.Name)}
	var containers []container
	for _, part := range file.Parts {
		from := r.sourceOf(part)
		if from == "" {
			return nil
		}
		c.sources = append(c.sources, from)
		committed := cmp.Or(r.text[from], r.buildOf(from, sorted))
		if committed == "" || part.Text.Text == "" {
			c.notes = append(c.notes, "init could not build "+from+" as the rule does, so it read only the rule's edits of images")
			containers = append(containers, r.editedContainers(r.byDir[from], edits)...)
			continue
		}
		containers = append(containers, c.compare(committed, part.Text.Text)...)
	}
	if len(c.sources) == 0 {
		return nil
	}
	if file.Lost != "" && file.Text.Text != "" {
		c.notes = append(c.notes, "the rule does more to "+c.name+" than init can follow: "+file.Lost)
	}
	if hasOwnText(file) {
		c.notes = append(c.notes, "the rule adds text of its own to "+c.name+", and release does not")
	}
	c.setImages(containers, file.Images)
	c.setPolicy(containers, slices.ContainsFunc(edits, func(edit shell.File) bool {
		return edit.CopyOf == "" && len(edit.Images) == 0 && edit.Name != file.Name && strings.Contains(edit.Text.Text, "imagePullPolicy")
	}))
	return c
}

// hasOwnText reports whether a file holds more than its parts, with comments and --- lines around them.
func hasOwnText(file shell.File) bool {
	rest := file.Text.Text
	for _, part := range file.Parts {
		rest = strings.Replace(rest, part.Text.Text, "\n", 1)
	}
	return len(bareLines(rest)) > 0
}

// sourceOf finds the committed directory or file behind a part. The rule may build a copy of
// it, or a kustomization that it wraps around its build.
func (r *repository) sourceOf(part shell.Part) (best string) {
	if _, isFile := r.text[part.Source]; isFile || r.byDir[part.Source] != nil {
		return part.Source
	}
	objects, most := identities(part.Text.Text), 0.9
	for _, o := range r.overlays {
		likeness := 0.0
		if len(objects) > 0 {
			likeness = overlap(objects, identities(o.built))
		}
		if strings.HasSuffix(part.Source, "/"+o.dir) {
			likeness += 1 + float64(len(o.dir))/1000
		}
		if likeness > most || likeness == most && o.name() == usualDefault {
			best, most = o.dir, likeness
		}
	}
	return best
}

// compare pairs the containers of two texts, and notes what else differs.
func (c *components) compare(committed, released string) (containers []container) {
	before, _ := manifest.Parse("", []byte(committed)) // a text that is not YAML has no objects
	after, _ := manifest.Parse("", []byte(released))
	managers := image.Managers(before)
	var changed []string
	for _, object := range before {
		i := slices.IndexFunc(after, func(other manifest.Object) bool { return other.ID == object.ID })
		if i < 0 {
			changed = append(changed, object.ID.String())
			continue
		}
		containers = append(containers, takeContainers(object.Node, after[i].Node, managers)...)
		if !manifest.Equal(object.Node, after[i].Node) {
			changed = append(changed, object.ID.String())
		}
		after = slices.Delete(after, i, i+1)
	}
	for _, object := range after {
		changed = append(changed, object.ID.String())
	}
	if len(changed) > 0 {
		c.notes = append(c.notes, fmt.Sprintf("the rule changes more in %s than images and pull policies, and release does not: %s",
			c.name, finding.Clip(strings.Join(changed, ", "), 200)))
	}
	return containers
}

// takeContainers takes the images and the pull policies out of two versions of an object.
func takeContainers(before, after *yaml.Node, managers []*yaml.Node) (containers []container) {
	take := func(node *yaml.Node, key string) string {
		text := manifest.Text(node, key)
		if text != "" {
			manifest.Delete(node, key)
		}
		return text
	}
	released := image.Containers(after)
	for _, old := range image.Containers(before) {
		i := slices.IndexFunc(released, func(node *yaml.Node) bool { return manifest.Text(node, "name") == manifest.Text(old, "name") })
		if i < 0 {
			continue
		}
		found := container{
			image: take(old, "image"), policy: take(old, "imagePullPolicy"), isManager: slices.Contains(managers, old),
			newImage: take(released[i], "image"), newPolicy: take(released[i], "imagePullPolicy"),
		}
		if found.image+found.policy != "" {
			containers = append(containers, found)
		}
	}
	return containers
}

// editedContainers stands in for compare where an overlay cannot be built, as with a remote base.
// It compares the patches that the rule edits, and joins what they say of one container.
func (r *repository) editedContainers(o *overlay, edits []shell.File) []container {
	var manager container
	for _, file := range edits {
		if !o.hasRead(file.Name) {
			continue
		}
		for _, patched := range new(components).compare(r.text[file.Name], file.Text.Text) {
			if patched.isManager {
				manager = container{
					cmp.Or(manager.image, patched.image), cmp.Or(manager.policy, patched.policy),
					cmp.Or(manager.newImage, patched.newImage), cmp.Or(manager.newPolicy, patched.newPolicy), true,
				}
			}
		}
	}
	if manager.image == "" {
		return nil
	}
	return []container{manager}
}

// setImages takes each image that the rule changes, or sets to what it was.
func (c *components) setImages(containers []container, setByRule []string) {
	c.images = map[string]string{}
	isSet := func(found container) bool {
		return found.newImage != found.image || slices.Contains(setByRule, found.newImage)
	}
	manager := slices.IndexFunc(containers, func(found container) bool { return found.isManager })
	if !slices.ContainsFunc(containers, isSet) {
		switch {
		case manager < 0:
			c.missing = "init found no manager's image in " + c.name
			return
		case len(setByRule) == 0:
			c.missing = "the release rule does not set the manager's image"
			c.addImage(containers[manager].image, containers[manager].image, true)
			return
		}
		containers[manager].newImage = setByRule[len(setByRule)-1]
		c.notes = append(c.notes, "the rule sets an image, but its edit does not reach "+c.name+", which keeps "+containers[manager].image+
			"; release gives the manager the image that the rule meant")
	}
	// If one image gets the version, a manager with a fixed tag is another project's.
	usesVersion := slices.ContainsFunc(containers, func(found container) bool { return strings.Contains(found.newImage, sampleVersion[1:]) })
	for _, found := range containers {
		if isSet(found) && found.image != "" {
			_, tag := image.Split(found.newImage)
			isOthers := usesVersion && semver.IsValid(strings.TrimPrefix(tag, ":"))
			c.addImage(found.image, found.newImage, found.isManager && !isOthers)
		}
	}
}

const (
	versionAction = "<< .Version >>"
	// registryValue names the value for a registry that only CI knows.
	registryValue = "Registry"
)

// addImage notes what is missing if the new image cannot be published.
func (c *components) addImage(old, released string, isOwn bool) {
	name, tag := image.Split(released)
	switch {
	case strings.Contains(tag, sampleVersion):
		tag = strings.ReplaceAll(strings.ReplaceAll(tag, "v"+sampleVersion, sampleVersion), sampleVersion, versionAction)
	case strings.Contains(tag, sampleVersion[1:]):
		tag = strings.ReplaceAll(tag, sampleVersion[1:], `<< .Version | trimPrefix "v" >>`)
	case isOwn:
		tag = ":" + versionAction
	}
	oldName, _ := image.Split(old)
	if unknown.In(tag) {
		c.missing, tag = cmp.Or(c.missing, "the tag of "+oldName+" depends on "+unknown.Describe(tag)), ":"+versionAction
	}
	if problem := registryProblem(name); problem != "" {
		c.missing = cmp.Or(c.missing, problem)
		base := path.Base(name)
		if unknown.In(base) || base == "." {
			base = path.Base(oldName)
		}
		name = "<< ." + registryValue + " >>/" + base
	}
	c.images[oldName] = name + tag
}

// registryProblem says why users could not pull an image of this name, or returns "".
func registryProblem(name string) string {
	host, _, hasHost := strings.Cut(name, "/")
	switch {
	case unknown.In(name):
		return "the release rule's image depends on " + unknown.Describe(name)
	case image.IsLoopback(name) || strings.HasSuffix(host, ".local"):
		return "the release rule's image " + name + " is in a local registry"
	case image.IsStaging(name):
		return "the release rule's image " + name + " is in a staging registry"
	case !hasHost || !strings.ContainsAny(host, ".:"):
		return "the release rule's image " + name + " names no registry"
	}
	return ""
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
			c.notes = append(c.notes, "release does not give "+found.image+" the pull policy that the rule gives it")
		}
	}
}
