package split

import (
	"maps"
	"slices"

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
		k.shared = s.namespace
		k.addObjects(c.name, objectsThat(adds, c.changes))
		k.addByTopic(c.name, patchesFor(k.addCopies(c.changes, nil, c.users), c.users))
		dir := &Directory{Dir: c.dir(), Files: k.contents()}
		result.Components = append(result.Components, dir)
		texts[dir.Dir] = slices.Collect(maps.Values(dir.Files))
	}
	isWritten := map[string]bool{}
	for _, l := range layers {
		k := s.kustomizationOf(l, "")
		if isWritten[k.text()] {
			// No two files should be the same, so those that it lists get names of their own.
			k = s.kustomizationOf(l, slug(l.name)+"-")
		}
		isWritten[k.text()] = true
		dir := Directory{Dir: l.dir(), Components: l.componentDirs()}
		if l.parent != nil {
			dir.Parent = l.parent.dir()
		}
		sources := slices.Collect(maps.Values(k.contents()))
		for _, used := range append([]string{dir.Parent}, dir.Components...) {
			sources = append(sources, texts[used]...)
		}
		if l.root().existingDir != "" {
			sources = slices.AppendSeq(sources, maps.Values(s.options.Existing))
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

func (l *layer) componentDirs() []string {
	dirs := slice.Map(l.components, (*component).dir)
	if l.parent == nil {
		return dirs
	}
	return slices.Concat(l.parent.existingComponents, dirs)
}

func (s *splitter) kustomizationOf(l *layer, filePrefix string) *kustomization {
	k := &kustomization{shared: s.namespace, filePrefix: filePrefix}
	k.Components = slice.Map(l.componentDirs(), l.pathTo)
	if l.parent != nil {
		k.Resources = []string{l.pathTo(l.parent.dir())}
	}
	if l.care == flatly && l.parent != nil {
		base := written(l.parent.objects)
		uncommented := slice.Map(written(l.objects), func(o patch.Object) patch.Object {
			o.Comments = nil // keepComments writes them
			return o
		})
		_, _ = k.addFlat(base, patch.Match(base, uncommented)) // what it cannot write fails the proof
		return k
	}
	own, users := l.ownChanges(), []*layer{l}
	l.addOwnObjects(k, objectsThat(adds, own))
	shared := slice.Filter(l.changes, (*delta).isInComponent)
	patches := patchesFor(k.addCopies(own, shared, users), users)
	const few = 3
	if len(s.flavors) == 2 && len(patches) <= few { // a lone overlay can afford a file for each
		k.addByObject(patches)
	} else {
		k.addByTopic(l.name, patches)
	}
	return k
}

// addOwnObjects writes the objects that only this layer adds. Long addons get a file of their own.
func (l *layer) addOwnObjects(k *kustomization, added []*object) {
	const longAddons = 100
	parts := slice.GroupBy(added, (*object).isAddon)
	keepsOrder := len(parts) == 2 && slices.Equal(slices.Concat(parts...), added)
	if !keepsOrder || linesOf(slice.Filter(added, (*object).isAddon)) < longAddons {
		k.addObjects(l.resourceName(added), added)
		return
	}
	for _, part := range parts {
		if part[0].isAddon() {
			k.addObjects("addons", part)
		} else {
			k.addObjects(l.resourceName(part), part)
		}
	}
}

// resourceName names the file of a layer's own objects.
func (l *layer) resourceName(added []*object) string {
	switch {
	case len(added) == 0, l.isBase() && l.parent == nil:
		return l.name
	case l.parent == nil && (len(l.components) == 0 || isMajority(len(added), len(l.objects))):
		return stem(l.template.File)
	case !l.isBase() && l.name != baseFlavor && !areOfOneKind(added):
		return l.name
	}
	return objectsName(added)
}

// addObjects writes objects into one file, each with its own text.
func (k *kustomization) addObjects(name string, objects []*object) {
	texts := slice.Map(objects, k.shared.textOf)
	if len(texts) > 0 {
		k.Namespace = k.shared.value
		k.addResource(fileName{stem: name}, patch.Join(texts...))
	}
}

// keepComments puts the comments of a template that none of its sources has at the top of its kustomization.
func (s *splitter) keepComments(k *kustomization, l *layer, sources [][]byte) {
	if !s.options.HeadersInConfig {
		k.comments = []byte(l.template.Header)
	}
	k.comments = append(k.comments, patch.MissingComments(l.looseComments, sources...)...)
	for _, o := range patch.WithoutCommentsIn(written(l.objects), sources...) {
		k.addComments(o, patch.MissingComments(o.Comments, k.comments))
	}
}

// counts says how many objects a layer adds, changes and deletes, with its components.
func (l *layer) counts() (added, changed, deleted int) {
	parent := l.parent
	switch {
	case parent == nil:
		return len(l.objects), 0, 0
	case l.listsExistingComponents():
		parent = parent.parent
	}
	m := match(parent.objects, l.objects)
	return len(m.added), slice.Count(m.kept, pair.differs), len(m.deleted)
}
