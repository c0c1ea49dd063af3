package server

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// compileRules compiles the CEL rules of one place in the schema.
func (s *Schema) compileRules(schema *structural.Structural, place string, isObject bool) []cel.CompilationResult {
	// The API server does not run the rules that it cannot compile.
	results, _ := s.programs.Get(place, func() ([]cel.CompilationResult, error) {
		base := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
		self := model.SchemaDeclType(schema, isObject)
		return cel.Compile(schema, self, celconfig.PerCallLimit, base, cel.StoredExpressionsEnvLoader())
	})
	return results
}

// appliesOnCreate is false for a rule that compares a value with its earlier state.
func appliesOnCreate(rule apiextensionsv1.ValidationRule) bool {
	return !comparesWithOld(rule) || isOldOptional(rule)
}

func comparesWithOld(rule apiextensionsv1.ValidationRule) bool {
	return strings.Contains(rule.Rule, cel.OldScopedVarName)
}

func isOldOptional(rule apiextensionsv1.ValidationRule) bool {
	return rule.OptionalOldSelf != nil && *rule.OptionalOldSelf
}

// checkRules runs the CEL rules of one value. Like the API server, it skips a value that has other problems.
func (r *run) checkRules(s *Schema, at partial.Field, schema *structural.Structural, place string, isObject bool) {
	isBroken := r.filling != partial.Blank && r.hasErrorWithin(at.Path) || r.pruned.hasWithin(at.Path)
	if at.IsUnknown() || isBroken || !slices.ContainsFunc(schema.XValidations, appliesOnCreate) {
		return
	}
	typed := schema
	if isObject {
		typed = model.WithTypeAndObjectMeta(schema)
	}
	for i, compiled := range s.compileRules(schema, place, isObject) {
		rule := schema.XValidations[i]
		if compiled.Program == nil || !appliesOnCreate(rule) {
			continue
		}
		input := ruleInput{reads: presenceTest().ReplaceAllString(rule.Rule, "$1)")}
		self := cel.UnstructuredToVal(input.prepare(at.Value, typed, ""), typed)
		variables := map[string]any{cel.ScopedVarName: self, cel.OldScopedVarName: types.OptionalNone}
		result, _, err := compiled.Program.ContextEval(context.Background(), variables)
		if result == types.True || err != nil && input.hasUnknown {
			continue
		}
		value := locate(at, compiled.NormalizedRuleFieldPath)
		problem := value.Refuse("breaks a rule of its schema: %s", messageOf(rule)).Then("change it to meet the rule")
		problem.IsOnCreate = comparesWithOld(rule)
	}
}

// messageOf words a rule on one line. A messageExpression is not run, since it may quote a secret.
func messageOf(rule apiextensionsv1.ValidationRule) string {
	message := strings.Join(strings.Fields(cmp.Or(rule.Message, rule.Rule)), " ")
	return strings.TrimSuffix(message, ".")
}

// presenceTest finds has(x.field), which reads x but not the field.
var presenceTest = memo.Regexp(`(\bhas\([^()]*)\.\w+\s*\)`)

// ruleInput prepares a value for one rule. An Unknown that the rule may read stays, and CEL takes it
// for an error, which || and && drop where the result does not depend on it. Any other Unknown is
// replaced by a stand-in, since CEL cannot even test that an error is present.
type ruleInput struct {
	reads      string // the rule, without the fields whose presence alone it tests
	hasUnknown bool
}

// prepare returns a copy of a value. name is the value's name in CEL, or "" if it has none.
func (in *ruleInput) prepare(value any, schema *structural.Structural, name string) any {
	if schema == nil {
		return value
	}
	_, isUnknown := value.(partial.Unknown)
	if !isUnknown && name != "" && in.compares(name) && partial.HasUnknown(value) {
		value = partial.Anything(name) // CEL takes two maps or lists as unequal where one holds an error
	}
	switch value := value.(type) {
	case partial.Unknown:
		mayBeRead := name == "" || mentions(in.reads, name)
		if !mayBeRead && schema.Type != "" && !isParsedByCEL(schema) {
			return standInFor(value, schema.Type, true)
		}
		in.hasUnknown = true
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			// CEL's functions on lists do not all pass an error on, so the whole list counts as unknown.
			if u, isUnknown := item.(partial.Unknown); isUnknown {
				return in.prepare(u, schema, name)
			}
			items[i] = in.prepare(item, schema.Items, "")
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, child := range value {
			if placeholder.Has(key) {
				return in.prepare(partial.Anything(key), schema, name)
			}
			escaped := ""
			if _, isNamed := schema.Properties[key]; isNamed {
				escaped, _ = apiservercel.Escape(key)
			}
			fields[key] = in.prepare(child, propertyOf(schema, key), escaped)
		}
		return fields
	}
	return value
}

// isParsedByCEL reports whether CEL turns a string into another type, so that no other text can stand in for it.
func isParsedByCEL(schema *structural.Structural) bool {
	return schema.Type == "string" && schema.ValueValidation != nil &&
		slices.Contains([]string{"byte", "date", "date-time", "duration"}, schema.ValueValidation.Format)
}

// compares reports whether the rule may compare a field as a whole with another value.
func (in *ruleInput) compares(name string) bool {
	for _, operands := range comparison().FindAllStringSubmatch(in.reads, -1) {
		if operands[1] == name || operands[2] == name {
			return true
		}
	}
	return false
}

// comparison finds the last names in a.b == c.d.
var comparison = memo.Regexp(`(\w*)\s*(?:[!=]=|\sin\s)\s*(?:\w+\.)*(\w*)`)

// mentions reports whether a rule has a name as a whole word. A reserved word may be written with or without its __.
func mentions(rule, name string) bool {
	words := strings.FieldsFunc(rule, func(r rune) bool { return !placeholder.IsNameRune(r) })
	return slices.Contains(words, name) || slices.Contains(words, strings.Trim(name, "_"))
}
