package impact

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// claim is a verdict that may still be joined with others. It starts with one template, and at most one field.
type claim struct {
	wording
	at        place
	templates []*template // the later version of each, if there is one
}

func (c claim) outputs() []string { return slice.Map(c.templates, (*template).output) }

type wording struct {
	effect          Effect
	message, advice string
}

// theFields stands in a message for the list of the fields that it is about.
const theFields = "\x00"

// draft is a verdict before it is added to a change.
type draft struct {
	wording
	change *change
}

// say starts a verdict, whose format is [inflected]. Any text from a template must come through code.
func (c *change) say(effect Effect, format string, args ...any) draft {
	message := fmt.Sprintf(inflected(format), args...)
	return draft{wording{effect: effect, message: message}, c}
}

func (d draft) advise(advice string) draft {
	d.advice = advice
	return d
}

// at adds the verdict.
func (d draft) at(at place) { d.about([]field{{at: at}}) }

// field is a value that differs, by the name that a message gives it.
type field struct {
	name string
	at   place
}

// about adds the verdict for some fields, and nothing if there are none.
func (d draft) about(fields []field) {
	c := d.change
	for _, f := range fields {
		added := claim{wording: d.wording, at: f.at, templates: []*template{cmp.Or(c.after, c.before)}}
		added.message = strings.Replace(added.message, theFields, fieldMark.around(code(f.name)), 1)
		c.claims = append(c.claims, added)
	}
}

// notInCode also removes theFields, the marks and the signs of inflected.
var notInCode = strings.NewReplacer("`", "'", "\n", " ",
	"\x00", "", "\x01", "", "\x02", "", "\x03", "", "\x04", "", "\x05", "", "\x06", "")

// code marks a text from a template.
func code(text string) string {
	const longest = 200
	return "`" + notInCode.Replace(finding.Clip(cmp.Or(placeholder.Restore(text), `""`), longest)) + "`"
}

// prose makes a message of another package, which may quote a template, part of a sentence.
func prose(text string) string { return notInCode.Replace(placeholder.Restore(text)) }

func describe(id manifest.ID) string { return code(id.Kind + "/" + id.Name) }

// subject names an object in a sentence that says its edit, and that can say the same of several objects.
func subject(id manifest.ID) string { return subjectMark.around(describe(id)) }

func subjectOfClass(class manifest.ID) string { return subjectMark.around(code(class.Name)) }

func fromTo(from, to string) string { return " from " + code(from) + " to " + code(to) }

// listOf names the first few of some texts.
func listOf(texts []string) string { return withAnd(firstFew(slice.Map(texts, code))) }

func firstFew(words []string) []string {
	const most = 4
	if len(words) <= most {
		return words
	}
	return append(slices.Clone(words[:most-1]), fmt.Sprintf("%d more", len(words)-most+1))
}

func withAnd(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}
