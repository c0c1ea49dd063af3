package adopt

import (
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

const (
	usualDefault = "default"
	// unsetFlavor is the defaultFlavor of an entry that lacks the key. No directory has this name.
	unsetFlavor = "/"
)

// pattern is the keys of an entry that decide which file each source gives.
type pattern struct {
	from, to      string
	defaultFlavor string
}

func (p pattern) output(dir string) string {
	entry := config.Entry{To: p.to, DefaultFlavor: p.defaultFlavor}
	if p.defaultFlavor == unsetFlavor {
		entry.DefaultFlavor = usualDefault
	} else if path.Base(path.Dir(dir)) == p.defaultFlavor && !strings.Contains(p.to, "{name}") {
		entry.To = strings.ReplaceAll(p.to, "-{parent}", "") // OutputFor does this for "default" only if it was read from a config
	}
	return entry.OutputFor(path.Base(dir), path.Base(path.Dir(dir)))
}

// isWide reports whether a glob matches directories that have different parents.
func isWide(from string) bool {
	return strings.Contains(path.Dir(from), "*") || strings.HasSuffix(from, "**")
}

// generalise returns the globs that a pair may be one case of.
func generalise(p *pair) []pattern {
	if len(p.dirs) != 1 || p.dirs[0] == "." || tree.IsGlob(path.Dir(p.dirs[0])) {
		return nil
	}
	name, parent := path.Base(p.dirs[0]), path.Dir(p.dirs[0])
	grandparent := path.Dir(parent)
	outputs := withPlaceholders(p.output, name, path.Base(parent))
	if extension := path.Ext(p.output); name == usualDefault || stem(p.output) == flavorStem {
		for _, start := range withPlaceholders(strings.TrimSuffix(p.output, extension), "", path.Base(parent)) {
			outputs = append(outputs, start+"-{name}"+extension)
		}
	}
	var patterns []pattern
	for _, to := range outputs {
		hasName, hasParent := strings.Contains(to, "{name}"), strings.Contains(to, "{parent}")
		isNamedLikeOutput := strings.HasPrefix(path.Base(to), "{name}") && isFlavorName(name)
		add := func(applies bool, from ...string) {
			if applies {
				patterns = append(patterns, pattern{path.Join(from...), to, unsetFlavor})
			}
		}
		add(isNamedLikeOutput && !hasParent, parent, flavorStem+"*")
		add(hasName && !hasParent, parent, "*")
		if parent != "." {
			add(hasParent && !hasName && !tree.IsGlob(name), grandparent, "*", name)
			add(isNamedLikeOutput, grandparent, "*", flavorStem+"*")
			add(hasName, grandparent, "*", "*")
			add(hasName && grandparent != ".", grandparent, "**")
		}
	}
	return patterns
}

// hasWord reports whether a text has a word that is not part of a longer one.
func hasWord(text, word string) bool {
	return regexp.MustCompile(`(^|[^\pL\pN])` + regexp.QuoteMeta(strings.ToValidUTF8(word, "?")) + `($|[^\pL\pN])`).MatchString(text)
}

// withPlaceholders returns the ways to write a path with placeholders for its whole words.
func withPlaceholders(output, name, parent string) []string {
	const most = 64 // each further use of a word doubles them
	isLetter := func(at int) bool {
		return at >= 0 && at < len(output) && (unicode.IsLetter(rune(output[at])) || unicode.IsDigit(rune(output[at])))
	}
	tails := make([][]string, len(output)+1)
	tails[len(output)] = []string{""}
	for at := len(output) - 1; at >= 0; at-- {
		extend := func(head string, next int) {
			for _, tail := range tails[next][:min(len(tails[next]), most)] {
				tails[at] = append(tails[at], head+tail)
			}
		}
		for _, word := range [][2]string{{"{name}", name}, {"{parent}", parent}} {
			end := at + len(word[1])
			if word[1] != "" && word[1] != "." && strings.HasPrefix(output[at:], word[1]) && !isLetter(at-1) && !isLetter(end) {
				extend(word[0], end)
			}
		}
		extend(output[at:at+1], at+1)
	}
	return tails[0]
}
