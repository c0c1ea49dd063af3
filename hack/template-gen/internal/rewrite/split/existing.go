package split

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Existing is the files of a directory of overlays, by their paths within it. split reads them, and never changes one.
type Existing map[string][]byte

func (e Existing) has(dir string) bool {
	isWithin := func(name string) bool { return strings.HasPrefix(name, dir+"/") }
	return slices.ContainsFunc(slices.Collect(maps.Keys(e)), isWithin)
}

// with returns a checker of these files and some more.
func (e Existing) with(files map[string][]byte) *patch.Checker {
	maps.Copy(files, e)
	return patch.NewChecker(files)
}

// kustomizationsIn lists the directories right below one that have a kustomization.
func (e Existing) kustomizationsIn(parent string) []string {
	var dirs []string
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if dir := path.Dir(name); source.IsKustomizationName(path.Base(name)) && path.Dir(dir) == parent && dir != "." {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// setsNamespace reports whether a kustomization among the files gives its objects a namespace.
func (e Existing) setsNamespace(namespace string) bool {
	for name, data := range e {
		if !source.IsKustomizationName(path.Base(name)) {
			continue
		}
		documents, err := manifest.Decode(name, data)
		if err == nil && len(documents) > 0 && manifest.Text(documents[0], "namespace") == namespace {
			return true
		}
	}
	return false
}

// footings looks for overlays that new flavors can stand on.
type footings struct {
	Existing
	keepsQuotes bool // the new flavors need quotes: keep
}

// find gives each flavor the existing overlay that it should stand on, if there is one.
// People may have edited the overlays, so only what they build to counts.
func (f footings) find(flavors []*layer) {
	var overlays []*layer
	for _, dir := range slices.Concat(f.kustomizationsIn("."), f.kustomizationsIn(basesDir)) {
		if overlay := f.build(dir, nil); overlay != nil {
			overlays = append(overlays, overlay)
		}
	}
	for _, l := range flavors {
		isNamesake := func(overlay *layer) bool { return hasWords(l.words, overlay.words) }
		l.footing = cmp.Or(f.footingAmong(slice.Filter(overlays, isNamesake), l), f.footingAmong(overlays, l))
	}
}

// footingAmong tries the overlays that are nearest to a flavor, and returns the one that leaves the least to patch.
func (f footings) footingAmong(overlays []*layer, l *layer) *layer {
	const tries = 3
	nearest := slices.SortedStableFunc(slices.Values(overlays), func(a, b *layer) int {
		return l.values.distanceTo(a.values) - l.values.distanceTo(b.values)
	})
	var best *layer
	shortest := linesOf(l.objects)
	for _, overlay := range nearest[:min(tries, len(nearest))] {
		overlay = f.withComponents(overlay, l)
		m := match(overlay.objects, l.objects)
		lines := m.overlayLines() + len(overlay.existingComponents)
		if lines < shortest && m.isWorthwhile(overlay, l) && m.deletesShare(overlay) <= half {
			best, shortest = overlay, lines
		}
	}
	return best
}

// withComponents adds each Component that shortens a flavor's patches.
// One may only build after another, so it goes on until none does.
func (f footings) withComponents(overlay, l *layer) *layer {
	bare := overlay
	linesOn := func(parent *layer) int { return match(parent.objects, l.objects).overlayLines() }
	for lines, before := linesOn(overlay), -1; lines > 0 && lines != before; {
		before = lines
		for _, dir := range f.kustomizationsIn(componentsDir) {
			if slices.Contains(overlay.existingComponents, dir) {
				continue
			}
			tried := f.build(overlay.existingDir, slices.Concat(overlay.existingComponents, []string{dir}))
			isNearer := tried != nil && l.values.distanceTo(tried.values) < l.values.distanceTo(overlay.values)
			if isNearer && linesOn(tried) < lines {
				tried.parent = bare
				overlay, lines = tried, linesOn(tried)
			}
		}
	}
	return overlay
}

// build returns an overlay with some Components as a layer, or nil if it does not build on its own.
func (f footings) build(dir string, components []string) *layer {
	up := func(dir string) string { return "../" + dir }
	k := kustomization{Resources: []string{up(dir)}, Components: slice.Map(components, up)}
	trial := Directory{Dir: ".trial", Files: k.contents()}
	built := f.with(trial.paths()).Build(trial.Dir, engine.Options{KeepQuotes: f.keepsQuotes}, finding.Pos{})
	stream, err := patch.Read(dir, built.Built) // a build that failed has no objects
	if err != nil {
		return nil
	}
	l := layerOf(stream)
	l.name, l.existingDir, l.existingComponents = path.Base(dir), dir, components
	if path.Dir(dir) != basesDir {
		l.words = wordsOf(l.name)
	}
	return l
}
