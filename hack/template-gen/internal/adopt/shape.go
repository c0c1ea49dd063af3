package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file decides which glob a maintainer would rather write.

// isTwoGroups reports whether directories lie in two parents, such as ci and dev, that deserve an entry each.
func isTwoGroups(dirs []string) bool {
	groups := slice.GroupBy(dirs, path.Dir)
	return len(groups) == 2 && slice.All(groups, func(group []string) bool {
		return len(group) > 1 && !versionName().MatchString(path.Base(path.Dir(group[0])))
	})
}

// excludes returns patterns that match the excluded directories, and none of the included.
// One pattern stands for the names that start with the same word, if there are enough of them.
func excludes(included, excluded []string, fewestForPrefix int) (patterns []string) {
	type counts struct{ names, prefixes map[string]int }
	count := func(dirs []string) counts {
		c := counts{map[string]int{}, map[string]int{}}
		for _, dir := range dirs {
			c.names[path.Base(dir)]++
			if word, _, hasMore := strings.Cut(path.Base(dir), "-"); hasMore {
				c.prefixes[word]++
			}
		}
		return c
	}
	in, out := count(included), count(excluded)
	for _, dir := range excluded {
		name := path.Base(dir)
		word, _, hasMore := strings.Cut(name, "-")
		pattern := configedit.Literal(name)
		switch {
		case hasMore && out.prefixes[word] >= fewestForPrefix && in.prefixes[word] == 0:
			pattern = configedit.Literal(word) + "-*"
		case in.names[name] > 0:
			pattern = configedit.Literal(dir)
		}
		if !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// compareEntries is above 0 if a is the better entry: it covers more pairs for its length, or has simpler keys.
func compareEntries(a, b *entry) int {
	const keysOfAnEntry = 3
	length := func(e *entry) int { return keysOfAnEntry + len(e.exclude)*(1+oneIf(isWide(e.from))) }
	simplicity := func(e *entry) []int {
		return []int{
			len(e.pairs),
			-oneIf(strings.Contains(e.to, "{path}")),
			-oneIf(isWide(e.from)),
			-int(e.order),
			oneIf(e.defaultFlavor == unsetFlavor),
			oneIf(strings.Contains(path.Base(e.to), "{")), -strings.Count(e.to, "{"),
			-strings.Count(e.from, "*") * oneIf(strings.Contains(e.to, "{path}")),
		}
	}
	return cmp.Or(len(a.pairs)*length(b)-len(b.pairs)*length(a), slices.Compare(simplicity(a), simplicity(b)))
}
