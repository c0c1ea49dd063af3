package adopt

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// choose takes at most one of the candidates for each overlay, and one for each file. Overlays
// can have equal builds, and files can be copies, so after nearness the names must decide.
func (f *pairing) choose(candidates []*pair) {
	isTaken := func(p *pair) bool { return f.paired[p.dirs[0]] || f.isClaimed(p.output) }
	candidates = slice.Without(candidates, isTaken)
	all, supports, ranks := slices.Concat(f.pairs, candidates), map[pattern]int{}, map[*pair][]int{}
	for _, p := range candidates {
		most := 1
		for _, general := range generalise(p) {
			most = max(most, remembered(supports, general, func() int { return f.support(general, all) }))
		}
		ranks[p] = append([]int{-oneIf(p.ignored), most}, f.rank(p)...)
	}
	slices.SortStableFunc(candidates, func(a, b *pair) int {
		return cmp.Or(cmp.Compare(b.nearness, a.nearness), slices.Compare(ranks[b], ranks[a]),
			compareVersions(b.dirs[0], a.dirs[0]), compareVersions(b.output, a.output))
	})
	for _, p := range candidates {
		if !isTaken(p) {
			f.take(p)
		}
	}
}

// support counts the outputs among pairs that are named as a pattern names them.
func (r *repository) support(general pattern, pairs []*pair) int {
	outputs := map[string]bool{}
	for _, p := range pairs {
		isNamedSo := len(p.dirs) == 1 && general.output(p.dirs[0]) == p.output
		if isNamedSo && slices.Contains(r.matching(general.from), p.dirs[0]) {
			outputs[p.output] = true
		}
	}
	return len(outputs)
}

// rank is higher for an original than for its copy, or for a pair that matches by chance.
func (r *repository) rank(p *pair) []int {
	o := r.ByDir[p.dirs[0]]
	return []int{
		oneIf(o.Name() == survey.Stem(p.output) || flavorFile(o.Name()) == path.Base(p.output)),
		oneIf(strings.Contains(p.output, o.Name())), oneIf(strings.Contains(p.output, o.Parent())),
		sharedDirs(o.Dir, p.output), oneIf(strings.HasPrefix(p.output, "templates/")),
		-strings.Count(p.output, "/"), -oneIf(o.IsBase),
	}
}

var oneIf = survey.OneIf

func sharedDirs(dir, file string) int {
	for dir != "." && !strings.HasPrefix(file, dir+"/") {
		dir = path.Dir(dir)
	}
	return strings.Count(dir, "/") + oneIf(dir != ".")
}

var number = memo.Regexp(`\d+`)

// compareVersions orders paths so that v1.9 comes before v1.10, and v1beta1 before v1.
func compareVersions(a, b string) int {
	key := func(name string) string {
		padded := number().ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%09s", digits) })
		return strings.ReplaceAll(padded+"/", "/", "~") // so that the end of a name sorts after letters
	}
	return cmp.Compare(key(a), key(b))
}
