package impact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// mark encloses one name in a message. Claims that differ only in that name become one verdict, which lists the names.
type mark string

const (
	fieldMark   mark = "\x01"
	workersMark mark = "\x02"
	subjectMark mark = "\x03" // the object or the class that is edited
)

func (m mark) around(name string) string { return string(m) + name + string(m) }

// nameIn returns the marked name of a message, or "".
func (m mark) nameIn(message string) string {
	_, rest, _ := strings.Cut(message, string(m))
	name, _, _ := strings.Cut(rest, string(m))
	return name
}

// replace puts a text in the place of the marked name.
func (m mark) replace(w wording, text string) wording {
	w.message = strings.Replace(w.message, m.around(m.nameIn(w.message)), text, 1)
	return w
}

func (m mark) namesIn(claims []claim) []string {
	return slice.Map(claims, func(c claim) string { return m.nameIn(c.message) })
}

// inflected prepares a text in which {changes|change} gives the words for one subject and for several.
// It swaps the three signs for characters that no text from a template can bring.
var inflected = strings.NewReplacer("{", "\x04", "|", "\x05", "}", "\x06").Replace

var inflection = memo.Regexp("\x04(?P<one>.*?)\x05(?P<several>.*?)\x06")

// forSubjects chooses the words that suit a number of subjects.
func forSubjects(count int, text string) string {
	if count == 1 {
		return inflection().ReplaceAllString(text, "$one")
	}
	return inflection().ReplaceAllString(text, "$several")
}

// merge gives each verdict once, the worst first.
func merge(claims []claim, flavors []*template) (verdicts []Verdict) {
	claims = slice.Map(slice.GroupBy(claims, func(c claim) wording { return c.wording }), joinTemplates)
	claims = joinNames(claims, fieldMark)
	claims = joinNames(claims, workersMark)
	// The same edit is one verdict even if its subjects are in different templates, as classes mostly are.
	withoutSubject := func(c claim) wording { return subjectMark.replace(c.wording, "") }
	for _, group := range slice.GroupBy(claims, withoutSubject) {
		joined := joinTemplates(group)
		said := subjectMark.replace(joined.wording, withAnd(subjectMark.namesIn(group)))
		verdicts = append(verdicts, Verdict{
			Effect:  said.effect,
			Message: forSubjects(len(group), said.message),
			Advice:  forSubjects(len(group), said.advice),
			Pos:     joined.at.source(),
			IsPast:  joined.at.template.side.isPast,
			Outputs: joined.outputs(),
			Scope:   scopeOf(joined.templates, flavors),
		})
	}
	slices.SortStableFunc(verdicts, func(a, b Verdict) int {
		return cmp.Or(slices.Index(Effects, a.Effect)-slices.Index(Effects, b.Effect), a.Pos.Compare(b.Pos))
	})
	return verdicts
}

// joinTemplates returns the first of some claims, with the templates of all.
func joinTemplates(claims []claim) claim {
	templates := slice.FlatMap(claims, func(c claim) []*template { return c.templates })
	slices.SortFunc(templates, compareTemplates)
	joined := claims[0]
	joined.templates = slices.Compact(templates)
	return joined
}

// joinNames joins the claims about the same templates that differ only in one marked name.
func joinNames(claims []claim, m mark) []claim {
	type shared struct {
		wording
		outputs string
	}
	groups := slice.GroupBy(claims, func(c claim) shared {
		return shared{m.replace(c.wording, ""), strings.Join(c.outputs(), "\n")}
	})
	return slice.Map(groups, func(group []claim) claim {
		joined := group[0]
		joined.wording = m.replace(joined.wording, withAnd(firstFew(m.namesIn(group))))
		return joined
	})
}
