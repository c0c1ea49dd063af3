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

// claim is a verdict about one template, and at most one field.
type claim struct {
	wording
	field
	template *template // the later version, if there is one
}

// wording is what claims must share to become one verdict.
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

// say starts a verdict. Any text from a template must come through code.
func (c *change) say(effect Effect, format string, args ...any) draft {
	return draft{wording{effect: effect, message: fmt.Sprintf(format, args...)}, c}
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
		c.claims = append(c.claims, claim{d.wording, f, cmp.Or(c.after, c.before)})
	}
}

var notInCode = strings.NewReplacer("`", "'", theFields, "", "\n", " ")

// code marks a text from a template.
func code(text string) string {
	const longest = 200
	return "`" + notInCode.Replace(finding.Clip(cmp.Or(placeholder.Restore(text), `""`), longest)) + "`"
}

// prose makes a message of another package, which may quote a template, part of a sentence.
func prose(text string) string { return notInCode.Replace(placeholder.Restore(text)) }

func describe(id manifest.ID) string { return code(id.Kind + "/" + id.Name) }

func fromTo(from, to string) string { return " from " + code(from) + " to " + code(to) }

// listOf names the first few of some texts.
func listOf(texts []string) string {
	const most = 4
	words := slice.Map(texts, code)
	if len(words) > most {
		words = append(words[:most-1], fmt.Sprintf("%d more", len(words)-most+1))
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

// merge gives each verdict once. It first finds the templates of each field,
// and then joins the fields that have the same wording and the same templates.
func merge(claims []claim, flavors []*template) (verdicts []Verdict) {
	type sameField struct {
		wording
		field string
	}
	type sameTemplates struct {
		wording
		outputs string
	}
	byField := slice.GroupBy(claims, func(c claim) sameField { return sameField{c.wording, c.name} })
	byTemplates := slice.GroupBy(byField, func(group []claim) sameTemplates {
		return sameTemplates{group[0].wording, strings.Join(slice.Map(templatesOf(group), (*template).output), "\n")}
	})
	for _, groups := range byTemplates {
		first, templates := groups[0][0], templatesOf(groups[0])
		fields := slice.Map(groups, func(group []claim) string { return group[0].name })
		verdicts = append(verdicts, Verdict{
			Effect:  first.effect,
			Message: strings.Replace(first.message, theFields, listOf(fields), 1),
			Advice:  first.advice,
			Pos:     first.at.source(), IsPast: first.at.template.side.isPast,
			Outputs: slice.Map(templates, (*template).output), Scope: scopeOf(templates, flavors),
		})
	}
	slices.SortStableFunc(verdicts, func(a, b Verdict) int {
		return cmp.Or(slices.Index(Effects, a.Effect)-slices.Index(Effects, b.Effect), a.Pos.Compare(b.Pos))
	})
	return verdicts
}

// templatesOf keeps the order of the claims, in which those of one template are together.
func templatesOf(claims []claim) []*template {
	return slices.Compact(slice.Map(claims, func(c claim) *template { return c.template }))
}
