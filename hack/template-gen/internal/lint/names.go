package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func hasVariable(text string) bool { return strings.Contains(text, "${") }

// plainNames spells ${ A } and ${A:=x} as ${A}.
func plainNames(name string) string {
	if !hasVariable(name) {
		return name
	}
	text, _ := vars.Scan("", name) // what does not parse stays as it is
	var plain strings.Builder
	end := 0
	for _, use := range text.Uses {
		if !use.Nested && (use.Operator == "" || use.GivesDefault()) {
			plain.WriteString(name[end:use.Offset] + "${" + use.Name + "}")
			end = use.End
		}
	}
	return plain.String() + name[end:]
}

var innermostDefault = regexp.MustCompile(`\$\{\w+(?::?=|:-)((?:[^${}]|\$\{\s*\w+\s*\})*)\}`)

func withDefaults(name string) string {
	if !hasVariable(name) {
		return name
	}
	return plainNames(innermostDefault.ReplaceAllString(name, "$1"))
}

// sameName reports whether two names are the same, as they are written or by their defaults.
func sameName(a, b string) bool {
	return a == b || plainNames(a) == plainNames(b) || withDefaults(a) == withDefaults(b)
}

// mayBeAmong reports whether some filling in of the variables makes name one of names.
func mayBeAmong(name string, names []string) bool {
	fits := func(pattern, text string) bool {
		shape, isParsed := vars.ShapeOf(pattern)
		return !isParsed || shape.Fits(text)
	}
	return slices.ContainsFunc(names, func(other string) bool { return sameName(name, other) || fits(name, other) || fits(other, name) })
}

func distance(a, b string) int { return finding.Distance(plainNames(a), plainNames(b)) }
