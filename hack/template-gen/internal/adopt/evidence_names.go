package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
)

// This file finds outputs by their name, where no content matches.

// takeNamedFiles pairs overlays with the files that have the name that their output
// would have. Such a file must be near the build, so that it is only stale. If the
// overlay cannot be built offline, the file must look like a build.
func (f *pairing) takeNamedFiles() {
	type candidate struct {
		*pair
		nearness float64
	}
	var found []candidate
	models := f.namingModels()
	for _, o := range f.unpaired() {
		for _, p := range f.expectedPairs(o, models) {
			switch text, onDisk := f.Text[p.output]; {
			case !onDisk || f.isClaimed(p.output) || f.unexpressed[p.output] || !f.mayWrite(o, p.output):
			case o.NeedsOutside() && f.looksBuilt(p.output):
				found = append(found, candidate{p, 0})
			case o.Failure == nil && survey.Nearness(o.Built, text) > 0:
				found = append(found, candidate{p, survey.Nearness(o.Built, text)})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int {
		return cmp.Or(
			cmp.Compare(b.nearness, a.nearness),
			slices.Compare(f.rank(b.pair), f.rank(a.pair)),
			compareVersions(b.dirs[0], a.dirs[0]),
		)
	})
	for _, c := range found {
		if !f.paired[c.dirs[0]] && !f.isClaimed(c.output) {
			f.take(c.pair)
		}
	}
}

// namingModel is a way in which the outputs that were found are named.
type namingModel struct {
	pattern
	example *pair
}

func (f *pairing) namingModels() (models []namingModel) {
	seen := map[pattern]bool{}
	for _, p := range f.pairs {
		for _, general := range generalise(p) {
			// One pair is too little to tell of the directories at other levels.
			if !seen[general] && (!isWide(general.from) || f.support(general, f.pairs) > 1) {
				models = append(models, namingModel{general, p})
			}
			seen[general] = true
		}
	}
	return models
}

func (f *pairing) expectedPairs(o *survey.Overlay, models []namingModel) (expected []*pair) {
	add := func(name string, like *pair) {
		p := f.pairOf(o, name, survey.Sorted)
		p.anyReplace = true
		if like != nil {
			p.order, p.header = like.order, cmp.Or(p.header, like.header)
		}
		expected = append(expected, p)
	}
	for _, model := range models {
		if !slices.Contains(f.matching(model.from), o.Dir) {
			continue
		}
		add(model.output(o.Dir), model.example)
		// A directory named default may be only the base of the flavor that gives the output without a name.
		base := f.ByDir[path.Join(path.Dir(o.Dir), survey.UsualDefault)]
		if base != nil && !f.paired[base.Dir] && strings.Contains(model.to, "-{name}") && f.Text[model.output(o.Dir)] == "" &&
			survey.Nearness(base.Built, f.Text[model.output(base.Dir)]) > 0 {
			add(model.output(base.Dir), model.example)
		}
	}
	for _, name := range usualOutputs(o) {
		if _, onDisk := f.Text[name]; onDisk && (survey.IsTemplateName(name) || o.NeedsOutside()) && f.looksBuilt(name) {
			add(name, nil)
		}
	}
	return expected
}

// usualOutputs are the places where repositories put an overlay's output: beside it,
// or as a flavor in one of the directories above it.
func usualOutputs(o *survey.Overlay) []string {
	names := []string{o.Dir + ".yaml"}
	if o.Dir == "." || survey.IsTemplateName(o.Dir) {
		return names
	}
	dirs := []string{path.Dir(o.Dir), path.Dir(path.Dir(o.Dir))}
	if !strings.Contains(o.Dir, "test") {
		dirs = append(dirs, "templates")
	}
	for _, dir := range dirs {
		names = append(names, path.Join(dir, flavorFile(o.Name())))
	}
	return names
}

func flavorFile(flavor string) string {
	return pattern{to: survey.FlavorStem + "-{name}.yaml", defaultFlavor: unsetFlavor}.output(flavor)
}
