package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// compareEntries is above 0 if a is the better one. After the score come the
// plainest keys, and then what tells an original from its copy or an old version.
func compareEntries(a, b *entry) int {
	rank := func(e *entry) []int {
		first := e.pairs[0]
		return []int{
			e.score, -flag(isWide(e.from)), -int(e.order), flag(e.defaultFlavor == usualDefault),
			flag(strings.Contains(first.output, first.sources[0].name())),
			flag(strings.Contains(first.output, first.sources[0].parent())),
			sharedDirs(first.sources[0].dir, first.output), flag(strings.HasPrefix(first.output, "templates/")),
			-strings.Count(first.output, "/"), flag(strings.Contains(path.Base(e.to), "{")), -flag(first.sources[0].isBase),
		}
	}
	return cmp.Or(slices.Compare(rank(a), rank(b)), compareVersions(a.pairs[0].sources[0].dir, b.pairs[0].sources[0].dir), compareVersions(a.to, b.to))
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

func sharedDirs(dir, file string) int {
	for dir != "." && !strings.HasPrefix(file, dir+"/") {
		dir = path.Dir(dir)
	}
	return strings.Count(dir, "/") + flag(dir != ".")
}

// compareVersions orders paths so that v1.9 comes before v1.10, and v1beta1 before v1.
func compareVersions(a, b string) int {
	key := func(name string) string {
		var key, digits strings.Builder
		for _, r := range name + "/" {
			if r >= '0' && r <= '9' {
				digits.WriteRune(r)
				continue
			}
			if digits.Len() > 0 {
				key.WriteString(strings.Repeat("0", max(0, 9-digits.Len())) + digits.String())
				digits.Reset()
			}
			key.WriteRune(r)
		}
		return strings.ReplaceAll(key.String(), "/", "~")
	}
	return cmp.Compare(key(a), key(b))
}
