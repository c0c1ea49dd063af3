package adopt

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file is about the overlays whose output is unknown. They get entries without `to`.

// mayHaveOutput is false for what is only a part of other overlays, or of the controller.
func (f *pairing) mayHaveOutput(o *survey.Overlay) bool {
	for dir := path.Dir(o.Dir); dir != "."; dir = path.Dir(dir) {
		if name := path.Base(dir); name == "base" || name == "bases" {
			return false
		}
		if f.isController(dir) && o.Dir != path.Join(dir, survey.UsualDefault) {
			return false
		}
	}
	if !o.IsBase {
		return o.Name() != "bases"
	}
	isFlavor := o.IsTemplate() && (len(o.Bases) > 0 || o.Name() == survey.UsualDefault || survey.IsTemplateName(o.Dir))
	return isFlavor && !slices.ContainsFunc(f.Overlays, func(other *survey.Overlay) bool {
		return f.paired[other.Dir] && path.Dir(other.Dir) == path.Dir(o.Dir)
	})
}

// isController reports whether a directory has the layout that kubebuilder gives config/.
func (r *repository) isController(dir string) bool {
	return r.ByDir[path.Join(dir, survey.UsualDefault)] != nil && r.Tree.IsDir(path.Join(dir, "manager"))
}

// addOutputless adds entries for the top overlays that build. One that needs the network or helm
// could not be tried, and a release builds its components anyway. They count only if the config would be empty.
func (d *draft) addOutputless(f *pairing, before *configFile, withGlobs bool) {
	released := d.release.Sources()
	releases, _ := before.plan.Config.Releases() // release and lint report what is wrong with them
	for _, known := range releases {
		released = append(released, known.ComponentSources()...)
	}
	var tried, untried []*survey.Overlay
	for _, o := range f.Overlays {
		switch {
		case f.used[o.Dir] || f.listed[o.Dir] || before.leavesOut(o):
		case slices.Contains(released, o.Dir) && f.canBuild(o):
			untried = append(untried, o)
		case f.mayHaveOutput(o):
			d.unknown = append(d.unknown, o)
			if o.NeedsOutside() {
				untried = append(untried, o)
			} else if f.canBuild(o) {
				tried = append(tried, o)
			}
		}
	}
	if len(d.plan.Config.Targets)+len(tried) == 0 {
		tried = untried
	}
	d.entries = append(d.entries, f.outputlessEntries(tried, d.entries, withGlobs)...)
	outside := slice.Filter(d.unknown, func(o *survey.Overlay) bool { return o.NeedsOutside() && !d.lists(o.Dir) })
	d.untried = f.outputlessEntries(outside, d.entries, withGlobs)
}

// lists reports whether an overlay has an entry without an output.
func (d *draft) lists(dir string) bool {
	return slices.ContainsFunc(d.entries, func(e *entry) bool { return slices.Contains(e.outputless, dir) })
}

// outputlessEntries returns as few entries as cover some overlays.
func (f *pairing) outputlessEntries(wanted []*survey.Overlay, earlier []*entry, withGlobs bool) (entries []*entry) {
	for len(wanted) > 0 {
		e := f.bestOutputless(wanted, slices.Concat(earlier, entries), withGlobs)
		entries = append(entries, e)
		wanted = slice.Filter(wanted, func(o *survey.Overlay) bool { return !slices.Contains(e.outputless, o.Dir) })
	}
	return entries
}

// bestOutputless returns the entry that covers the most of some overlays for its length.
// An exclude counts as much as an entry of its own.
func (f *pairing) bestOutputless(wanted []*survey.Overlay, earlier []*entry, withGlobs bool) *entry {
	like := style{remote: wanted[0].Needs.Remote, helm: wanted[0].Needs.Helm}
	isWanted := map[string]bool{}
	for _, o := range wanted {
		isWanted[o.Dir] = o.Needs.Remote == like.remote && o.Needs.Helm == like.helm
	}
	// The planner builds these only once, so they need no exclude.
	isCovered := slice.Set(slice.FlatMap(earlier, func(e *entry) []string { return e.outputless }))
	best := &entry{pattern: pattern{from: wanted[0].Dir}, outputless: []string{wanted[0].Dir}}
	for _, glob := range globsFor(wanted[0].Dir) {
		e := &entry{pattern: pattern{from: glob}}
		var excluded []string
		for _, dir := range f.matching(glob) {
			if isWanted[dir] {
				e.outputless = append(e.outputless, dir)
			} else if !isCovered[dir] {
				excluded = append(excluded, dir)
			}
		}
		if !withGlobs || len(e.outputless) < 2 || !slices.Contains(e.outputless, wanted[0].Dir) {
			continue
		}
		e.exclude = excludes(e.outputless, excluded, 3)
		if len(e.outputless)*(1+len(best.exclude)) > len(best.outputless)*(1+len(e.exclude)) {
			best = e
		}
	}
	best.style, best.defaultFlavor = like, unsetFlavor
	isUnrestricted := func(dir string) bool { return f.ByDir[dir].IsUnrestricted() }
	best.unrestricted = slices.ContainsFunc(best.outputless, isUnrestricted)
	return best
}

// globsFor lists the globs that match a directory, the narrowest first.
func globsFor(dir string) []string {
	const mostWildcards = 4 // among the last names
	if dir == "." || tree.IsGlob(dir) {
		return nil
	}
	names := strings.Split(dir, "/")
	fixed := max(0, len(names)-mostWildcards)
	globs := withWildcards(path.Join(names[:fixed]...), names[fixed:])
	slices.SortStableFunc(globs, func(a, b string) int { return strings.Count(a, "*") - strings.Count(b, "*") })
	for i := len(names) - 1; i > 0; i-- {
		start := path.Join(names[:i]...)
		for _, end := range []string{path.Base(dir), path.Base(path.Dir(dir)) + "/*", ""} {
			globs = append(globs, path.Join(start, "**", end))
		}
	}
	return globs
}

// withWildcards returns each way to continue a path with some names, or with * in their place.
func withWildcards(start string, names []string) []string {
	if len(names) == 0 {
		return []string{start}
	}
	below := func(name string) []string { return withWildcards(path.Join(start, name), names[1:]) }
	return slices.Concat(below(names[0]), below("*"))
}

// furtherCopies returns the committed files that are a build whose overlay has another output.
func (f *pairing) furtherCopies() (copies []*pair) {
	taken := map[string]bool{}
	for _, p := range f.exactPairs() {
		if f.used[p.dirs[0]] && !f.isClaimed(p.output) && !taken[p.output] && p.style == (style{}) {
			taken[p.output] = true
			copies = append(copies, p)
		}
	}
	return copies
}
