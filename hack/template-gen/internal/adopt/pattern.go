package adopt

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// unsetFlavor is the defaultFlavor of an entry that lacks the key. No directory has this name.
const unsetFlavor = "/"

// pattern is the keys of an entry that decide which file each source gives.
type pattern struct {
	from, to      string
	defaultFlavor string
}

func (p pattern) output(dir string) string {
	entry := config.Entry{From: p.from, To: p.to, DefaultFlavor: p.defaultFlavor}
	if p.defaultFlavor == unsetFlavor {
		entry.DefaultFlavor = survey.UsualDefault
	} else if path.Base(path.Dir(dir)) == p.defaultFlavor && !strings.Contains(p.to, "{name}") {
		entry.To = strings.ReplaceAll(p.to, "-{parent}", "") // OutputOf does this only for an entry of a config
	}
	return entry.OutputOf(dir)
}

// isWide reports whether a glob matches directories that have different parents.
func isWide(from string) bool {
	return strings.Contains(path.Dir(from), "*") || strings.HasSuffix(from, "**")
}

// generalise returns the globs that a pair may be one case of.
func generalise(p *pair) []pattern {
	if len(p.sources()) != 1 || len(p.dirs) != 1 || p.dirs[0] == "." || tree.IsGlob(path.Dir(p.dirs[0])) {
		return nil
	}
	name, parent := path.Base(p.dirs[0]), path.Dir(p.dirs[0])
	grandparent := path.Dir(parent)
	outputs := withPlaceholders(p.output, name, path.Base(parent))
	if extension := path.Ext(p.output); name == survey.UsualDefault || survey.Stem(p.output) == survey.FlavorStem {
		for _, start := range withPlaceholders(strings.TrimSuffix(p.output, extension), "", path.Base(parent)) {
			outputs = append(outputs, start+"-{name}"+extension)
		}
	}
	var patterns []pattern
	for _, to := range outputs {
		hasName, hasParent := strings.Contains(to, "{name}"), strings.Contains(to, "{parent}")
		isNamedLikeOutput := strings.HasPrefix(path.Base(to), "{name}") && survey.IsFlavorName(name)
		add := func(applies bool, from ...string) {
			if applies {
				patterns = append(patterns, pattern{path.Join(from...), to, unsetFlavor})
			}
		}
		add(isNamedLikeOutput && !hasParent, parent, survey.FlavorStem+"*")
		add(hasName && !hasParent, parent, "*")
		if parent != "." {
			add(hasParent && !hasName && !tree.IsGlob(name), grandparent, "*", name)
			add(isNamedLikeOutput, grandparent, "*", survey.FlavorStem+"*")
			add(hasName, grandparent, "*", "*")
			add(hasName && grandparent != ".", grandparent, "**")
		}
	}
	return append(patterns, withPath(p.dirs[0], p.output)...)
}

// withPath returns the globs whose `to` has {path}, for an output that repeats two or more of a directory's last names.
func withPath(dir, output string) (patterns []pattern) {
	const mostNames = 5
	names := strings.Split(dir, "/")
	for i := max(0, len(names)-mostNames); i < len(names)-1; i++ {
		start, below := path.Join(names[:i]...), path.Join(names[i:]...)
		if !hasWord(output, below) {
			continue
		}
		at := strings.LastIndex(output, below)
		to := output[:at] + "{path}" + output[at+len(below):]
		var globs []string
		if len(names)-i > 2 { // {parent}/{name} says the same of two names
			globs = withWildcards(path.Join(start, "*"), names[i+1:])
		}
		if start != "" {
			globs = append(globs, path.Join(start, "**"))
		}
		for _, from := range globs {
			patterns = append(patterns, pattern{from, to, unsetFlavor})
		}
	}
	return patterns
}

// hasWord reports whether a text has a word that is not part of a longer one.
func hasWord(text, word string) bool {
	for at := range len(text) {
		if isWordAt(text, word, at) {
			return true
		}
	}
	return false
}

func isWordAt(text, word string, at int) bool {
	if word == "" || !strings.HasPrefix(text[at:], word) {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at+len(word):])
	return !unicode.In(before, unicode.Letter, unicode.Number) && !unicode.In(after, unicode.Letter, unicode.Number)
}

// withPlaceholders returns the ways to write a path with placeholders for its whole words.
func withPlaceholders(output, name, parent string) []string {
	const most = 64 // each further use of a word doubles them
	tails := make([][]string, len(output)+1)
	tails[len(output)] = []string{""}
	for at := len(output) - 1; at >= 0; at-- {
		extend := func(head string, next int) {
			for _, tail := range tails[next][:min(len(tails[next]), most)] {
				tails[at] = append(tails[at], head+tail)
			}
		}
		for _, word := range [][2]string{{"{name}", name}, {"{parent}", parent}} {
			if word[1] != "." && isWordAt(output, word[1], at) {
				extend(word[0], at+len(word[1]))
			}
		}
		extend(output[at:at+1], at+1)
	}
	return tails[0]
}
