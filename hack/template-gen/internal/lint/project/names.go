package project

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// HasVariable reports whether a text has a ${VARIABLE}.
func HasVariable(text string) bool { return strings.Contains(text, "${") }

// PlainNames writes ${ A } and ${A:=x} as ${A}.
func PlainNames(name string) string {
	if !HasVariable(name) {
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
	if !HasVariable(name) {
		return name
	}
	return PlainNames(innermostDefault.ReplaceAllString(name, "$1"))
}

// SameName reports whether two names are the same, as they are written or by their defaults.
func SameName(a, b string) bool {
	return a == b || PlainNames(a) == PlainNames(b) || withDefaults(a) == withDefaults(b)
}

// MayBeAmong reports whether some filling in of the variables makes name one of names.
func MayBeAmong(name string, names []string) bool {
	fits := func(pattern, text string) bool { return placeholder.ShapeOf(pattern).Fits(text) }
	return slices.ContainsFunc(names, func(other string) bool { return SameName(name, other) || fits(name, other) || fits(other, name) })
}

// NameDistance is the number of edits between two names, apart from their defaults.
func NameDistance(a, b string) int { return finding.Distance(PlainNames(a), PlainNames(b)) }

// FieldName names an object's kind and one of its fields.
func FieldName(o manifest.Object, at manifest.Path) string {
	return strings.TrimSpace(o.ID.Kind + " " + server.FieldName(o.Node, at))
}

// EndsInAny reports whether a key has one of some endings, in any case. "profiles" does not count as "files".
func EndsInAny(name string, endings []string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(endings, func(ending string) bool {
		return strings.HasSuffix(name, ending) && !strings.HasSuffix(name, "profiles")
	})
}

// Excerpt is the start of a text, on one line.
func Excerpt(text string) string {
	const longest = 80
	first, _, hasMore := strings.Cut(strings.TrimSpace(text), "\n")
	if hasMore {
		first += "…"
	}
	return finding.Clip(first, longest)
}

// MatchesAny reports whether a file fits one of the globs, or lies in a directory that one of them names.
func MatchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return tree.Match(path.Clean(glob), name) || tree.Within(path.Clean(glob), name)
	})
}
