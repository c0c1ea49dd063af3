package split

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// nameComponents names each component for the flavors that it makes, or else for what it holds.
func nameComponents(components []*component, flavors []*layer, isTaken func(dir string) bool) {
	largestFirst := slices.SortedStableFunc(slices.Values(components), func(a, b *component) int {
		return changedLines(b.changes) - changedLines(a.changes)
	})
	holders := map[string]int{}
	for _, c := range slice.Filter(components, (*component).addsObjects) {
		holders[topicOf(c.changes)]++
	}
	taken := map[string]bool{"": true}
	isFree := func(name string) bool { return !taken[name] && !isTaken(path.Join(componentsDir, name)) }
	for _, c := range largestFirst {
		names := naming{c, flavors}.candidates(holders[topicOf(c.changes)] == 1)
		last := names[len(names)-1]
		for number := 2; !slices.ContainsFunc(names, isFree); number++ {
			names = append(names, last+"-"+strconv.Itoa(number))
		}
		c.name = names[slices.IndexFunc(names, isFree)]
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
	names, content := n.flavorWords(), topicOf(n.changes)
	if n.addsObjects() && isContentUnique {
		names = append(names, content)
	}
	shared := n.sharedWords(len(n.users))
	features := slice.Unique(slice.Map(n.users, n.featureOf))
	if len(shared) == 0 && len(features) == 2 && isMixed(n.changes) {
		names = append(names, slug(features[0], "and", features[1]))
	}
	for _, feature := range slice.Filter(features, n.goesWith) {
		names = append(names, slug(feature, content))
	}
	if len(shared) == 0 {
		shared = n.mostlySharedWords()
	}
	prefix := slug(shared...)
	names = append(names, slug(prefix, content), slug(prefix, roleOf(n.changes), content))
	return append(names, slug(n.featureOf(n.users[0]), content))
}

// goesWith reports whether a feature has flavors without the component,
// and each of those gets most of its values another way.
func (n naming) goesWith(feature string) bool {
	others := slice.Filter(having(n.flavors, wordsOf(feature)...), func(l *layer) bool { return !l.has(n.component) })
	hasMost := func(l *layer) bool { return isHalfOrMore(slice.Count(n.changes, l.hasResultOf), len(n.changes)) }
	return len(others) > 0 && slice.All(others, hasMost)
}

// hasResultOf reports whether a layer has the value that a change writes, by whatever way.
func (l *layer) hasResultOf(c *delta) bool {
	return c.action == edits && c.edit.Removed == nil && slices.ContainsFunc(l.objects, func(o *object) bool {
		return o.ID == c.subject.to.ID && patch.Same(c.edit.At.In(o.Node), c.edit.At.In(c.subject.to.Node))
	})
}

// flavorWords are the names that the flavors give a component: the words that all or most of its users
// have, or those of a flavor that is little else. Every flavor with such words has the component.
func (n naming) flavorWords() []string {
	shared := n.sharedWords(len(n.users))
	phrases := [][]string{shared}
	if !strings.HasPrefix(topicOf(n.changes), "without-") { // what a flavor lacks is seldom what it is named for
		isLittleElse := func(l *layer) bool {
			isControlPlane := func(o *object) bool { return o.kind().IsControlPlane() } // which flavors are named for
			return 5*changedLines(n.changes) >= 4*changedLines(l.changes) &&
				!slices.ContainsFunc(objectsThat(adds, l.ownChanges()), isControlPlane)
		}
		nearestFirst := func(a, b *layer) int {
			return cmp.Or(changedLines(a.changes)-changedLines(b.changes), len(a.words)-len(b.words))
		}
		for _, l := range slices.SortedStableFunc(slices.Values(slice.Filter(n.users, isLittleElse)), nearestFirst) {
			phrases = append(phrases, slice.Filter(l.words, n.isTelling))
		}
	}
	if len(shared) == 0 && !n.addsObjects() {
		phrases = append(phrases, n.mostlySharedWords())
	}
	return slice.Map(slice.Filter(phrases, n.fit), func(words []string) string { return slug(n.essential(words)...) })
}

func (n naming) mostlySharedWords() []string { return n.sharedWords(2*len(n.users)/3 + 1) }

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

// emptyWords say nothing of what a flavor has.
var emptyWords = []string{"all", "and", "common", "complete", "extra", "full", "with"}

// isTelling reports whether a word tells some flavors from the others.
func (n naming) isTelling(word string) bool {
	return !slices.Contains(emptyWords, word) && len(having(n.flavors, word)) < len(n.flavors)
}

// featureOf is what a layer's name adds to its parent's, as kccm is of lb-kccm.
func (n naming) featureOf(l *layer) string {
	words := slice.Filter(l.words, n.isTelling)
	if l.parent != nil {
		words = slice.Filter(words, func(word string) bool { return !slices.Contains(l.parent.words, word) })
	}
	if n.fit(words) {
		words = n.essential(words)
	}
	return cmp.Or(slug(words...), l.name)
}

// fit reports whether every flavor with some words in its name has the component.
func (n naming) fit(words []string) bool {
	return len(words) > 0 && slice.All(having(n.flavors, words...), func(l *layer) bool { return l.has(n.component) })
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
	together := slice.Count(n.flavors, func(l *layer) bool {
		i := slices.Index(l.words, second)
		return i > 0 && l.words[i-1] == first
	})
	return together == len(having(n.flavors, first)) || together >= often && together == len(having(n.flavors, second))
}

// has reports whether a layer uses a component, itself or through its parent.
func (l *layer) has(c *component) bool {
	return slices.Contains(l.components, c) || l.parent != nil && l.parent.has(c)
}
