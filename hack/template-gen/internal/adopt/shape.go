package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
)

// This file decides which glob a maintainer would rather write.

// isTwoGroups reports whether directories lie in two parents, such as ci and dev, that deserve an entry each.
func isTwoGroups(dirs []string) bool {
	counts := map[string]int{}
	for _, dir := range dirs {
		counts[path.Dir(dir)]++
	}
	for parent, count := range counts {
		if count < 2 || versionName.MatchString(path.Base(parent)) {
			return false
		}
	}
	return len(counts) == 2
}

// excludes returns patterns that match the excluded directories, and none of the included.
// One pattern stands for the names that start with the same word, if there are enough of them.
func excludes(included, excluded []string, fewestForPrefix int) (patterns []string) {
	named := func(dirs []string, pattern string) int {
		return len(dirs) - len(slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return tree.Match(pattern, path.Base(dir)) }))
	}
	for _, dir := range excluded {
		name := literally([]string{path.Base(dir)})[0]
		word, _, hasMore := strings.Cut(name, "-")
		switch prefix := word + "-*"; {
		case hasMore && named(excluded, prefix) >= fewestForPrefix && named(included, prefix) == 0:
			name = prefix
		case named(included, name) > 0:
			name = literally([]string{dir})[0]
		}
		if !slices.Contains(patterns, name) {
			patterns = append(patterns, name)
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
			len(e.pairs), -oneIf(isWide(e.from)), -int(e.order), oneIf(e.defaultFlavor == unsetFlavor),
			oneIf(strings.Contains(path.Base(e.to), "{")), -strings.Count(e.to, "{"),
		}
	}
	return cmp.Or(cmp.Compare(len(a.pairs)*length(b), len(b.pairs)*length(a)), slices.Compare(simplicity(a), simplicity(b)))
}
