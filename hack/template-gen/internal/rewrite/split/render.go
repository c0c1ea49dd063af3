package split

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const (
	basesDir      = "bases"
	componentsDir = "components"
)

// render writes the directories of all layers and components. Parents come before their children.
func (s *splitter) render(layers []*layer, components []*component) *Result {
	result := &Result{}
	texts := map[string][][]byte{} // of each directory
	for _, c := range components {
		k := newComponent()
		k.addObjects(c.name, c.changes)
		k.addPatches(c.changes, c.users)
		dir := &Directory{Dir: c.dir(), Files: k.contents()}
		result.Components = append(result.Components, dir)
		texts[dir.Dir] = slices.Collect(maps.Values(dir.Files))
	}
	for _, l := range layers {
		k := s.kustomizationOf(l)
		dir := Directory{Dir: l.dir(), Components: slice.Map(l.components, (*component).dir)}
		if l.parent != nil {
			dir.Parent = l.parent.dir()
		}
		sources := slices.Collect(maps.Values(k.contents()))
		for _, used := range append([]string{dir.Parent}, dir.Components...) {
			sources = append(sources, texts[used]...)
		}
		if !l.isBase() {
			s.keepComments(k, l, sources)
		}
		dir.Files, texts[dir.Dir] = k.contents(), append(sources, k.comments)
		if l.isBase() {
			result.Bases = append(result.Bases, &dir)
			continue
		}
		flavor := newFlavor(l.name, l.template)
		flavor.Directory, flavor.Family = dir, l.root().dir()
		flavor.Added, flavor.Changed, flavor.Deleted = l.counts()
		result.Flavors = append(result.Flavors, flavor)
	}
	return result
}

func (s *splitter) kustomizationOf(l *layer) *kustomization {
	up := strings.Repeat("../", strings.Count(l.dir(), "/")+1)
	k := &kustomization{Components: slice.Map(l.components, func(c *component) string { return up + c.dir() })}
	if l.parent != nil {
		k.Resources = []string{up + l.parent.dir()}
	}
	if l.care == flatly && l.parent != nil {
		base := written(l.parent.objects)
		uncommented := slice.Map(written(l.objects), func(o patch.Object) patch.Object { o.Comments = nil; return o })
		_, _ = k.addFlat(base, patch.Match(base, uncommented)) // what it cannot write fails the proof
		return k
	}
	// A lone overlay has few enough patches to give each a file.
	k.inlines = len(s.flavors) > 2
	own := l.ownChanges()
	k.addObjects(l.resourceName(own), own)
	k.addPatches(own, []*layer{l})
	return k
}

// resourceName names the file of a layer's own objects. No two flavors use one name, so no two kustomizations are the same.
func (l *layer) resourceName(own []*delta) string {
	added := objectsThat(adds, own)
	switch {
	case l.isBase():
		return l.name
	case l.parent == nil:
		return stem(l.template.File)
	case l.name == baseFlavor && len(added) > 0:
		return objectsName(added)
	}
	return l.name
}

// addObjects writes the objects that some changes add into one file, each with its own text.
func (k *kustomization) addObjects(name string, changes []*delta) {
	texts := slice.Map(objectsThat(adds, changes), func(o *object) []byte { return bytes.TrimLeft(o.Text, "\n") })
	if len(texts) > 0 {
		k.addResource(fileName{stem: name}, patch.Join(texts...))
	}
}

// keepComments puts the comments of a template that none of its sources has at the top of its kustomization.
func (s *splitter) keepComments(k *kustomization, l *layer, sources [][]byte) {
	if !s.options.HeadersInConfig {
		k.comments = []byte(l.template.Header)
	}
	k.comments = append(k.comments, patch.MissingComments(l.stream.LooseComments, sources...)...)
	for _, o := range patch.WithoutCommentsIn(written(l.objects), sources...) {
		k.addComments(o, patch.MissingComments(o.Comments, k.comments))
	}
}

// counts says how many objects a layer adds, changes and deletes, with its components.
func (l *layer) counts() (added, changed, deleted int) {
	for _, changes := range grouped(l.changes, func(c *delta) *subject { return c.subject }) {
		switch changes[0].action {
		case adds:
			added++
		case edits:
			changed++
		case deletes:
			deleted++
		}
	}
	return added, changed, deleted
}
