package split

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// nameComponents names each component for the flavors that it makes, or else for what it holds.
func nameComponents(components []*component, flavors []*layer) {
	largestFirst := slices.Clone(components)
	slices.SortStableFunc(largestFirst, func(a, b *component) int { return changedLines(b.changes) - changedLines(a.changes) })
	holders := map[string]int{}
	for _, c := range components {
		holders[c.contentName()]++
	}
	taken := map[string]bool{"": true}
	for _, c := range largestFirst {
		names := naming{c, flavors}.candidates(holders[c.contentName()] == 1)
		last := names[len(names)-1]
		for number := 2; all(names, func(name string) bool { return taken[name] }); number++ {
			names = append(names, last+"-"+strconv.Itoa(number))
		}
		c.name = names[slices.IndexFunc(names, func(name string) bool { return !taken[name] })]
		taken[c.name] = true
	}
}

// naming looks for a component's name among the names of all flavors.
type naming struct {
	*component
	flavors []*layer
}

// candidates lists names from the best to the longest.
func (n naming) candidates(isContentUnique bool) []string {
	var names []string
	shared := n.sharedWords(len(n.users))
	if n.fit(shared) {
		shared = n.essential(shared)
		names = append(names, slug(shared...))
	}
	var ofUsers []string
	for _, l := range n.users {
		isAllItDoes := 5*changedLines(n.changes) >= 4*changedLines(l.changes)
		if isAllItDoes && n.fit(l.words) {
			ofUsers = append(ofUsers, slug(n.essential(slice.Filter(l.words, n.isTelling))...))
		}
	}
	slices.SortStableFunc(ofUsers, func(a, b string) int { return len(a) - len(b) })
	names = append(names, ofUsers...)

	content := n.contentName()
	if len(objectsThat(adds, n.changes)) > 0 && isContentUnique {
		names = append(names, content)
	}
	for users := len(n.users) - 1; len(shared) == 0 && 3*users > 2*len(n.users); users-- {
		shared = n.sharedWords(users)
	}
	if n.fit(shared) {
		names = append(names, slug(n.essential(shared)...))
	}
	prefix := slug(shared...)
	if prefix == "" && len(n.users) == 2 && n.isMixed() {
		names = append(names, slug(n.ownName(n.users[0]), "and", n.ownName(n.users[1])))
	}
	kind := kebab(slices.MaxFunc(n.changes, func(a, b *delta) int { return a.lines() - b.lines() }).subject.from.ID.Kind)
	return append(names, slug(prefix, content), slug(prefix, kind, content), slug(n.ownName(n.users[0]), content))
}

// sharedWords returns the words that at least so many of the users have in their names.
func (n naming) sharedWords(users int) []string {
	var words []string
	for _, l := range n.users {
		for _, word := range slice.Filter(l.words, n.isTelling) {
			if len(having(n.users, word)) >= users && !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
	}
	return words
}

func having(layers []*layer, words ...string) []*layer {
	return slice.Filter(layers, func(l *layer) bool { return hasWords(l.words, words) })
}

// isTelling reports whether a word tells some flavors from the others.
func (n naming) isTelling(word string) bool { return len(having(n.flavors, word)) < len(n.flavors) }

func (n naming) ownName(l *layer) string {
	return cmp.Or(slug(slice.Filter(l.words, n.isTelling)...), l.name)
}

// fit reports whether every flavor with some words in its name has the component.
func (n naming) fit(words []string) bool {
	return len(words) > 0 && all(having(n.flavors, words...), func(l *layer) bool { return l.has(n.component) })
}

// essential drops the first words of a name while they only say where it stands, as k3s does in k3s-self-healing.
func (n naming) essential(words []string) []string {
	for len(words) > 1 && !n.fit(words[:1]) && n.fit(words[1:]) && !n.isPhrase(words[0], words[1]) {
		words = words[1:]
	}
	return words
}

// isPhrase reports whether two words go together, as dual and stack do.
func (n naming) isPhrase(first, second string) bool {
	const often = 3
	together := len(having(n.flavors, first, second))
	return together == len(having(n.flavors, first)) || together >= often && together == len(having(n.flavors, second))
}

// has reports whether a layer uses a component, itself or through its parent.
func (l *layer) has(c *component) bool {
	return slices.Contains(l.components, c) || l.parent != nil && l.parent.has(c)
}

// contentName names a component for the objects that it adds or deletes, or else for the field that it changes most.
func (c *component) contentName() string {
	if added := objectsThat(adds, c.changes); len(added) > 0 {
		return objectsName(added)
	}
	if deleted := objectsThat(deletes, c.changes); len(deleted) > 0 {
		return slug("without", objectsName(deleted))
	}
	most := c.mainEdits()
	if all(most, func(c *delta) bool { return c.edit.Removes() }) {
		return slug("without", fieldOf(most[0]))
	}
	return fieldOf(most[0])
}

// mainEdits are the edits of the field that a component changes most.
func (c *component) mainEdits() []*delta {
	return slices.MaxFunc(grouped(c.changes, fieldOf), func(a, b []*delta) int { return changedLines(a) - changedLines(b) })
}

// isMixed reports whether a component only edits, and no one field makes up half of that.
func (c *component) isMixed() bool {
	onlyEdits := all(c.changes, func(c *delta) bool { return c.action == edits })
	return onlyEdits && 2*changedLines(c.mainEdits()) < changedLines(c.changes)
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
	const tellingWords = 3
	switch words := nameWords(main); {
	case len(objects) == 1 && len(words) >= tellingWords:
		return slug(words...)
	case len(objects) == 1:
		return slug(slug(words...), kind)
	case all(objects, func(o *object) bool { return o.ID.Kind == main.ID.Kind }):
		return plural(kind)
	}
	var best []string
	bestLines := 0
	for _, o := range objects {
		for words := nameWords(o); len(words) > 0; words = words[:len(words)-1] {
			named := slice.Filter(objects, func(other *object) bool { return hasWords(nameWords(other), words) })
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

func plural(word string) string {
	switch {
	case strings.HasSuffix(word, "s"):
		return word + "es"
	case strings.HasSuffix(word, "y") && !strings.HasSuffix(word, "ey") && !strings.HasSuffix(word, "ay"):
		return strings.TrimSuffix(word, "y") + "ies"
	}
	return word + "s"
}

// nameWords are the words of an object's name, without its variables.
func nameWords(o *object) []string {
	return strings.FieldsFunc(slug(placeholder.Unfilled.Fill(o.ID.Name, "-")), func(r rune) bool { return r == '-' })
}

// kebab turns GCPMachineTemplate into gcp-machine-template.
func kebab(name string) string {
	letters := []rune(name)
	is := func(i int, class func(rune) bool) bool { return i >= 0 && i < len(letters) && class(letters[i]) }
	var spaced []rune
	for i, letter := range letters {
		endsAcronym := is(i-2, unicode.IsUpper) && is(i+1, unicode.IsLower) && is(i+2, unicode.IsLower)
		if unicode.IsUpper(letter) && (!is(i-1, unicode.IsUpper) || endsAcronym) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, letter)
	}
	return slug(string(spaced))
}

// slug makes the name of a file of some phrases. It leaves out a word that an earlier phrase has.
func slug(phrases ...string) string {
	const longest = 60
	var words []string
	for _, phrase := range phrases {
		own := strings.FieldsFunc(strings.ToLower(phrase), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		words = append(words, slice.Filter(own, func(word string) bool { return !slices.Contains(words, word) })...)
	}
	name := []rune(strings.Join(words, "-"))
	return strings.Trim(string(name[:min(len(name), longest)]), "-")
}
