package adopt

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file finds the outputs that differ from a build in a way that can be explained:
// variables were filled in, or another version of kustomize formatted them.

func (f *pairing) editedPairs() (found []*pair) {
	byLines, byObjects := map[int][]string{}, map[string][]string{}
	kinds := func(text string) int { return strings.Count("\n"+text, "\nkind: ") }
	wanted, offered := map[int]bool{}, map[int]bool{} // the numbers of objects, which save parsing what cannot match
	for _, o := range f.unpaired() {
		wanted[kinds(o.Built)] = o.Built != ""
	}
	for _, name := range f.Files {
		if body := f.body(name); kinds(body) > 0 && wanted[kinds(body)] && !f.isClaimed(name) {
			lines := strings.Count(body, "\n")
			byLines[lines] = append(byLines[lines], name)
			if f.looksBuilt(name) {
				key := objectsKey(f.fingerprints(body))
				byObjects[key], offered[kinds(body)] = append(byObjects[key], name), true
			}
		}
	}
	for _, o := range f.unpaired() {
		for _, name := range byLines[strings.Count(o.Built, "\n")] {
			if p := f.filledPair(o, name); p != nil {
				found = append(found, p)
			}
		}
		if !offered[kinds(o.Built)] {
			continue
		}
		for _, name := range byObjects[objectsKey(f.fingerprints(o.Built))] {
			if p := f.reformattedPair(o, name); p != nil {
				found = append(found, p)
			}
		}
	}
	return found
}

func (r *repository) filledPair(o *survey.Overlay, name string) *pair {
	// A file of another name could be an example that somebody filled in once.
	isNamesake := hasWord(name, o.Name()) || o.Name() == survey.UsualDefault && survey.IsFlavorName(name)
	if !isNamesake || !r.mayWrite(o, name) {
		return nil
	}
	for _, in := range survey.Orders {
		if values := filledValues(o.BuiltIn(in), r.body(name)); len(values) > 0 {
			p := r.pairOf(name, in, o.Dir)
			p.replace = values
			return p
		}
	}
	return nil
}

// otherPlaceholder is what scripts replace, besides variables.
var otherPlaceholder = memo.Regexp(`\$\(\w+\)|\$[A-Z][A-Z0-9_]+|\w*(?i:placeholder)\w*|__[A-Z][A-Z0-9_]*__`)

// splitAtPlaceholders returns a line's placeholders, and the texts before, between and after them.
func splitAtPlaceholders(line string) (texts, names []string) {
	const mark = "\n" // no line has one
	mask := func(written string) string { return mark + written + mark }
	for i, part := range strings.Split(placeholder.Variable.Replace(line, mask), mark) {
		if i%2 == 1 {
			names = append(names, part)
			continue
		}
		texts = append(texts, otherPlaceholder().Split(part, -1)...)
		names = append(names, otherPlaceholder().FindAllString(part, -1)...)
	}
	return texts, names
}

func placeholdersIn(line string) []string {
	_, names := splitAtPlaceholders(line)
	return names
}

// filledValues returns the replace that turns a build's placeholders into a text, or nil if there is none.
func filledValues(built, text string) map[string]string {
	values := matchValues(built, text, ".*?")
	if values == nil { // a value may hold the text that follows its placeholder
		values = matchValues(built, text, ".*")
	}
	for name, value := range values {
		values[name] = shell.Literal(value)
	}
	return values
}

// matchValues is filledValues with one regular expression for a value.
func matchValues(built, text, anyValue string) map[string]string {
	before, after := strings.Split(built, "\n"), strings.Split(text, "\n")
	if len(before) != len(after) {
		return nil
	}
	values := map[string]string{}
	var changed []int
	for i, line := range before {
		if line != after[i] {
			changed = append(changed, i)
			continue
		}
		for _, kept := range placeholdersIn(line) {
			values[kept] = kept
		}
	}
	// Lines with few placeholders come first, since they can be split in only one way.
	count := func(i int) int { return len(placeholdersIn(before[i])) }
	slices.SortStableFunc(changed, func(a, b int) int { return count(a) - count(b) })
	for _, i := range changed {
		if !learnValues(before[i], after[i], anyValue, values) {
			return nil
		}
	}
	maps.DeleteFunc(values, func(old, value string) bool { return old == value })
	if shell.Replace(built, values) != text {
		return nil
	}
	return values
}

// learnValues adds the values of a line's placeholders to those that are known.
func learnValues(before, after, anyValue string, values map[string]string) (fits bool) {
	var unknown []string
	texts, names := splitAtPlaceholders(before)
	expression := "^" + regexp.QuoteMeta(texts[0])
	for i, name := range names {
		if value, known := values[name]; known {
			expression += regexp.QuoteMeta(value)
		} else {
			unknown, expression = append(unknown, name), expression+"("+regexp.QuoteMeta(name)+"|"+anyValue+")"
		}
		expression += regexp.QuoteMeta(texts[i+1])
	}
	pattern, err := regexp.Compile(expression + "$")
	if err != nil {
		return false
	}
	found := pattern.FindStringSubmatch(after)
	for i := 1; i < len(found); i++ {
		values[unknown[i-1]] = found[i]
	}
	return found != nil
}

func (r *repository) reformattedPair(o *survey.Overlay, name string) *pair {
	// controller-gen sorts keys too, and charts hold copies of its files.
	isCopyOfSource := slices.ContainsFunc(o.Reads, func(read string) bool { return r.Text[read] == r.Text[name] })
	if isCopyOfSource || !r.mayWrite(o, name) {
		return nil
	}
	hasOrder := func(in survey.Order) bool {
		return slices.Equal(r.fingerprints(r.body(name)), r.fingerprints(o.BuiltIn(in)))
	}
	return r.pairOf(name, slice.Find(survey.Orders, hasOrder), o.Dir) // Sorted if neither fits
}
