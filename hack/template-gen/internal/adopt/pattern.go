package adopt

import (
	"path"
	"strings"
	"unicode"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

const usualDefault = "default"

// pattern is the keys of an entry that decide which file each source gives.
type pattern struct {
	from, to      string
	defaultFlavor string
	order         order
	ignored       bool
}

func (p pattern) output(dir string) string {
	return plan.OutputName(p.to, p.defaultFlavor, path.Base(dir), path.Base(path.Dir(dir)))
}

// generalise returns the globs under which an overlay gives this output.
func generalise(o *overlay, output string) []pattern {
	parent, grandparent := path.Dir(o.dir), path.Dir(path.Dir(o.dir))
	if o.dir == "." || tree.IsGlob(parent) {
		return nil
	}
	spellings := spell(output, o.name(), o.parent())
	if extension := path.Ext(output); o.name() == usualDefault || path.Base(output) == flavorStem+extension {
		for _, stem := range spell(strings.TrimSuffix(output, extension), "", o.parent()) {
			spellings = append(spellings, stem+"-{name}"+extension)
		}
	}
	var patterns []pattern
	for _, to := range spellings {
		hasName, hasParent := strings.Contains(to, "{name}"), strings.Contains(to, "{parent}")
		add := func(applies bool, from ...string) {
			if applies {
				patterns = append(patterns, pattern{from: path.Join(from...), to: to, defaultFlavor: usualDefault})
			}
		}
		add(hasName && !hasParent, parent, "*")
		add(strings.HasPrefix(path.Base(to), "{name}") && !hasParent && isFlavorName(o.dir), parent, flavorStem+"*")
		if parent != "." {
			add(hasParent && !hasName && !tree.IsGlob(o.name()), grandparent, "*", o.name())
			add(hasName, grandparent, "*", "*")
			add(hasName && grandparent != ".", grandparent, "**")
		}
	}
	return patterns
}

// spell returns the ways to write a path with placeholders for its whole words.
func spell(output, name, parent string) []string {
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
