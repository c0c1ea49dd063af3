package adopt

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// concatGlobs returns an entry for each set of outputs that append the same to files or overlays side by side.
func (f *folding) concatGlobs() (entries []*entry) {
	for _, p := range f.pairs {
		if !f.isFree(p) || len(p.sources()) < 2 {
			continue
		}
		if e := f.tryConcat(p); e != nil {
			entries = append(entries, e)
			f.use(e)
		}
	}
	return entries
}

// tryConcat returns the glob that an example fits, if that is shorter than an entry for each output.
func (f *folding) tryConcat(example *pair) *entry {
	first, tail := example.sources()[0], example.sources()[1:]
	name, wildcard := path.Base(first), "*"
	if f.ByDir[first] == nil {
		name, wildcard = survey.Stem(first), "*"+path.Ext(first)
	}
	if survey.IsFlavorName(first) {
		wildcard = survey.FlavorStem + wildcard
	}
	to := withPlaceholders(example.output, name, "")[0]
	if !strings.Contains(to, "{name}") || tree.IsGlob(path.Dir(first)) {
		return nil
	}
	from := path.Join(path.Dir(first), wildcard)
	e := &entry{pattern: pattern{from, to, unsetFlavor}, style: example.style, tail: tail}
	var included, excluded []string
	for _, match := range f.concatMatches(e) {
		p := f.free[slot{e.profile, e.output(strings.TrimSuffix(match, path.Ext(wildcard)))}]
		fits := p != nil && slices.Equal(p.sources(), append([]string{match}, tail...))
		if fits && p.order == e.order && f.add(e, p) {
			included = append(included, match)
		} else {
			excluded = append(excluded, match)
		}
	}
	e.exclude = excludes(included, excluded, 3)
	if len(e.pairs) < 2 || len(e.exclude) > len(e.pairs) {
		return nil
	}
	return e
}

// concatMatches is what the planner takes for an entry's glob: overlays, files and outputs, but not the entry's own.
func (f *folding) concatMatches(e *entry) []string {
	matches := f.Tree.Glob(e.from)
	for claim := range f.claimed {
		if claim.profile == "" && tree.Match(e.from, claim.output) {
			matches = append(matches, claim.output)
		}
	}
	own := strings.ReplaceAll(e.to, "{name}", "*")
	return slices.DeleteFunc(slice.Unique(matches), func(name string) bool {
		if f.Tree.IsDir(name) {
			return !source.IsBuildable(f.Tree, name) || slices.Contains(e.tail, name)
		}
		return tree.Match(own, name) || slices.Contains(e.tail, name)
	})
}
