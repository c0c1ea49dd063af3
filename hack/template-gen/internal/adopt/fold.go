package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

// pair is an output and what it is built from.
type pair struct {
	sources []*overlay
	output  string
}

func (p pair) dirs() []string {
	dirs := make([]string, len(p.sources))
	for i, o := range p.sources {
		dirs[i] = o.dir
	}
	return dirs
}

// entry is one item of targets. Without a from it is a plain entry for its one pair.
type entry struct {
	pattern
	pairs         []pair
	exclude, keep []string
	score         int
}

func (e *entry) has(target *plan.Target) bool {
	return slices.ContainsFunc(e.pairs, func(p pair) bool { return p.output == target.Output && slices.Equal(p.dirs(), target.Sources) })
}

// What a glob gains for each exact pair, against 1 that it loses for each exclude.
// So two pairs are worth a glob among a few other directories, and not among dozens.
const pairWorth = 8

// folding gives each overlay at most one output, and each file at most one source.
type folding struct {
	*repository
	entries []*entry
	paired  map[*overlay]bool
	claimed map[string]bool
}

// fold covers the exact pairs with few entries, the widest first. Near pairs come
// last, so that they take no file that some overlay gives exactly.
func fold(r *repository) []*entry {
	f := &folding{repository: r, paired: map[*overlay]bool{}, claimed: map[string]bool{}}
	for patterns := f.patterns(); ; {
		best := f.bestGlob(patterns)
		if best == nil {
			break
		}
		f.take(best)
	}
	globs := slices.Clone(f.entries)
	f.takePlainPairs()
	f.takeConcatenations()
	for _, e := range globs {
		f.takeNearPairs(e)
	}
	for _, e := range globs {
		f.excludeRest(e)
	}
	slices.SortFunc(f.entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(path.Dir(a.to), path.Dir(b.to)), cmp.Compare(len(b.pairs), len(a.pairs)), cmp.Compare(a.to, b.to))
	})
	return f.entries
}

// unfold gives a plain entry for each pair.
func unfold(entries []*entry) (plain []*entry) {
	for _, e := range entries {
		for _, p := range e.pairs {
			plain = append(plain, plainEntry(p, e.order, e.ignored))
		}
	}
	return plain
}

func plainEntry(p pair, in order, ignored bool) *entry {
	return &entry{pattern: pattern{to: p.output, defaultFlavor: usualDefault, order: in, ignored: ignored}, pairs: []pair{p}}
}

func (f *folding) take(e *entry) {
	f.entries = append(f.entries, e)
	for _, p := range e.pairs {
		f.claimed[p.output], f.paired[p.sources[0]] = true, f.paired[p.sources[0]] || len(p.sources) == 1
	}
}

// patterns returns every glob that some exact pair fits, with each default flavor that may suit it.
func (f *folding) patterns() []pattern {
	var all []pattern
	seen := map[pattern]bool{}
	for _, o := range f.overlays {
		for _, in := range orders {
			for _, output := range o.exact[in] {
				for _, p := range generalise(o, output) {
					if p.order, p.ignored = in, f.ignored[output]; !seen[p] {
						seen[p] = true
						all = append(all, f.withDefaultFlavors(p)...)
					}
				}
			}
		}
	}
	return all
}

func (f *folding) withDefaultFlavors(p pattern) []pattern {
	variants := []pattern{p}
	for _, dir := range f.matching(p.from) {
		variant := p
		if variant.defaultFlavor = path.Base(dir); variant == p {
			variant.defaultFlavor = "" // for a default that keeps its name
		}
		if o := f.byDir[dir]; o != nil && variant.output(dir) != p.output(dir) && slices.Contains(o.exact[p.order], variant.output(dir)) {
			variants = append(variants, variant)
		}
	}
	return variants
}

func (f *folding) bestGlob(patterns []pattern) (best *entry) {
	for _, p := range patterns {
		if e := f.try(p); e != nil && (best == nil || compareEntries(e, best) > 0) {
			best = e
		}
	}
	return best
}

// try returns the entry that a pattern gives for what is still free, or nil if
// plain entries would serve better.
func (f *folding) try(p pattern) *entry {
	e := &entry{pattern: p}
	var others, hopeful int
	for _, dir := range f.matching(p.from) {
		o, output := f.byDir[dir], p.output(dir)
		free := o != nil && !f.paired[o] && !f.claimed[output] && f.ignored[output] == p.ignored &&
			!slices.ContainsFunc(e.pairs, func(p pair) bool { return p.output == output })
		switch {
		case free && slices.Contains(o.exact[p.order], output):
			e.pairs = append(e.pairs, pair{[]*overlay{o}, output})
		case free && f.text[output] != "" && len(o.exact[sorted])+len(o.exact[asWritten]) == 0:
			hopeful++ // it may turn out to be a near pair
		default:
			others++
		}
	}
	e.score = pairWorth*len(e.pairs) - others
	switch {
	case len(e.pairs) == 0:
		return nil
	case hopeful > 0, e.score > pairWorth:
		return e
	case len(e.pairs) == 1 && !isWide(p.from) && isFlavorName(e.pairs[0].output): // the next flavor plainly belongs here
		return e
	}
	return nil
}

func isWide(from string) bool { return strings.Count(from, "*") > 1 || !strings.HasSuffix(from, "*") }

func (f *folding) takePlainPairs() {
	var candidates []*entry
	for _, o := range f.overlays {
		for _, in := range orders {
			for _, output := range o.exact[in] {
				candidates = append(candidates, plainEntry(pair{[]*overlay{o}, output}, in, f.ignored[output]))
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b *entry) int { return compareEntries(b, a) })
	for _, e := range candidates {
		if !f.paired[e.pairs[0].sources[0]] && !f.claimed[e.to] {
			f.take(e)
		}
	}
}

func (f *folding) takeConcatenations() {
	for _, name := range f.files {
		for _, in := range orders {
			if f.claimed[name] {
				break
			}
			if parts := f.concatenation(name, in); len(parts) > 1 {
				f.take(plainEntry(pair{parts, name}, in, f.ignored[name]))
			}
		}
	}
}

// takeNearPairs adds the overlays that have no output, and whose place in the
// entry's pattern holds a file that is nearly it.
func (f *folding) takeNearPairs(e *entry) {
	nearness := func(p pattern, dir string) float64 {
		o, output := f.byDir[dir], p.output(dir)
		if o == nil || f.paired[o] || f.claimed[output] || f.ignored[output] != p.ignored {
			return 0
		}
		return f.nearness(o, output)
	}
	dirs := f.matching(e.from)
	// A directory named default may be only the base of the flavor that gives the unnamed output.
	isDefault := func(dir string) bool { return path.Base(dir) == e.defaultFlavor }
	if i := slices.IndexFunc(dirs, isDefault); i >= 0 && !isWide(e.from) && strings.Contains(e.to, "-{name}") {
		best := nearness(e.pattern, dirs[i])
		for _, dir := range dirs {
			rival := e.pattern
			rival.defaultFlavor = path.Base(dir)
			if best > 0 && f.text[e.output(dir)] == "" && nearness(rival, dir) > best {
				best, e.pattern = nearness(rival, dir), rival
			}
		}
	}
	// Of several versions that share an output, the latest.
	for _, dir := range slices.Backward(slices.SortedFunc(slices.Values(dirs), compareVersions)) {
		if nearness(e.pattern, dir) > 0 {
			o := f.byDir[dir]
			e.pairs = append(e.pairs, pair{[]*overlay{o}, e.output(dir)})
			f.paired[o], f.claimed[e.output(dir)] = true, true
		}
	}
}

// excludeRest leaves out what the glob matches beyond the entry's pairs.
func (f *folding) excludeRest(e *entry) {
	for _, dir := range f.matching(e.from) {
		if slices.ContainsFunc(e.pairs, func(p pair) bool { return p.sources[0].dir == dir }) {
			continue
		}
		if output := e.output(dir); f.tree.IsFile(output) && !f.claimed[output] {
			e.keep = append(e.keep, output)
		}
		if !isWide(e.from) {
			dir = path.Base(dir)
		}
		e.exclude = append(e.exclude, dir)
	}
}
