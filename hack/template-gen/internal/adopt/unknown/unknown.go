// Package unknown has the markers that stand in a text for what init cannot know without
// running something. They pass through Make and the shell as any other word does, and
// whatever holds one in the end is not written into the config.
package unknown

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Markers are written with characters for private use, so that no syntax affects them.
const (
	Start = "\uE000"
	End   = "\uE001"
	// Value stands for what only running a program would give.
	Value = Start + "unknown" + End
)

// Unset stands for a variable that nothing sets. It is empty, unless the environment supplies it.
// In a path, an empty text would leave the path of another file.
func Unset(name string) string { return Start + "=" + name + End }

// Variable stands for a variable that is set to a value that cannot be known.
func Variable(name string) string { return Start + "?" + name + End }

// Expression stands for a value that only CI knows, such as vars.REGISTRY.
func Expression(text string) string { return Start + "!" + expressionName().FindString(text) + End }

var (
	expressionName   = memo.Regexp(`\w*\.[\w.-]+`) // no more of it is safe from the shell's syntax
	expressionMarker = memo.Regexp(Start + `!([^` + End + `]+)` + End)
	anyMarker        = memo.Regexp(Start + `[^` + End + `]*` + End)
	unsetMarker      = memo.Regexp(Start + `=[^` + End + `]*` + End)
	namedMarker      = memo.Regexp(Start + `[=?]([A-Za-z_]\w*)[^` + End + `]*` + End)
)

// In reports whether a text has any marker.
func In(text string) bool { return strings.Contains(text, Start) }

// WithoutUnset is a text as it would be in an empty environment.
func WithoutUnset(text string) string {
	if !In(text) {
		return text
	}
	return unsetMarker().ReplaceAllString(text, "")
}

// Elided has … in the place of each value that cannot be known.
func Elided(text string) string { return anyMarker().ReplaceAllString(WithoutUnset(text), "…") }

// IsOpen reports whether a text cannot be known even in an empty environment.
func IsOpen(text string) bool { return In(WithoutUnset(text)) }

// FirstName returns the first marker in a text that stands for a variable, and that variable's name.
func FirstName(text string) (marker, name string) {
	if found := namedMarker().FindStringSubmatch(text); found != nil {
		return found[0], found[1]
	}
	return "", ""
}

// Describe says what a text depends on.
func Describe(text string) string {
	if found := expressionMarker().FindStringSubmatch(text); found != nil {
		return found[1] + ", which only CI knows"
	}
	switch marker, name := FirstName(text); {
	case name == "":
		return "what another program prints"
	case IsOpen(marker):
		return "$" + name + ", whose value cannot be known without running make"
	default:
		return "$" + name + ", which is not set"
	}
}
