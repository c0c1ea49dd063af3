package releaserule

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file compares the components that a release rule writes with what their sources build.

// components is one components file of a release.
type components struct {
	name, dir string // where the rule writes it
	writtenBy string // the make target, the job or the script
	repo      *survey.Repository
	sources   []string
	images    map[string]string
	policy    string
	missing   string // what the rule does not tell about the images, which are then only a proposal
	remarks
}

// componentsOf returns nil for a file whose sources are unknown. edits are all that the rule writes.
func (r *reader) componentsOf(ctx context.Context, file shell.File, edits []shell.File) *components {
	c := &components{name: path.Base(file.Name), dir: path.Dir(file.Name), repo: r.Repository}
	var containers []container
	for _, part := range file.Parts {
		from := r.sourceOf(part)
		if from == "" {
			return nil
		}
		c.sources = append(c.sources, from)
		committed, isFile := r.Text[from]
		if !isFile {
			committed, _ = r.BuildWith(ctx, from, survey.Sorted, r.Generated, r.Options)
		}
		paired, changed := compare(committed, part.Text.Text)
		if committed == "" || part.Text.Text == "" {
			c.note("init could not build %s as the rule does, so it read only the rule's edits of its files", from)
			paired, changed = r.compareEdits(r.ByDir[from], edits)
		}
		containers = append(containers, paired...)
		if len(changed) > 0 {
			c.doubt("the rule changes more in %s than images and pull policies, and release does not: %s",
				c.name, listed(changed))
		}
		if len(changed) > 0 && hasVersionElsewhere(part.Text.Text, paired) {
			c.note("the rule puts the version into more than images; release does so where a source has %s",
				versionAction)
		}
	}
	if len(c.sources) == 0 {
		return nil
	}
	if file.Lost != "" && file.Lost != shell.Unseen {
		c.doubt("the rule does more to %s than init can follow: %s", c.name, file.Lost)
	}
	if hasOwnText(file) {
		c.doubt("the rule adds text of its own to %s; commit that text as a file, and list it as a source", c.name)
	}
	c.setImages(containers, file.Images)
	c.setPolicy(containers, slices.ContainsFunc(edits, isPolicyPatch))
	return c
}

// hasVersionElsewhere reports whether a text has the version outside the images of its containers.
func hasVersionElsewhere(text string, containers []container) bool {
	inImages := slice.Count(containers, func(c container) bool { return strings.Contains(c.newImage, sampleNumber) })
	return strings.Count(text, sampleNumber) > inImages
}

// isPolicyPatch reports whether the rule edits a file for its pull policy, if only to what it was.
func isPolicyPatch(edit shell.File) bool {
	isEditedSource := edit.CopyOf == "" && !survey.IsComponentsName(edit.Name)
	return isEditedSource && len(edit.Images) == 0 && strings.Contains(edit.Text.Text, "imagePullPolicy")
}

// hasOwnText reports whether a file holds more than its parts, with comments and --- lines around them.
func hasOwnText(file shell.File) bool {
	rest := file.Text.Text
	for _, part := range file.Parts {
		rest = strings.Replace(rest, part.Text.Text, "\n", 1)
	}
	return len(survey.BareLines(rest)) > 0
}

// sourceOf finds the committed directory or file behind a part. The rule may build a copy of
// it, or a kustomization that it wraps around its build.
func (r *reader) sourceOf(part shell.Part) (best string) {
	if _, isFile := r.Text[part.Source]; isFile || r.ByDir[part.Source] != nil {
		return part.Source
	}
	for _, o := range r.Overlays {
		if strings.HasSuffix(part.Source, "/"+o.Dir) && len(o.Dir) > len(best) {
			best = o.Dir
		}
	}
	objects := survey.Identities(part.Text.Text)
	if best != "" || len(objects) == 0 {
		return best
	}
	most := 0.9 // the share of objects that a source must have in common with the part
	for _, o := range r.Overlays {
		shared := survey.Overlap(objects, survey.Identities(o.Built))
		if shared > most || shared == most && o.Name() == survey.UsualDefault {
			best, most = o.Dir, shared
		}
	}
	return best
}

// compare pairs the containers of two texts, and lists the objects that differ in anything else.
func compare(committed, released string) (containers []container, changed []string) {
	before, _ := manifest.Parse("", []byte(committed)) // a text that is not YAML has no objects
	after, _ := manifest.Parse("", []byte(released))
	managers := image.Managers(before)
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
	return containers, changed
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
		name := manifest.Text(old, "name")
		same := slice.Find(released, func(node *yaml.Node) bool { return manifest.Text(node, "name") == name })
		if same == nil {
			continue
		}
		found := container{
			image: take(old, "image"), policy: take(old, "imagePullPolicy"),
			newImage: take(same, "image"), newPolicy: take(same, "imagePullPolicy"),
			isManager: slices.Contains(managers, old),
		}
		if found.image+found.policy != "" {
			containers = append(containers, found)
		}
	}
	return containers
}

// compareEdits stands in for compare where an overlay cannot be built, as with a remote base.
// It compares the files that the rule edits, and joins what they say of the manager.
func (r *reader) compareEdits(o *survey.Overlay, edits []shell.File) (containers []container, changed []string) {
	manager := container{isManager: true}
	for _, file := range slice.Filter(edits, func(file shell.File) bool { return o.HasRead(file.Name) }) {
		patched, others := compare(r.Text[file.Name], file.Text.Text)
		if len(others) > 0 {
			changed = append(changed, file.Name)
		}
		for _, found := range slice.Filter(patched, func(found container) bool { return found.isManager }) {
			manager.image = cmp.Or(manager.image, found.image)
			manager.policy = cmp.Or(manager.policy, found.policy)
			manager.newImage = cmp.Or(manager.newImage, found.newImage)
			manager.newPolicy = cmp.Or(manager.newPolicy, found.newPolicy)
		}
	}
	if manager.image == "" {
		return nil, changed
	}
	return []container{manager}, changed
}
