package server

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
)

// Faults returns what is wrong with the structure and the CEL rules of a ClusterClass
// variable's schema. Paths start at the schema.
func (s *Schema) Faults() (problems []Problem) {
	if s.node == nil {
		return nil
	}
	root := partial.Root(partial.Decode(s.node, partial.Unfilled), &problems)
	if s.err != nil {
		root.Refuse("is not a valid schema: %.200s", s.err).Then("compare it with the schema of a CRD")
		return problems
	}
	// The rules for the top of a CRD do not hold for a variable.
	wrapper := &structural.Structural{
		Generic:    structural.Generic{Type: "object"},
		Properties: map[string]structural.Structural{"v": *s.structural},
	}
	for _, err := range structural.ValidateStructural(nil, wrapper) {
		switch at := locate(root, strings.TrimPrefix(err.Field, "properties[v]")); {
		case partial.HasUnknown(at.Value), strings.HasSuffix(err.Field, ".pattern"):
		case err.Type == field.ErrorTypeRequired:
			at.Need(err.Field[strings.LastIndex(err.Field, ".")+1:])
		default:
			at.Refuse("is not allowed in a schema: it %s", err.Detail).Then("change or remove it")
		}
	}
	s.findFaults(root, s.structural, nesting{count: 1, hasVariable: partial.HasUnknown(root.Value)})
	return problems
}

// nesting says where in a schema a subschema is.
type nesting struct {
	place       string
	inList      bool
	count       float64 // how many values the subschema can stand for, or +Inf
	hasVariable bool    // somewhere in the whole schema, where it may stand for a type or a bound
}

// within returns the nesting of the items of a list or a map, of which there are at most limit.
func (n nesting) within(limit partial.Field) nesting {
	n.place += itemPlace
	if most, isBounded := limit.Int(); isBounded && !math.IsInf(n.count, 1) {
		n.count *= float64(most)
	} else {
		n.count = math.Inf(1)
	}
	return n
}

func (s *Schema) findFaults(at partial.Field, schema *structural.Structural, n nesting) {
	if schema == nil {
		return
	}
	kind := at.Get("type")
	if kind.IsSet() && kind.IsNot("object", "array", "string", "integer", "number", "boolean") {
		kind.Refuse("is not an allowed value").Then("use one of object, array, string, integer, number, boolean")
		return
	}
	if pattern, _ := at.Get("pattern").Text(); !isPattern(pattern) {
		at.Get("pattern").Refuse("is not a valid regular expression").
			Then("write it in the syntax of Go's regexp package")
	}
	if rules := at.Get("x-kubernetes-validations").Items(); len(rules) > 0 && !n.hasVariable {
		for i, compiled := range s.compileRules(schema, n.place, false) {
			checkRule(rules[i], compiled, schema, n)
		}
	}
	for name, property := range at.Get("properties").Entries() {
		inProperty := n
		inProperty.place = placeOf(n.place, schema, name)
		s.findFaults(property, propertyOf(schema, name), inProperty)
	}
	if schema.AdditionalProperties != nil {
		inMap := n.within(at.Get("maxProperties"))
		s.findFaults(at.Get("additionalProperties"), schema.AdditionalProperties.Structural, inMap)
	}
	n.inList = true
	s.findFaults(at.Get("items"), schema.Items, n.within(at.Get("maxItems")))
}

// maxRuleCost is the API server's limit on the estimated cost of one rule, for all the values that it may run on.
const maxRuleCost = 10_000_000

func checkRule(rule partial.Field, compiled cel.CompilationResult, schema *structural.Structural, n nesting) {
	field, err := "rule", compiled.Error
	if err == nil {
		field, err = "messageExpression", compiled.MessageExpressionError
	}
	if err != nil {
		_, reason, _ := strings.Cut(err.Detail, "ERROR: <input>:")
		reason, _, _ = strings.Cut(cmp.Or(reason, err.Detail), "\n")
		rule.Get(field).Refuse("does not compile: %s", reason).Then("correct the CEL expression")
		return
	}
	if math.IsInf(n.count, 1) {
		n.count = float64(compiled.MaxCardinality)
	}
	expression, _ := rule.Get("rule").Text()
	message, _ := rule.Get("message").Text()
	fieldPath, _ := rule.Get("fieldPath").Text()
	_, _, badPath := cel.ValidFieldPath(fieldPath, schema)
	switch {
	case n.place == "" && schema.Type == "array":
		rule.Refuse("is on a variable that is a list, where Cluster API cannot compile it").
			Then("move the rule to the items, or put the list in an object")
	case float64(compiled.MaxCost)*n.count > maxRuleCost:
		rule.Get("rule").Refuse("exceeds the limit on a rule's estimated cost").
			Then("add maxItems, maxProperties and maxLength to what it reads")
	case compiled.UsesOldSelf && n.inList:
		rule.Get("rule").Refuse("uses oldSelf, which an item of a list does not have").
			Then("move the rule out of the list")
	case strings.Contains(strings.TrimSpace(cmp.Or(message, expression)), "\n"):
		rule.Refuse("has a message of several lines, or has several lines and no message").
			Then("give it a message of one line")
	case fieldPath != "" && badPath != nil:
		rule.Get("fieldPath").Refuse("is not the path of a field in the schema").Then("write a path such as .name")
	}
}

func isPattern(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err == nil
}
