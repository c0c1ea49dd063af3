// Package vars reads and fills in ${VAR} as clusterctl does, and finds the values.
//
// clusterctl rewrites the old form ${ VAR } and passes the whole text, comments
// included, to drone/envsubst. That parser gives no positions, recurses once for
// each variable and copies the text for each $$. So the text is scanned here, by
// the same grammar, and envsubst applies the operators. A fuzz test compares the two.
package vars

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Text is a scanned text.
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
	Legacy      bool // written with spaces, as ${ NAME }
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

// Variable is a name that a template needs a value for.
type Variable struct {
	Name     string
	Required bool
	Default  string
	IsSecret bool          // the default is the content of a Secret
	Note     string        // explains a surprising result
	Uses     []finding.Pos // the first use decides whether it is required
}

// Sort orders variables by name.
func Sort(variables []Variable) []Variable {
	slices.SortFunc(variables, func(a, b Variable) int { return strings.Compare(a.Name, b.Name) })
	return variables
}

// Variables lists what clusterctl lists, by name. The first use that is not nested
// decides whether a variable is required.
func (t *Text) Variables() []Variable {
	var variables []Variable
	index := map[string]int{}
	for _, nested := range []bool{false, true} {
		for _, use := range t.Uses {
			if use.Nested != nested {
				continue
			}
			if i, known := index[use.Name]; known {
				variables[i].Uses = append(variables[i].Uses, use.Pos)
				if variables[i].Required && !nested && use.GivesDefault() && use.Default != "" {
					variables[i].Note = "clusterctl takes the default from the first use only, and that has no default"
				}
			} else if !nested {
				index[use.Name] = len(variables)
				variables = append(variables, use.variable())
			}
		}
	}
	return Sort(variables)
}

func (u *Use) variable() Variable {
	v := Variable{Name: u.Name, Required: u.Default == "", Default: u.Default, Uses: []finding.Pos{u.Pos}}
	if !v.Required && !u.GivesDefault() {
		v.Default, v.Note = "", "empty if unset, because its first use has an operator such as # or /"
	} else if v.Required && u.GivesDefault() {
		v.Note = `clusterctl ignores an empty default; write :="" to make it optional`
	}
	return v
}

// MarkSecrets sets IsSecret on the variables of a template's text.
func MarkSecrets(variables []Variable, text string) {
	lines, secrets := strings.Split(text, "\n"), secret.Lines(text)
	for i := range variables {
		v := &variables[i]
		for line := range secrets {
			isFirstUse := len(v.Uses) > 0 && v.Uses[0].Line == line
			// Other processors may take the default from a later use, or give no positions.
			if v.Default != "" && !strings.HasPrefix(v.Note, setByClusterctl) && (isFirstUse || strings.Contains(lines[line-1], v.Name) && strings.Contains(lines[line-1], v.Default)) {
				v.IsSecret = true
			}
		}
	}
}

// Missing returns one error that names all the missing variables, or nil if there are none.
func Missing(file string, missing []Variable) error {
	if len(missing) == 0 {
		return nil
	}
	problem := finding.In(file, "no value is given for")
	var names []string
	for _, v := range Sort(missing) {
		names = append(names, v.Name)
		if len(v.Uses) > 0 {
			problem = problem.Noting(v.Uses[0], "%s", strings.TrimSuffix(v.Name+": "+v.Note, ": "))
		}
	}
	problem.Cause += " " + strings.Join(names, ", ")
	return problem.Then("set each with --set NAME=VALUE, or in a file for --values")
}

// Unset returns the required variables that have no value.
func Unset(variables []Variable, values Values) []Variable {
	return slices.DeleteFunc(slices.Clone(variables), func(v Variable) bool {
		_, isSet := values[v.Name]
		return isSet || !v.Required
	})
}
