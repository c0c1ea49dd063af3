// Package vars lists the variables of a template as clusterctl does, and finds their values.
package vars

import (
	"slices"
	"strings"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Text is a scanned template.
type Text struct{ *placeholder.Text }

// Scan is placeholder.Scan for a whole file. Its errors quote nothing from a Secret.
func Scan(file, text string) (*Text, error) {
	secretLines := sync.OnceValue(func() map[int]int { return secret.Lines(text) })
	scanned, err := placeholder.Scan(file, text, func(line int) bool {
		_, isSecret := secretLines()[line]
		return isSecret
	})
	return &Text{scanned}, err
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
	isNested := func(use *placeholder.Use) bool { return use.Nested }
	for _, use := range slice.Without(t.Uses, isNested) {
		i, isKnown := index[use.Name]
		if !isKnown {
			index[use.Name] = len(variables)
			variables = append(variables, variableOf(use))
			continue
		}
		variables[i].Uses = append(variables[i].Uses, use.Pos)
		if variables[i].Required && use.HasDefault() {
			variables[i].Note = "clusterctl takes the default from the first use only, and that has no default"
		}
	}
	for _, use := range slice.Filter(t.Uses, isNested) {
		if i, isKnown := index[use.Name]; isKnown {
			variables[i].Uses = append(variables[i].Uses, use.Pos)
		}
	}
	return Sort(variables)
}

func variableOf(u *placeholder.Use) Variable {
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
		if v.Default == "" || strings.HasPrefix(v.Note, setByClusterctl) {
			continue
		}
		for line := range secrets {
			isFirstUse := len(v.Uses) > 0 && v.Uses[0].Line == line
			// Other processors may take the default from a later use, or give no positions.
			hasDefault := strings.Contains(lines[line-1], v.Name) && strings.Contains(lines[line-1], v.Default)
			v.IsSecret = v.IsSecret || isFirstUse || hasDefault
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
	return slice.Filter(variables, func(v Variable) bool {
		_, isSet := values[v.Name]
		return v.Required && !isSet
	})
}
