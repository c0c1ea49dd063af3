package split

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// topicOf says in a few words what some changes do: which objects they add or delete, or else what they change most.
func topicOf(changes []*delta) string {
	if added := objectsThat(adds, changes); len(added) > 0 {
		return objectsName(added)
	}
	most := mainTopic(changes)
	if most[0].action == deletes {
		return slug("without", objectsName(objectsThat(deletes, most)))
	}
	return cmp.Or(editTopic(most[0]), "settings")
}

// mainTopic returns the changes of the topic that weighs most. All deleted objects are one topic.
func mainTopic(changes []*delta) []*delta {
	topics := slice.GroupBy(changes, editTopic)
	return slices.MaxFunc(topics, func(a, b []*delta) int { return weightOf(a) - weightOf(b) })
}

// isMixed reports whether some changes add no object, and no one topic makes up half of them.
func isMixed(changes []*delta) bool {
	return len(objectsThat(adds, changes)) == 0 && !isHalfOrMore(weightOf(mainTopic(changes)), weightOf(changes))
}

// weightOf counts the lines that changes write, and some of those that they take away.
func weightOf(changes []*delta) int {
	const ofDeleted = 6
	removed := slice.Sum(changes, func(c *delta) int { return patch.LineCount(c.edit.Removed) / 4 })
	return changedLines(changes) + ofDeleted*len(objectsThat(deletes, changes)) + removed
}

// editTopic names what an edit changes: a field, a file in it, or an object that is little more than a text.
func editTopic(c *delta) string {
	if c.action != edits {
		return ""
	}
	at, from := c.edit.At, c.subject.from
	depth := 1
	for depth < len(at) && (at[:depth].In(from.Node) != nil || slices.Contains(sectionKeys, at[depth-1])) {
		depth++ // a new map is named as a whole
	}
	field := kebab(at[depth-1])
	old, now := at.In(from.Node), at.In(c.subject.to.Node)
	isText := now != nil && strings.Contains(now.Value, "\n")
	switch {
	case c.edit.Removed != nil && slices.Contains(sectionKeys, field) && len(old.Content) > 0:
		return slug("without", kebab(old.Content[0].Value))
	case c.edit.Removed != nil:
		return slug("without", field)
	case isText && !from.kind().IsOfProvider():
		return cmp.Or(slug(nameWords(from)...), field)
	case manifest.IsList(now) && depth == len(at):
		return cmp.Or(itemTopic(c.edit, old, now), field)
	}
	return field
}

var sectionKeys = []string{"spec", "template", "metadata", "data"}

// itemTopic names an edit of a list of files for the longest file that it adds, changes or drops.
func itemTopic(e patch.Edit, old, now *yaml.Node) string {
	onlyIn := func(list, other *yaml.Node) []*yaml.Node {
		return slice.Filter(manifest.Items(list), func(item *yaml.Node) bool {
			isSame := func(each *yaml.Node) bool { return patch.Same(each, item) }
			return manifest.Text(item, "content") != "" && !slices.ContainsFunc(manifest.Items(other), isSame)
		})
	}
	prefix, files := "", onlyIn(now, old)
	written := slice.Filter(files, func(item *yaml.Node) bool { return e.Holds(manifest.Get(item, "content")) })
	switch {
	case len(written) > 0:
		files = written
	case len(files) == 0:
		prefix, files = "without", onlyIn(old, now)
	}
	if len(files) == 0 {
		return ""
	}
	longest := slices.MaxFunc(files, func(a, b *yaml.Node) int { return patch.LineCount(a) - patch.LineCount(b) })
	file := path.Base(placeholder.Unfilled.Fill(manifest.Text(longest, "path"), "-"))
	if name := slug(strings.TrimSuffix(file, path.Ext(file))); name != "" {
		return slug(prefix, name)
	}
	return ""
}

// roleOf says whose fields some changes are mostly about, such as the control plane's.
func roleOf(changes []*delta) string {
	o := mainTopic(changes)[0].subject.from
	return cmp.Or(slug(nameWords(o)...), kebab(o.ID.Kind))
}

// objectsName names objects for the words that most of their names share, or else for their kinds.
func objectsName(objects []*object) string {
	main := slices.MaxFunc(objects, func(a, b *object) int { return a.lines - b.lines })
	kind, words := kindWords(main), nameWords(main)
	const tellingWords = 3
	switch {
	case len(objects) == 1 && len(words) >= tellingWords:
		return slug(words...)
	case len(objects) == 1:
		words = slice.Filter(words, func(word string) bool { return !slices.Contains(kind, word) })
		return slug(slug(words...), slug(kind...))
	case main.ID.Kind == "ConfigMap" && slice.All(objects, (*object).isAddon): // the kind says nothing of what it holds
		return cmp.Or(slug(sharedStart(objects, nameWords)...), "addons")
	case areOfOneKind(objects):
		return plural(slug(kind...))
	}
	byName, byKind := sharedStart(objects, nameWords), sharedStart(objects, kindWords)
	switch {
	case slices.Equal(byName, []string{"worker"}), slices.Equal(byName, []string{"pool"}):
		return slug(byName[0], "machines")
	case len(byName) > 0:
		return slug(byName...)
	case len(byKind) > 1: // one word is only the provider
		return slug(byKind...)
	}
	kinds := slice.GroupBy(objects, (*object).kind)
	slices.SortStableFunc(kinds, func(a, b []*object) int { return linesOf(b) - linesOf(a) })
	return slug(objectsName(kinds[0]), "and", objectsName(kinds[1]))
}

func areOfOneKind(objects []*object) bool {
	return slice.All(objects, func(o *object) bool { return o.ID.Kind == objects[0].ID.Kind })
}

// sharedStart returns the first words of one object that others have too. Of those that
// cover a third of the lines it takes the ones that cover most, counting each word.
func sharedStart(objects []*object, wordsOf func(*object) []string) []string {
	covered := map[string][]*object{}
	var starts [][]string
	for _, o := range objects {
		for words := wordsOf(o); len(words) > 0; words = words[:len(words)-1] {
			key := strings.Join(words, "-")
			covered[key] = append(covered[key], o)
			starts = append(starts, words)
		}
	}
	var best []string
	bestScore, total := 0, linesOf(objects)
	for _, words := range starts {
		named := covered[strings.Join(words, "-")]
		score := linesOf(named) * len(words)
		if len(named) > 1 && isThirdOrMore(linesOf(named), total) && score > bestScore {
			best, bestScore = words, score
		}
	}
	return best
}

// abbreviations are those that templates use in the names of objects.
var abbreviations = strings.NewReplacer(
	"-md-", "-worker-", "-mp-", "-pool-", "-mhc-", "-health-check-", "-crs-", "-resource-set-",
	"-cp-", "-control-plane-", "-kcp-", "-control-plane-", "-controlplane-", "-control-plane-",
)

// nameWords are the words of an object's name in full, without its variables and its numbers.
func nameWords(o *object) []string {
	name := abbreviations.Replace("-" + slug(placeholder.Unfilled.Fill(o.ID.Name, "-")) + "-")
	hasLetter := func(word string) bool { return strings.Trim(word, "0123456789") != "" }
	return slice.Filter(strings.Split(name, "-"), hasLetter)
}

func kindWords(o *object) []string { return strings.Split(kebab(o.ID.Kind), "-") }
