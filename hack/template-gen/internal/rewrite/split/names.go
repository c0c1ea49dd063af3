package split

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// nameComponents names each component for the flavors that it makes, or else for what it holds.
func nameComponents(components []*component, flavors []*layer) {
	largestFirst := slices.Clone(components)
	slices.SortStableFunc(largestFirst, func(a, b *component) int { return changedLines(b.changes) - changedLines(a.changes) })
	taken := map[string]bool{}
	for _, c := range largestFirst {
		names := c.possibleNames(flavors)
		for i := 0; c.name == ""; i++ {
			name := names[min(i, len(names)-1)]
			if i >= len(names) {
				name += "-" + strconv.Itoa(i-len(names)+2)
			}
			if name != "" && !taken[name] {
				c.name, taken[name] = name, true
			}
		}
	}
}

func changedLines(changes []*delta) int {
	lines := 0
	for _, c := range changes {
		lines += c.lines()
	}
	return lines
}

// possibleNames lists names from the best to the longest.
func (c *component) possibleNames(flavors []*layer) []string {
	// Words fit if no flavor has them in its name and does without the component.
	fit := func(words []string) bool {
		return len(words) > 0 && all(flavors, func(l *layer) bool { return !hasWords(l.words(), words) || l.has(c) })
	}
	shared := filtered(c.users[0].words(), func(word string) bool {
		return all(c.users, func(l *layer) bool { return slices.Contains(l.words(), word) })
	})
	var names []string
	if fit(shared) {
		shared = essential(shared, fit)
		names = append(names, slug(shared...))
	}
	var ofUsers []string
	for _, l := range c.users {
		isAllItDoes := 5*changedLines(c.changes) >= 4*changedLines(l.changes)
		if isAllItDoes && fit(l.words()) {
			ofUsers = append(ofUsers, slug(essential(l.words(), fit)...))
		}
	}
	slices.SortStableFunc(ofUsers, func(a, b string) int { return len(a) - len(b) })
	content, prefix := contentName(c.changes), slug(shared...)
	return append(append(names, ofUsers...),
		slug(prefix, content),
		slug(prefix, kebab(largest(c.changes).subject.from.ID.Kind), content),
		slug(c.users[0].name, content))
}

// has reports whether a layer uses a component, itself or through its parent.
func (l *layer) has(c *component) bool {
	return slices.Contains(l.components, c) || l.parent != nil && l.parent.has(c)
}

// essential drops the first words of a name while they only say where it stands, as lb does in lb-flatcar.
func essential(words []string, fit func([]string) bool) []string {
	for len(words) > 1 && !fit(words[:1]) && fit(words[1:]) {
		words = words[1:]
	}
	return words
}

func largest(changes []*delta) *delta {
	return slices.MaxFunc(changes, func(a, b *delta) int { return a.lines() - b.lines() })
}

// contentName names changes for the objects that they add or delete, or else for the field that they change most.
func contentName(changes []*delta) string {
	objectsOf := func(a action) []*object {
		return mapped(filtered(changes, func(c *delta) bool { return c.action == a }), func(c *delta) *object { return c.subject.from })
	}
	if added := objectsOf(adds); len(added) > 0 {
		return objectsName(added)
	}
	if deleted := objectsOf(deletes); len(deleted) > 0 {
		return slug("without", objectsName(deleted))
	}
	fields := grouped(changes, fieldOf)
	most := slices.MaxFunc(fields, func(a, b []*delta) int { return changedLines(a) - changedLines(b) })
	name := fieldOf(most[0])
	if all(most, func(c *delta) bool { return c.edit.Removes() }) {
		return slug("without", name)
	}
	return name
}

// fieldOf names the field that a change edits. A field that holds a whole file or chart's values goes by its object.
func fieldOf(c *delta) string {
	at, from := c.edit.At, c.subject.from
	depth := 1
	for depth < len(at) && at[:depth].In(from.Node) != nil { // a new map is named as a whole
		depth++
	}
	if c.edit.Value != nil && strings.Contains(c.edit.Value.Value, "\n") && len(nameWords(from)) > 0 {
		return slug(nameWords(from)...)
	}
	return kebab(at[depth-1])
}

// objectsName names objects for the words that most of their names share, or else for their kind.
func objectsName(objects []*object) string {
	main := slices.MaxFunc(objects, func(a, b *object) int { return a.lines - b.lines })
	kind := kebab(main.ID.Kind)
	if len(objects) == 1 {
		return slug(slug(nameWords(main)...), kind)
	}
	if all(objects, func(o *object) bool { return o.ID.Kind == main.ID.Kind }) {
		return kind + "s"
	}
	var best []string
	bestLines := 0
	for _, o := range objects {
		for words := nameWords(o); len(words) > 0; words = words[:len(words)-1] {
			named := filtered(objects, func(other *object) bool { return hasWords(nameWords(other), words) })
			if len(named) > 1 && linesOf(named) > bestLines {
				best, bestLines = words, linesOf(named)
			}
		}
	}
	if 3*bestLines < linesOf(objects) {
		return kind
	}
	return cmp.Or(slug(best...), kind)
}

// nameWords are the words of an object's name, without its variables.
func nameWords(o *object) []string {
	return strings.FieldsFunc(slug(placeholder.Unfilled.Fill(o.ID.Name, "-")), func(r rune) bool { return r == '-' })
}

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z]{2})([A-Z][a-z]{2})`)
	notInSlug = regexp.MustCompile(`[^\pL\pN]+`)
)

// kebab turns MachineHealthCheck into machine-health-check.
func kebab(name string) string { return slug(wordStart.ReplaceAllString(name, "$1$3-$2$4")) }

// slug makes the name of a file of some phrases. It leaves out a word that an earlier phrase has.
func slug(phrases ...string) string {
	const longest = 60
	var words []string
	for _, phrase := range phrases {
		own := strings.Fields(notInSlug.ReplaceAllString(strings.ToLower(phrase), " "))
		words = append(words, filtered(own, func(word string) bool { return !slices.Contains(words, word) })...)
	}
	name := []rune(strings.Join(words, "-"))
	return strings.Trim(string(name[:min(len(name), longest)]), "-")
}
