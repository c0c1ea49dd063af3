package placeholder

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Text is a text with its variables found.
type Text struct {
	Uses    []*Use        // in the order written, nested ones too
	Escapes []finding.Pos // each $$ between the uses, which comes out as $

	parts []part
}

// Use is one ${...} expression.
type Use struct {
	Name     string
	Operator string // "" or as written, such as ":=" or "//"; "#" stands for ${#NAME} too
	// Default is what clusterctl takes for the default: the operands of any operator,
	// joined, with a nested use as ${NAME}. clusterctl ignores an empty default.
	Default     string
	Nested      bool // within another use, where clusterctl neither lists nor requires it
	Offset, End int  // the bytes from the $ to after the }
	Pos         finding.Pos

	operands []part
}

// part is a use, or else literal text with its escapes resolved.
type part struct {
	text string
	use  *Use
}

// GivesDefault reports whether the operator is one that fills in a default, as
// opposed to a string function.
func (u *Use) GivesDefault() bool {
	return slices.Contains([]string{"=", ":=", ":-", ":?", ":+"}, u.Operator)
}

// HasDefault reports whether the use gives a default that clusterctl heeds, which an empty one is not.
func (u *Use) HasDefault() bool { return u.GivesDefault() && u.Default != "" }

// Start is how the use begins in the text, to find it by: all of ${NAME}, or the ${NAME:= of a longer one.
func (u *Use) Start() string {
	if u.Operator == "" {
		return For(u.Name)
	}
	return VariableStart + u.Name + u.Operator
}

// Uses returns the well-formed uses in a text.
func Uses(text string) []*Use {
	if !Variable.In(text) {
		return nil
	}
	scanned, _ := Scan("", text, nil) // lint's rule about variables reports the others
	return scanned.Uses
}
