package server

import (
	"reflect"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/builtin"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
)

// validate checks a decoded value: by OpenAPI's keywords, then its embedded objects, list types and CEL rules.
func (r *run) validate(s *Schema, value partial.Field, isObject bool) {
	(&validator{run: r, at: value, schema: &s.openAPI}).Validate(value.Value)
	walk(value, s.structural, "", func(at partial.Field, schema *structural.Structural, place string) {
		if _, isMap := at.Value.(map[string]any); isMap && schema.XEmbeddedResource {
			r.checkEmbedded(at)
		}
		if schema.XListType != nil {
			checkListType(at, schema)
		}
		if len(schema.XValidations) > 0 {
			r.checkRules(s, at, schema, place, isObject && place == "" || schema.XEmbeddedResource)
		}
	})
}

func checkListType(list partial.Field, schema *structural.Structural) {
	keys := schema.XListMapKeys
	properties := map[string]structural.Structural{"list": {Extensions: schema.Extensions}}
	alone := &structural.Structural{Properties: properties} // so that no list within it is checked
	for _, err := range listtype.ValidateListSetsAndMaps(nil, alone, map[string]any{"list": list.Value}) {
		item := locate(list, strings.TrimPrefix(err.Field, "list"))
		switch {
		case err.Type != field.ErrorTypeDuplicate: // a wrong type is reported already
		case len(keys) == 0:
			item.Refuse("is the same as an earlier item").Then("remove one of the two")
		case slices.ContainsFunc(keys, func(key string) bool { return item.Get(key).Value != nil }):
			item.Refuse("has the same %s as an earlier item", strings.Join(keys, " and ")).
				Then("join the two items, or remove one")
		}
	}
}

// validator checks one value. The API server's validator asks for a validator for each field
// and item, and gets one of these. That gives each problem its path, and keeps Unknowns from it.
type validator struct {
	*run
	at         partial.Field
	schema     *spec.Schema
	isOptional bool
}

func (*validator) SetPath(string) {}

func (*validator) Applies(any, reflect.Kind) bool { return true }

// Validate reports to the run, and so returns no errors.
func (v *validator) Validate(any) *validate.Result {
	if unknown, isUnknown := v.at.Value.(partial.Unknown); isUnknown {
		v.checkUnknown(unknown)
	} else if v.checkType() {
		v.checkKeywords()
		v.checkAlternatives()
	}
	return &validate.Result{}
}

func (v *validator) checkKeywords() {
	own := *v.schema
	own.AllOf, own.AnyOf, own.OneOf, own.Not = nil, nil, nil, nil
	if format, isGo := builtin.Formats[own.Format]; isGo {
		v.at.Must(format)
		return
	}
	if own.Enum != nil && partial.HasUnknown(v.at.Value) {
		own.Enum = nil
	}
	children := &childValidators{v, v.at.Items()}
	result := validate.NewSchemaValidator(&own, nil, "", strfmt.Default, children.install).Validate(v.at.Value)
	for _, err := range result.Errors {
		v.report(err)
	}
}

// childValidators gives the API server's validator one of lint's for each field and item of a value.
type childValidators struct {
	parent *validator
	items  []partial.Field
}

func (c *childValidators) install(options *validate.SchemaValidatorOptions) {
	options.NewValidatorForField, options.NewValidatorForIndex = c.forField, c.forIndex
}

func (c *childValidators) forField(
	key string, schema *spec.Schema, _ any, _ string, _ strfmt.Registry, _ ...validate.Option,
) validate.ValueValidator {
	isOptional := !slices.Contains(c.parent.schema.Required, key)
	return &validator{run: c.parent.run, at: c.parent.at.Get(key), schema: schema, isOptional: isOptional}
}

func (c *childValidators) forIndex(
	i int, schema *spec.Schema, _ any, _ string, _ strfmt.Registry, _ ...validate.Option,
) validate.ValueValidator {
	return &validator{run: c.parent.run, at: c.items[i], schema: schema}
}

// checkAlternatives checks allOf, anyOf, oneOf and not. The API server's validator uses no childValidators there.
func (v *validator) checkAlternatives() {
	for i := range v.schema.AllOf {
		(&validator{run: v.run, at: v.at, schema: &v.schema.AllOf[i], isOptional: v.isOptional}).Validate(nil)
	}
	if v.at.Value == nil || v.pruned.hasWithin(v.at.Path) {
		return
	}
	possible, _ := v.count(v.schema.AnyOf...)
	if len(v.schema.AnyOf) > 0 && possible == 0 {
		v.refuseAlternatives("at least one", v.schema.AnyOf)
	}
	possible, certain := v.count(v.schema.OneOf...)
	if len(v.schema.OneOf) > 0 && (possible == 0 || certain > 1) {
		v.refuseAlternatives("exactly one", v.schema.OneOf)
	}
	if v.schema.Not != nil {
		if _, certain := v.count(*v.schema.Not); certain > 0 {
			v.at.Refuse("has a form that its schema rules out").Then("compare it with the `not` of its schema")
		}
	}
}

// count returns how many schemas the value may fit, and how many it fits whatever is filled in.
func (v *validator) count(schemas ...spec.Schema) (possible, certain int) {
	for i := range schemas {
		if !fits(v.at.Value, &schemas[i]) {
			continue
		}
		possible++
		if onlyRequires(&schemas[i]) || !partial.HasUnknown(v.at.Value) {
			certain++
		}
	}
	return possible, certain
}

// fits reports whether a value may fit a schema, by OpenAPI's keywords alone.
func fits(value any, schema *spec.Schema) bool {
	trial := &run{}
	(&validator{run: trial, at: partial.Root(value, &trial.problems), schema: schema}).Validate(nil)
	return len(trial.problems) == 0
}

func onlyRequires(schema *spec.Schema) bool {
	subschemas := len(schema.Properties) + len(schema.AllOf) + len(schema.AnyOf) + len(schema.OneOf)
	return len(schema.Required) > 0 && subschemas == 0 && schema.Not == nil
}

func (v *validator) refuseAlternatives(howMany string, schemas []spec.Schema) {
	var names []string
	for i := range schemas {
		if !onlyRequires(&schemas[i]) {
			v.at.Refuse("must fit %s of the forms that its schema lists", howMany).
				Then("compare it with the anyOf or oneOf of its schema")
			return
		}
		names = append(names, strings.Join(schemas[i].Required, " with "))
	}
	v.at.Refuse("must have %s of %s", howMany, strings.Join(names, ", ")).Then("give it " + howMany + " of them")
}
