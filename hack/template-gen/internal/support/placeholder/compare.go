package placeholder

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Shape is the literal text before, between and after the placeholders of a text.
type Shape []string

// ShapeOf says what a text may become. With an action or a malformed variable in it, that is anything.
func ShapeOf(text string) Shape {
	scanned, err := Scan("", text, nil)
	if err != nil || Action.In(text) {
		return Shape{"", ""}
	}
	shape := Shape{""}
	for _, p := range scanned.parts {
		shape[len(shape)-1] += p.text
		if p.use != nil {
			shape = append(shape, "")
		}
	}
	return shape
}

// Fits reports whether the placeholders can be filled in to give value.
func (s Shape) Fits(value string) bool {
	rest, fits := strings.CutPrefix(value, s[0])
	if len(s) == 1 || !fits {
		return fits && rest == ""
	}
	for _, literal := range s[1 : len(s)-1] {
		_, rest, fits = strings.Cut(rest, literal)
		if !fits {
			return false
		}
	}
	return strings.HasSuffix(rest, s[len(s)-1])
}

// Answer is the answer to a question that placeholders may leave open.
// The min of several answers is their "and", and the max is their "or".
type Answer int

// The answers.
const (
	No    Answer = iota // whatever is filled in
	Maybe               // for some values
	Yes                 // as it is written
)

// Equal compares two texts: Yes if they are the Same, and Maybe if some values make them equal.
func (s Syntax) Equal(a, b string) Answer {
	switch {
	case a == b:
		return Yes
	case !s.In(a) && !s.In(b):
		return No
	case Same(a, b):
		return Yes
	}
	first, second := ShapeOf(a), ShapeOf(b)
	if len(first) == 1 {
		first, second, b = second, first, a
	}
	if len(second) > 1 || first.Fits(b) {
		return Maybe
	}
	return No
}

// MayEqual reports whether some values of their variables and actions make two texts equal.
func MayEqual(a, b string) bool { return Unfilled.Equal(a, b) != No }

// MayStartWith reports whether some values of its placeholders make a text start with a prefix.
func (s Syntax) MayStartWith(text, prefix string) bool {
	return strings.HasPrefix(text, prefix) || s.In(text) && strings.HasPrefix(prefix, ShapeOf(text)[0])
}

// Same reports whether two texts are the same, as they are written or by their defaults.
func Same(a, b string) bool {
	return a == b || Plain(a) == Plain(b) || WithDefaults(a) == WithDefaults(b)
}

// Plain writes ${ A } and ${A:=x} as ${A}.
func Plain(text string) string {
	return Variable.Replace(text, func(written string) string {
		if use := Uses(written)[0]; use.Operator == "" || use.GivesDefault() {
			return For(use.Name)
		}
		return written
	})
}

var innermostDefault = memo.Regexp(`\$\{\w+(?::?=|:-)((?:[^${}]|\$\{\s*\w+\s*\})*)\}`)

// WithDefaults fills in the variables that have a default, and leaves the others Plain.
func WithDefaults(text string) string {
	if !Variable.In(text) {
		return text
	}
	return Plain(innermostDefault().ReplaceAllString(text, "$1"))
}
