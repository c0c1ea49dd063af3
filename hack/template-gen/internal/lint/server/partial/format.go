package partial

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Format is a kind of text, such as a name or a version.
type Format struct {
	Name  string // with its article
	Next  string
	Valid func(string) bool

	// Outline is a regular expression that every valid text matches, for texts with variables.
	// Without one, such a text passes if it is valid with a letter or nothing for each variable.
	Outline string
}

// Allows reports whether a value is, or can be filled in to be, of the format. Other types than strings pass.
func (format Format) Allows(value any) bool {
	switch value := value.(type) {
	case string:
		return format.Valid(value)
	case Unknown:
		if format.Outline != "" {
			return value.MayMatch(format.Outline)
		}
		return format.Valid(value.Fill("a")) || format.Valid(value.Fill(""))
	}
	return true
}

// Must reports a field whose value is not of a format.
func (f Field) Must(format Format) {
	if format.Allows(f.Value) {
		return
	}
	if f.IsUnknown() {
		f.Refuse("is not %s, whatever is filled in", format.Name).Then(format.Next)
		return
	}
	f.Refuse("is not %s", format.Name).Then(format.Next)
}

// MustIfSet is Must for a field that may be left empty.
func (f Field) MustIfSet(format Format) {
	if f.IsSet() {
		f.Must(format)
	}
}

// KeysMust reports each key of a map that is not of a format.
func (f Field) KeysMust(format Format) {
	for key, field := range f.Entries() {
		if !format.Allows(OfText(key)) {
			field.Refuse("is not %s", format.Name).Then(format.Next)
		}
	}
}

// Passes adapts one of Kubernetes' validators, which return what is wrong.
func Passes(validator func(string) []string) func(string) bool {
	return func(text string) bool { return len(validator(text)) == 0 }
}

// Parses adapts a function that parses a text.
func Parses[T any](parse func(string) (T, error)) func(string) bool {
	return func(text string) bool {
		_, err := parse(text)
		return err == nil
	}
}

// Matching returns the format of the texts that match a regular expression.
func Matching(name, next, pattern string) Format {
	compiled := memo.Regexp(pattern)
	valid := func(text string) bool { return compiled().MatchString(text) }
	return Format{Name: name, Next: next, Outline: pattern, Valid: valid}
}

// The formats of Kubernetes' names and labels.
var (
	Name = Format{
		Name: "a valid name", Valid: Passes(content.IsDNS1123Subdomain),
		Next: "use at most 253 lower-case letters, digits, - and ., with a letter or digit at each end",
	}
	ShortName = Format{
		Name: "a valid name", Valid: Passes(content.IsDNS1123Label),
		Next: "use at most 63 lower-case letters, digits and -, with a letter or digit at each end",
	}
	PathName = Format{
		Name: "a valid name", Valid: Passes(content.IsPathSegmentName),
		Next: "use a name without / and %",
	}
	PortName = Format{
		Name: "a valid port name", Valid: Passes(validation.IsValidPortName),
		Next: "use at most 15 lower-case letters, digits and -, with at least one letter",
	}
	LabelKey = Format{
		Name: "a valid key", Valid: Passes(content.IsLabelKey),
		Next: "write NAME or DOMAIN/NAME, where NAME is at most 63 letters, digits, -, _ and ., " +
			"with a letter or digit at each end",
	}
	LabelValue = Format{
		Name: "a valid label value", Valid: Passes(content.IsLabelValue),
		Next: "use at most 63 letters, digits, -, _ and ., with a letter or digit at each end",
	}
)

// Alternatives lists words for a message.
func Alternatives(words []string) string {
	words = slices.Clone(words)
	if i := slices.Index(words, ""); i >= 0 {
		words[i] = `""`
	}
	if len(words) == 1 {
		return words[0]
	}
	return "one of " + strings.Join(words, ", ")
}
