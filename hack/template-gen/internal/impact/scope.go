package impact

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// scopeOf names some templates as their users know them. flavors are all that both versions have.
// Flavors in several directories, such as those for tests, may share names, so each directory is then named.
func scopeOf(templates, flavors []*template) string {
	hasOneDir := len(slice.GroupBy(slices.Concat(templates, flavors), (*template).dir)) == 1
	var scopes []string
	for _, some := range slice.GroupBy(templates, (*template).dir) {
		dir := some[0].dir()
		scope := scopeInDir(some, slice.Filter(flavors, func(t *template) bool { return t.dir() == dir }))
		if !hasOneDir {
			scope += " in " + code(dir)
		}
		scopes = append(scopes, scope)
	}
	return strings.Join(scopes, "; ")
}

// scopeInDir names the flavors that are spared instead, if that is much shorter.
func scopeInDir(templates, flavors []*template) string {
	touched := slice.Filter(templates, func(t *template) bool { return slices.Contains(flavors, t) })
	others := slice.Without(templates, func(t *template) bool { return slices.Contains(flavors, t) })
	spared := slice.Without(flavors, func(t *template) bool { return slices.Contains(templates, t) })
	names, sparedNames := namesOf(touched, flavors), namesOf(spared, flavors)
	switch {
	case len(touched) < 2:
	case len(spared) == 0:
		names = []string{"all flavors"}
	case len(sparedNames)*2 < len(names):
		return strings.Join(append(namesOf(others, nil), "all flavors but "+strings.Join(sparedNames, ", ")), ", ")
	}
	return strings.Join(append(names, namesOf(others, nil)...), ", ")
}

// namesOf writes a whole family of flavors, such as lb, lb-talos and lb-flatcar, as lb*.
func namesOf(templates, flavors []*template) (names []string) {
	const smallestFamily = 3
	isNamed := func(t *template) bool { return slices.Contains(templates, t) }
	for _, t := range templates {
		name := t.shortName()
		start, _, _ := strings.Cut(name, "-")
		startsAlike := func(other *template) bool { return strings.HasPrefix(other.shortName(), start) }
		family := slice.Filter(flavors, startsAlike)
		if len(family) >= smallestFamily && slice.All(family, isNamed) {
			name = start + "*"
		}
		if !slices.Contains(names, code(name)) {
			names = append(names, code(name))
		}
	}
	return names
}
