package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file finds outputs by their name, where no content matches.

// namedPairs pairs overlays with the files that have the name that their output
// would have. Such a file must be near the build, so that it is only stale. If the
// overlay cannot be built offline, the file must look like a build.
func (f *pairing) namedPairs() (found []*pair) {
	models := f.namingModels()
	for _, o := range f.unpaired() {
		for _, p := range f.expectedPairs(o, models) {
			text, onDisk := f.Text[p.output]
			if !onDisk || f.isClaimed(p.output) || f.unexpressed[p.output] || !f.mayWrite(o, p.output) {
				continue
			}
			if o.Failure == nil {
				p.nearness = survey.Nearness(o.Built, text)
			}
			if p.nearness > 0 || o.NeedsOutside() && f.looksBuilt(p.output) {
				found = append(found, p)
			}
		}
	}
	return found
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
		p := f.pairOf(name, survey.Sorted, o.Dir)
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
		isFree := base != nil && !f.paired[base.Dir] && strings.Contains(model.to, "-{name}")
		if isFree && f.Text[model.output(o.Dir)] == "" &&
			survey.Nearness(base.Built, f.Text[model.output(base.Dir)]) > 0 {
			add(model.output(base.Dir), model.example)
		}
	}
	for _, name := range usualOutputs(o) {
		if (survey.IsTemplateName(name) || o.NeedsOutside()) && f.looksBuilt(name) {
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
	return append(names, slice.Map(dirs, func(dir string) string { return path.Join(dir, flavorFile(o.Name())) })...)
}

func flavorFile(flavor string) string {
	return pattern{to: survey.FlavorStem + "-{name}.yaml", defaultFlavor: unsetFlavor}.output(flavor)
}
