package adopt

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// entry is one item of targets. Without a from it is written for its one pair. Without a
// pair it builds overlays that have no output, or else only keeps files.
type entry struct {
	pattern
	style
	pairs           []*pair
	tail            []string // what concat appends to each match of from
	outputless      []string
	unrestricted    bool // for those
	exclude, keep   []string
	replace, values map[string]string
}

func (e *entry) has(target *plan.Target) bool {
	return slices.ContainsFunc(e.pairs, func(p *pair) bool {
		return p.output == target.Output && slices.Equal(p.sources(), target.Sources)
	})
}

// folding groups pairs into entries.
type folding struct {
	*pairing
	free map[slot]*pair
}

// fold writes globs where they are shorter than an entry for each pair, the best glob first.
func fold(found *pairing, withGlobs bool) (entries []*entry) {
	f := &folding{pairing: found, free: map[slot]*pair{}}
	for _, p := range f.pairs {
		f.free[slot{p.profile, p.output}] = p
	}
	if withGlobs {
		entries = f.bestGlobs()
	}
	for _, p := range slice.Filter(f.pairs, f.isFree) {
		to := p.output
		if p.runFile != "" { // one entry for all the files of a program
			to = path.Join(path.Dir(p.output), "{name}"+path.Ext(p.output))
		}
		e := slice.Find(entries, func(e *entry) bool {
			return p.runFile != "" && e.to == to && e.style == p.style && slices.Equal(e.pairs[0].run, p.run)
		})
		if e == nil {
			e = &entry{pattern: pattern{"", to, unsetFlavor}, style: p.style, replace: p.replace, values: p.values}
			entries = append(entries, e)
		}
		e.pairs = append(e.pairs, p)
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.profile, b.profile), cmp.Compare(path.Dir(a.to), path.Dir(b.to)),
			cmp.Compare(len(b.pairs), len(a.pairs)), cmp.Compare(a.to, b.to), cmp.Compare(a.from, b.from))
	})
	return entries
}

func (f *folding) isFree(p *pair) bool { return f.free[slot{p.profile, p.output}] != nil }

func (f *folding) use(e *entry) {
	for _, p := range e.pairs {
		delete(f.free, slot{p.profile, p.output})
	}
}

func (f *folding) bestGlobs() (entries []*entry) {
	for globs := f.globs(); ; {
		var filled []*entry
		globs = slices.DeleteFunc(globs, func(glob entry) bool {
			e := f.try(glob)
			if e != nil {
				filled = append(filled, e)
			}
			return e == nil
		})
		if len(filled) == 0 {
			return entries
		}
		entries = append(entries, slices.MaxFunc(filled, compareEntries))
		f.use(entries[len(entries)-1])
	}
}

// globs returns an empty entry for each glob that some pair fits.
func (f *folding) globs() (all []entry) {
	type glob struct {
		pattern
		style
	}
	seen := map[glob]bool{}
	for _, p := range f.pairs {
		all = append(all, f.concatGlobs(p)...)
		for _, general := range generalise(p) {
			if seen[glob{general, p.style}] {
				continue
			}
			seen[glob{general, p.style}] = true
			for _, variant := range f.withDefaultFlavors(general, p.profile) {
				all = append(all, entry{pattern: variant, style: p.style})
			}
		}
	}
	return all
}

// concatGlobs returns the glob for outputs that append the same as an example, to files or overlays side by side.
func (f *folding) concatGlobs(example *pair) []entry {
	if len(example.sources()) < 2 {
		return nil
	}
	first := example.sources()[0]
	name, wildcard := path.Base(first), "*"
	if f.ByDir[first] == nil {
		name, wildcard = survey.Stem(first), "*"+path.Ext(first)
	}
	if survey.IsFlavorName(first) {
		wildcard = survey.FlavorStem + wildcard
	}
	general := pattern{path.Join(path.Dir(first), wildcard), withPlaceholders(example.output, name, "")[0], unsetFlavor}
	if !strings.Contains(general.to, "{name}") || tree.IsGlob(path.Dir(first)) {
		return nil
	}
	return []entry{{pattern: general, style: example.style, tail: example.sources()[1:]}}
}

// matches is what the planner takes for an entry's glob. For concat, that is files and others' outputs too.
func (f *folding) matches(e entry) []string {
	if e.tail == nil {
		return f.matching(e.from)
	}
	matches := f.Tree.Glob(e.from)
	for claim := range f.claimed {
		if claim.profile == "" && tree.Match(e.from, claim.output) {
			matches = append(matches, claim.output)
		}
	}
	own := strings.ReplaceAll(e.to, "{name}", "*")
	return slice.Filter(slice.Unique(matches), func(name string) bool {
		isSource := source.IsBuildable(f.Tree, name) || !f.Tree.IsDir(name) && !tree.Match(own, name)
		return isSource && !slices.Contains(e.tail, name)
	})
}

// withDefaultFlavors returns a pattern with each defaultFlavor that lets it cover another pair.
func (f *folding) withDefaultFlavors(general pattern, profile string) []pattern {
	variants := []pattern{general}
	for _, dir := range f.matching(general.from) {
		for _, flavor := range []string{"", path.Base(dir), path.Base(path.Dir(dir))} {
			variant := pattern{general.from, general.to, flavor}
			isOther := variant.output(dir) != general.output(dir) && !slices.Contains(variants, variant)
			if isOther && f.freePair(profile, variant.output(dir), dir) != nil {
				variants = append(variants, variant)
			}
		}
	}
	return variants
}

func (f *folding) freePair(profile, name string, sources ...string) *pair {
	if p := f.free[slot{profile, name}]; p != nil && slices.Equal(p.sources(), sources) {
		return p
	}
	return nil
}

// try fills a glob's entry with the free pairs that fit it. It returns nil if a
// maintainer would rather write an entry for each.
func (f *folding) try(e entry) *entry {
	var included, excluded []string
	_, ending, _ := strings.Cut(path.Base(e.from), "*") // of the files that a concat matches
	for _, dir := range f.matches(e) {
		name := e.output(strings.TrimSuffix(dir, ending))
		if p := f.freePair(e.profile, name, append([]string{dir}, e.tail...)...); p != nil && f.add(&e, p) {
			included = append(included, dir)
			continue
		}
		excluded = append(excluded, dir)
		if f.Tree.IsFile(name) && !f.isClaimed(name) && !f.unexpressed[name] && !f.Ignored[name] && e.profile == "" {
			e.keep = append(e.keep, name)
		}
	}
	e.exclude = excludes(included, excluded, 3)
	if len(e.exclude) > len(e.pairs)+1 {
		e.exclude = excludes(included, excluded, 2)
	}
	if isTwoGroups(included) && (!strings.Contains(e.to, "{path}") || strings.HasSuffix(e.from, "**")) {
		return nil
	}
	// For a single flavor, a glob says where the next flavor belongs.
	isOnlyFlavor := len(e.pairs) == 1 && !isWide(e.from) && survey.IsFlavorName(e.pairs[0].output) &&
		len(e.exclude) <= 1 && e.tail == nil &&
		!slices.ContainsFunc(excluded, func(dir string) bool { return f.paired[dir] || survey.IsFlavorName(dir) })
	if isOnlyFlavor || len(e.pairs) > 1 && len(e.exclude) <= len(e.pairs)+1 {
		return &e
	}
	return nil
}

// add puts a pair into an entry, if the entry's keys then still give every output.
func (f *folding) add(e *entry, p *pair) bool {
	own := p.style
	own.order = e.order
	if own != e.style {
		return false
	}
	if p.order != e.order && (e.tail != nil || f.built(p) == "" || f.built(p) != f.BuildOf(p.dirs[0], e.order)) {
		return false
	}
	if len(e.replace)+len(e.values)+len(p.replace)+len(p.values) == 0 {
		e.pairs = append(e.pairs, p)
		return true
	}
	pairs, replace, values := append(slices.Clone(e.pairs), p), map[string]string{}, map[string]string{}
	for _, member := range pairs {
		maps.Copy(replace, member.replace)
		maps.Copy(values, member.values)
	}
	for _, member := range pairs {
		for old, text := range replace {
			own, has := member.replace[old]
			if has && own != text || !has && !member.anyReplace && f.mayContain(member, old) {
				return false
			}
		}
		for name, value := range member.values {
			if values[name] != value {
				return false
			}
		}
	}
	e.pairs, e.replace, e.values = pairs, replace, values
	return true
}

func (f *folding) mayContain(p *pair, text string) bool {
	built := f.built(p)
	return built == "" || strings.Contains(built, text)
}
