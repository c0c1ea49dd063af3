package impact

import (
	"bytes"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// change is the two versions of one template, of which one may be nil.
type change struct {
	*judge
	before, after *template

	variables      *variables
	updates        []*update
	removed, added []*project.Object
	claims         []claim
}

// changedTemplates pairs the selected templates of both sides, and returns those that may differ.
func (j *judge) changedTemplates() (changes []*change) {
	all := maps.Clone(j.past.templates)
	maps.Copy(all, j.now.templates)
	for _, t := range slices.SortedFunc(maps.Values(all), compareTemplates) {
		c := &change{judge: j, before: j.past.templates[t.id], after: j.now.templates[t.id]}
		if slices.ContainsFunc(c.versions(), j.isSelected) && c.build() {
			changes = append(changes, c)
		}
	}
	return slice.Filter(joinRenamed(changes), (*change).mayDiffer)
}

func (c *change) versions() []*template {
	return slice.Filter([]*template{c.before, c.after}, isPresent)
}

// isSelected takes a hand-written class, which may be in no group, together with all the flavors beside it.
func (j *judge) isSelected(t *template) bool {
	isNamed := func(t *template) bool { return j.comparison.Selects(t.output()) }
	if isNamed(t) || t.isFlavor() || !t.target.IsKept() {
		return isNamed(t)
	}
	beside := slice.Filter(t.side.flavors(), func(flavor *template) bool { return isBeside(flavor, t) })
	return len(beside) > 0 && slice.All(beside, isNamed)
}

// build reports whether each version builds.
func (c *change) build() bool {
	for _, t := range c.versions() {
		t.built = t.side.runner.Result(c.ctx, t.target)
		if t.built.Failed() {
			return false
		}
	}
	return true
}

func (c *change) mayDiffer() bool {
	if c.before == nil || c.after == nil {
		return true
	}
	return c.before.name() != c.after.name() || !c.hasSameText() || c.unseen() != ""
}

func (c *change) hasSameText() bool { return bytes.Equal(c.before.built.Data, c.after.built.Data) }

// unseen says why a template may differ although both sides were built alike, or is empty.
func (c *change) unseen() string {
	gaps := c.comparison.NotCompared
	if i := slices.IndexFunc(gaps, func(gap pipeline.Gap) bool { return gap.Output == c.after.output() }); i >= 0 {
		return gaps[i].Reason
	}
	file := c.comparison.File(c.after.output())
	if file != nil && file.Opaque != nil && c.hasSameText() {
		return "it changes in a value from outside the config"
	}
	return ""
}

// open reads both versions as objects. It takes those that the comparison has parsed already.
func (c *change) open() {
	for _, t := range c.versions() {
		var parsed []manifest.Object
		if file := c.comparison.File(t.output()); file != nil && t.side.isPast {
			parsed = file.From
		} else if file != nil {
			parsed = file.To
		}
		t.objects, _ = t.side.project.Untraced(t.target, t.built.Data, parsed) // judgeContent says so
	}
}

func (c *change) hasObjects() bool { return c.before.objects != nil && c.after.objects != nil }
