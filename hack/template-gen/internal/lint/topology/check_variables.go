package topology

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func (c *Class) checkVariables() {
	variables := c.spec.get("variables")
	checkUnique(&c.ownResult, variables, "name", "variable")
	for _, variable := range variables.items() {
		name := variable.get("name")
		if name.text() == builtinName {
			c.problemAt(name, "the variable name %q is reserved", builtinName).Then("rename the variable")
		} else if strings.Contains(c.asName(name.text()), ".") {
			c.problemAt(name, "the variable name %q has a dot, which patches use to reach a field", name.text()).
				Then("rename the variable")
		}
		schema, subject := schemaOf(variable), "the schema of the variable "+strconv.Quote(name.text())
		if !schema.isSet() {
			continue
		}
		problems := slices.Concat(compileWithoutDefaults(schema).Faults(), schemaProblems(located{node: schema.node}))
		for _, problem := range problems {
			c.ownResult.addFromServer(schema.Place, subject, problem)
		}
	}
}

func schemaOf(variable located) located { return variable.get("schema", "openAPIV3Schema") }

// schemaProblems returns what Cluster API refuses in a schema and its subschemas, beyond what a CRD may not have.
// The paths start at the top of the variable's schema, as that of the given schema must.
func schemaProblems(schema located) []server.Problem {
	problems := slices.Concat(keywordProblems(schema), sampleProblems(schema))
	if metadata := schema.get("x-metadata"); metadata.isSet() {
		at := partial.Root(partial.Decode(metadata.node, partial.Unfilled), &problems)
		at.Path = metadata.Path
		at.CheckLabelsAndAnnotations()
	}
	return append(problems, slice.FlatMap(subschemas(schema), schemaProblems)...)
}

func keywordProblems(schema located) (problems []server.Problem) {
	add := func(at located, cause, next string) {
		problems = append(problems, server.Problem{Path: at.Path, Cause: cause, Next: next})
	}
	additional := schema.get("additionalProperties")
	if additional.isSet() && additional.node.Kind == yaml.ScalarNode {
		const next = "remove it; to allow any field, write x-kubernetes-preserve-unknown-fields: true"
		add(additional, "is not a schema", next)
	} else if additional.isSet() && len(keysOf(schema.get("properties").node)) > 0 {
		add(additional, "is not allowed beside properties", "remove one of the two")
	}
	if properties := schema.get("properties"); properties.isSet() && properties.node.Kind != yaml.MappingNode {
		add(properties, "is not a map", "write each property's name, with its schema below it")
	}
	for _, bound := range []located{schema.get("minimum"), schema.get("maximum")} {
		if number, err := strconv.ParseFloat(bound.text(), 64); err == nil && number != float64(int64(number)) {
			add(bound, "is not a whole number", "round it, or check the bound in x-kubernetes-validations")
		}
	}
	return problems
}

// sampleProblems checks a schema's own enum, default and example. An unknown field counts only in the default.
func sampleProblems(schema located) (problems []server.Problem) {
	byDefault := schema.get("default")
	samples := append(schema.get("enum").items(), byDefault, schema.get("example"))
	for _, sample := range slice.Filter(samples, located.isSet) {
		isDefault := slices.Equal(sample.Path, byDefault.Path)
		for _, problem := range compileWithoutDefaults(schema).Check(sample.node) {
			problem.Path = slices.Concat(sample.Path, problem.Path)
			if !problem.Unknown || isDefault {
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

func subschemas(schema located) []located {
	children := []located{schema.get("items"), schema.get("additionalProperties"), schema.get("not")}
	for _, name := range keysOf(schema.get("properties").node) {
		children = append(children, schema.get("properties", name))
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		children = append(children, schema.get(keyword).items()...)
	}
	return slice.Filter(children, func(child located) bool { return manifest.IsMap(child.node) })
}

// keywords are those that Cluster API validates with. It ignores others, such as nullable and multipleOf.
var keywords = strings.Fields(`type format enum pattern minLength maxLength
	minimum maximum exclusiveMinimum exclusiveMaximum items minItems maxItems uniqueItems
	properties additionalProperties required minProperties maxProperties allOf anyOf oneOf not
	x-kubernetes-int-or-string x-kubernetes-preserve-unknown-fields x-kubernetes-validations`)

// compile returns a variable's schema as the Cluster's webhook applies it to a value.
func compile(schema located) *server.Schema {
	return withKeywords(schema, append(slices.Clip(keywords), "default"))
}

// compileWithoutDefaults returns a variable's schema as the class's webhook applies it to defaults, examples and enums.
func compileWithoutDefaults(schema located) *server.Schema { return withKeywords(schema, keywords) }

func withKeywords(schema located, keep []string) *server.Schema {
	if !schema.isSet() {
		return server.NewSchema(nil)
	}
	root := manifest.Expand(schema.node)
	keepKeywords(located{node: root}, keep)
	return server.NewSchema(root)
}

func keepKeywords(schema located, keep []string) {
	manifest.DeleteFields(schema.node, func(key, value *yaml.Node) bool {
		// Unlike a class, a CRD may not set this keyword to false.
		isOff := key.Value == "x-kubernetes-preserve-unknown-fields" && value.Value == "false"
		return isOff || !slices.Contains(keep, key.Value)
	})
	for _, child := range subschemas(schema) {
		keepKeywords(child, keep)
	}
}
