package project

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// MayBeNamed reports whether two names are the same, or the variables of one can be filled in to give the other.
func MayBeNamed(a, b string) bool {
	return placeholder.Same(a, b) || placeholder.ShapeOf(a).Fits(b) || placeholder.ShapeOf(b).Fits(a)
}

// NameDistance is the number of edits between two names, apart from their defaults.
func NameDistance(a, b string) int {
	return finding.Distance(placeholder.Plain(a), placeholder.Plain(b))
}

// FieldName names an object's kind and one of its fields.
func FieldName(o manifest.Object, at manifest.Path) string {
	return strings.TrimSpace(o.ID.Kind + " " + server.FieldName(o.Node, secret.MaskPath(o.Node, at)))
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
