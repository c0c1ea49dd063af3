package partial

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

const separator = "\x00" // which no template may hold

// Unknown is a scalar with variables in it. Two Unknowns that are == are filled in alike.
// Its fields are exported because the API server's code compares list items as JSON.
type Unknown struct {
	Literals  string // the texts around the variables
	Variables string
	IsBare    bool // it has no quotes, so its type depends on what is filled in
}

// Anything is a value of which nothing is known but a name.
func Anything(name string) Unknown {
	return Unknown{Literals: separator, Variables: name, IsBare: true}
}

// Shape is the texts before, between and after the variables.
func (u Unknown) Shape() placeholder.Shape { return strings.Split(u.Literals, separator) }

// IsAnything reports whether the value may turn out to be of any type, or null.
func (u Unknown) IsAnything() bool { return u.IsBare && strings.Trim(u.Literals, separator) == "" }

// Uses reports whether a variable is part of the value.
func (u Unknown) Uses(name string) bool {
	return slices.Contains(strings.Split(u.Variables, separator), name)
}

// Fill is the text with the same value for every variable.
func (u Unknown) Fill(value string) string { return strings.ReplaceAll(u.Literals, separator, value) }

// MinLength is the number of characters when every variable is empty.
func (u Unknown) MinLength() int { return utf8.RuneCountInString(u.Fill("")) }

// MayHaveType reports whether the value can be filled in to be of one of OpenAPI's types.
func (u Unknown) MayHaveType(name string) bool {
	shape := u.Shape()
	switch {
	case name == "string":
		return true
	case !u.IsBare:
		return false
	case name == "integer" || name == "number":
		return strings.Trim(strings.TrimSpace(u.Fill("")), "-+.0123456789e") == ""
	case name == "boolean":
		return shape.Fits("true") || shape.Fits("false")
	}
	return shape[0] == "" && shape[len(shape)-1] == ""
}

// HasUnknown reports whether a decoded value has an Unknown, or a key with a variable, anywhere in it.
func HasUnknown(value any) bool {
	switch value := value.(type) {
	case Unknown:
		return true
	case []any:
		return slices.ContainsFunc(value, HasUnknown)
	case map[string]any:
		for key, child := range value {
			if placeholder.Has(key) || HasUnknown(child) {
				return true
			}
		}
	}
	return false
}

// Differ reports whether two texts, each a string or an Unknown, differ whatever is filled
// in. Users choose the cluster's name, so a text that uses it differs from any fixed text.
func Differ(a, b any) bool {
	textA, isTextA := a.(string)
	textB, isTextB := b.(string)
	unknownA, isUnknownA := a.(Unknown)
	unknownB, isUnknownB := b.(Unknown)
	switch {
	case isTextA && isTextB:
		return textA != textB
	case isTextA && isUnknownB:
		return unknownB.Uses(vars.ClusterName) || !unknownB.Shape().Fits(textA)
	case isUnknownA && isTextB:
		return Differ(b, a)
	case isUnknownA && isUnknownB:
		if unknownA.Variables == unknownB.Variables {
			return unknownA.Literals != unknownB.Literals
		}
		return !mayShareEnds(unknownA.Shape(), unknownB.Shape())
	}
	return false
}

// mayShareEnds reports whether two texts with variables can start alike and end alike.
func mayShareEnds(a, b placeholder.Shape) bool {
	endA, endB := a[len(a)-1], b[len(b)-1]
	mayStartAlike := strings.HasPrefix(a[0], b[0]) || strings.HasPrefix(b[0], a[0])
	return mayStartAlike && (strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}
