package server

import (
	"context"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/builtin"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// CheckUpdate returns why the API server would not let one version of an object replace another: a CRD's
// rule on oldSelf, or a fixed field of a built-in kind. Each variable has one value in both versions.
func (s *Server) CheckUpdate(before, after manifest.Object) []Problem {
	if problems := builtin.CheckUpdate(before, after); len(problems) > 0 {
		return problems
	}
	schema := s.SchemaOf(after.APIVersion, after.ID.Kind)
	if schema == nil || schema.node == nil || before.APIVersion != after.APIVersion {
		return nil
	}
	old := decoded(schema, before)
	return runOn(after.Node, partial.Unfilled, func(r *run) {
		r.decode(schema, r.root, true)
		r.problems = nil // Check reports the unknown fields
		schema.checkTransitions(r.root, old, schema.structural, "")
	})
}

// decoded is an object as the API server stores it.
func decoded(schema *Schema, object manifest.Object) (value any) {
	runOn(object.Node, partial.Unfilled, func(r *run) {
		r.decode(schema, r.root, true)
		value = r.root.Value
	})
	return value
}

// checkTransitions runs the rules on oldSelf wherever a value has changed. Like the API
// server, it skips a value that was added or removed, and the items of a list without keys.
func (s *Schema) checkTransitions(at partial.Field, old any, schema *structural.Structural, place string) {
	if schema == nil || at.Value == nil || old == nil || reflect.DeepEqual(at.Value, old) {
		return
	}
	oldFields, _ := old.(map[string]any)
	for key, child := range at.Entries() {
		s.checkTransitions(child, oldFields[key], propertyOf(schema, key), placeOf(place, schema, key))
	}
	for _, item := range at.Items() {
		s.checkTransitions(item, itemWithKeysOf(item, old, schema.XListMapKeys), schema.Items, place+itemPlace)
	}
	if !slices.ContainsFunc(schema.XValidations, comparesWithOld) {
		return
	}
	isObject, typed := place == "" || schema.XEmbeddedResource, schema
	if isObject {
		typed = model.WithTypeAndObjectMeta(schema)
	}
	for i, compiled := range s.compileRules(schema, place, isObject) {
		rule := transition{schema.XValidations[i], compiled, typed}
		if compiled.Program != nil && comparesWithOld(rule.ValidationRule) && rule.refuses(old, at.Value) {
			at.Refuse("its CRD has the rule: %s", messageOf(rule.ValidationRule))
		}
	}
}

func itemWithKeysOf(item partial.Field, list any, keys []string) any {
	items, _ := list.([]any)
	for _, other := range items {
		fields, isMap := other.(map[string]any)
		differs := func(key string) bool { return !reflect.DeepEqual(fields[key], item.Get(key).Value) }
		if isMap && len(keys) > 0 && !slices.ContainsFunc(keys, differs) {
			return other
		}
	}
	return nil
}

// transition is a rule on oldSelf.
type transition struct {
	apiextensionsv1.ValidationRule
	compiled cel.CompilationResult
	schema   *structural.Structural
}

// refuses reports whether the rule fails because of the change. With variables,
// it has to fail for both low and high values, and hold where nothing changes.
func (t transition) refuses(before, after any) bool {
	if !partial.HasUnknown(before) && !partial.HasUnknown(after) {
		return !t.holds(before, after)
	}
	for _, isHigh := range []bool{false, true} {
		old, now := filled(before, t.schema, isHigh), filled(after, t.schema, isHigh)
		if t.holds(old, now) || !t.holds(old, old) || !t.holds(now, now) {
			return false
		}
	}
	return true
}

func (t transition) holds(before, after any) bool {
	old := cel.UnstructuredToVal(before, t.schema)
	if isOldOptional(t.ValidationRule) {
		old = types.OptionalOf(old)
	}
	variables := map[string]any{cel.ScopedVarName: cel.UnstructuredToVal(after, t.schema), cel.OldScopedVarName: old}
	// An error gives no result, and the API server refuses the update then too.
	result, _, _ := t.compiled.Program.ContextEval(context.Background(), variables)
	return result == types.True
}

// filled returns a copy of a value in which each Unknown is a stand-in of its schema's type.
func filled(value any, schema *structural.Structural, isHigh bool) any {
	if schema == nil {
		schema = &structural.Structural{}
	}
	switch value := value.(type) {
	case partial.Unknown:
		return standInFor(value, schema.Type, isHigh)
	case []any:
		return slice.Map(value, func(item any) any { return filled(item, schema.Items, isHigh) })
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, child := range value {
			fields[key] = filled(child, propertyOf(schema, key), isHigh)
		}
		return fields
	}
	return value
}

// standInFor gives equal values for equal Unknowns, and different texts and numbers for different ones.
func standInFor(unknown partial.Unknown, openAPIType string, isHigh bool) any {
	number, prefix := -int64(crc32.ChecksumIEEE([]byte(unknown.Literals+unknown.Variables))), "0"
	if isHigh {
		number, prefix = -number, "z"
	}
	switch openAPIType {
	case "integer":
		return number
	case "number":
		return float64(number)
	case "boolean":
		return isHigh
	case "object":
		return map[string]any{}
	case "array":
		return []any{}
	}
	return unknown.Fill(prefix + strings.ToLower(unknown.Variables))
}
