// Package partial holds an object as the API server decodes it, except that a value
// with a ${VARIABLE} in it is an Unknown. It owns what can still be said about such
// a value, and the Field through which checks read an object and report problems.
package partial

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Filling says what Decode does with variables.
type Filling int

const (
	// Unfilled leaves every variable unknown.
	Unfilled Filling = iota
	// Defaults fills in the variables that have a default.
	Defaults
	// Blank empties each field that is only a variable, apart from those that are never empty.
	Blank
)

var neverEmpty = []string{
	vars.ClusterName, vars.Namespace, vars.ControlPlaneCount, vars.WorkerCount, "KUBERNETES_VERSION",
}

func mayBeLeftEmpty(value any) bool {
	unknown, isUnknown := value.(Unknown)
	return isUnknown && unknown.IsAnything() && !slices.ContainsFunc(neverEmpty, unknown.Uses)
}

// Decode turns a node without aliases into maps, slices, JSON's scalars and Unknowns.
func Decode(node *yaml.Node, filling Filling) any {
	switch node.Kind {
	case yaml.MappingNode:
		fields := make(map[string]any, len(node.Content)/2)
		for key, child := range manifest.Fields(node) {
			value := Decode(child, filling)
			if filling == Blank && mayBeLeftEmpty(value) {
				value = nil
			}
			fields[key.Value] = value
		}
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			mayBeMany := node.Style&yaml.FlowStyle != 0 && manifest.IsBare(item) && strings.Contains(item.Value, ",")
			if mayBeMany { // as in [${A:=x, y}]
				items[i] = Decode(item, Unfilled)
			} else {
				items[i] = Decode(item, filling)
			}
		}
		return items
	}
	if !placeholder.Has(node.Value) {
		return scalar(node)
	}
	if filling == Defaults {
		if filled := vars.DefaultOf(node); filled != nil {
			return Decode(filled, Unfilled)
		}
	}
	return parse(node.Value, manifest.IsBare(node), filling)
}

// OfText is a text that is a string whatever is filled in, such as a key: a string or an Unknown.
func OfText(text string) any {
	if !placeholder.Has(text) {
		return text
	}
	return parse(text, false, Unfilled)
}

func parse(text string, isBare bool, filling Filling) any {
	scanned, err := placeholder.Scan("", text, nil)
	if err != nil || placeholder.Action.In(text) { // the rule about variables reports a syntax error
		return Anything(text)
	}
	shape := placeholder.ShapeOf(text)
	literals, variables := []string{shape[0]}, []string{}
	for i, use := range slice.Without(scanned.Uses, func(u *placeholder.Use) bool { return u.Nested }) {
		hasDefault := vars.HeedsDefault(use) && !placeholder.Variable.In(use.Default)
		switch {
		case filling == Defaults && hasDefault:
			literals[len(literals)-1] += use.Default + shape[i+1]
		case use.Operator == "" || use.GivesDefault():
			literals, variables = append(literals, shape[i+1]), append(variables, use.Name)
		default:
			literals, variables = append(literals, shape[i+1]), append(variables, text[use.Offset:use.End])
		}
	}
	switch {
	case len(scanned.Uses) == 0:
		return literals[0] // it only had the escape $${
	case len(variables) == 0: // its defaults give no valid YAML on their own
		return parse(text, isBare, Unfilled)
	}
	return Unknown{strings.Join(literals, separator), strings.Join(variables, separator), isBare}
}

func scalar(node *yaml.Node) any {
	scalar := manifest.ScalarOf(node)
	switch scalar.Type {
	case "null":
		return nil
	case "boolean":
		return scalar.Value == "true"
	case "number":
		if integer, err := strconv.ParseInt(scalar.Value, 10, 64); err == nil {
			return integer
		}
		if float, err := strconv.ParseFloat(scalar.Value, 64); err == nil {
			return float
		}
	}
	return scalar.Value
}
