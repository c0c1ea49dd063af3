package adopt

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
)

// This file is about the overlays whose output is unknown. They get entries without `to`.

// mayHaveOutput is false for what is only a part of other overlays, or of the controller.
func (f *pairing) mayHaveOutput(o *overlay) bool {
	for dir := path.Dir(o.dir); dir != "."; dir = path.Dir(dir) {
		if name := path.Base(dir); name == "base" || name == "bases" {
			return false
		}
		if f.isController(dir) && o.dir != path.Join(dir, usualDefault) {
			return false
		}
	}
	if !o.isBase {
		return o.name() != "bases"
	}
	isFlavor := o.isTemplate() && (len(o.bases) > 0 || o.name() == usualDefault || isTemplateName(o.dir))
	return isFlavor && !slices.ContainsFunc(f.overlays, func(other *overlay) bool {
		return f.paired[other.dir] && path.Dir(other.dir) == path.Dir(o.dir)
	})
}

// isController reports whether a directory has the layout that kubebuilder gives config/.
func (r *repository) isController(dir string) bool {
	return r.byDir[path.Join(dir, usualDefault)] != nil && r.tree.IsDir(path.Join(dir, "manager"))
}

// addOutputless adds entries for the top overlays that build. One that needs the network or helm
// could not be tried, and a release builds its components anyway. They count only if the config would be empty.
func (d *draft) addOutputless(f *pairing, before *configFile, withGlobs bool) {
	released := d.release.sources()
	releases, _ := before.plan.Config.Releases() // release and lint report what is wrong with them
	for _, known := range releases {
		released = append(released, known.ComponentSources()...)
	}
	var tried, untried []*overlay
	for _, o := range f.overlays {
		switch {
		case f.used[o.dir] || f.listed[o.dir] || before.leavesOut(o.dir):
		case slices.Contains(released, o.dir) && f.canBuild(o):
			untried = append(untried, o)
		case f.mayHaveOutput(o):
			d.unknown = append(d.unknown, o)
			if o.needsOutside() {
				untried = append(untried, o)
			} else if f.canBuild(o) {
				tried = append(tried, o)
			}
		}
	}
	if len(d.plan.Config.Targets)+len(tried) == 0 {
		tried = untried
	}
	for len(tried) > 0 {
		e := f.bestOutputless(tried, d.entries, withGlobs)
		d.entries = append(d.entries, e)
		tried = slices.DeleteFunc(tried, func(o *overlay) bool { return slices.Contains(e.outputless, o.dir) })
	}
}

// bestOutputless returns the entry that covers the most of some overlays for its length.
func (f *pairing) bestOutputless(wanted []*overlay, earlier []*entry, withGlobs bool) *entry {
	like := style{remote: wanted[0].needs.Remote, helm: wanted[0].needs.Helm}
	isWanted, isCovered := map[string]bool{}, map[string]bool{}
	for _, o := range wanted {
		isWanted[o.dir] = o.needs.Remote == like.remote && o.needs.Helm == like.helm
	}
	for _, e := range earlier {
		for _, dir := range e.outputless {
			isCovered[dir] = true // the planner builds it only once
		}
	}
	best := &entry{pattern: pattern{from: wanted[0].dir}, outputless: []string{wanted[0].dir}}
	for _, glob := range globsFor(wanted[0].dir) {
		e := &entry{pattern: pattern{from: glob}}
		var excluded []string
		for _, dir := range f.matching(glob) {
			if isWanted[dir] {
				e.outputless = append(e.outputless, dir)
			} else if !isCovered[dir] {
				excluded = append(excluded, dir)
			}
		}
		if !withGlobs || len(e.outputless) < 2 || !slices.Contains(e.outputless, wanted[0].dir) {
			continue
		}
		e.exclude = excludes(e.outputless, excluded, 3)
		if len(e.outputless)*best.length() > len(best.outputless)*e.length() {
			best = e
		}
	}
	best.style, best.defaultFlavor = like, unsetFlavor
	best.unrestricted = slices.ContainsFunc(best.outputless, func(dir string) bool { return f.byDir[dir].isUnrestricted() })
	return best
}

// length weighs the keys of an entry without an output. An exclude counts as much as an entry of its own.
func (e *entry) length() int { return 1 + len(e.exclude) }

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
		globs = append(globs, path.Join(start, "**", path.Base(dir)), path.Join(start, "**", path.Base(path.Dir(dir)), "*"), path.Join(start, "**"))
	}
	return globs
}

// withWildcards returns each way to continue a path with some names, or with * in their place.
func withWildcards(start string, names []string) []string {
	if len(names) == 0 {
		return []string{start}
	}
	return slices.Concat(withWildcards(path.Join(start, names[0]), names[1:]), withWildcards(path.Join(start, "*"), names[1:]))
}

// furtherCopies returns the committed files that are a build whose overlay has another output.
func (f *pairing) furtherCopies() (copies []*pair) {
	taken := map[string]bool{}
	for _, p := range f.exactPairs() {
		if f.used[p.dirs[0]] && !f.isClaimed(p.output) && !taken[p.output] && !p.ignored && p.order == sorted && p.header == "" {
			taken[p.output] = true
			copies = append(copies, p)
		}
	}
	return copies
}
