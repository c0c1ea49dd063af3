package impact

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// classVariable is one variable that a ClusterClass declares.
type classVariable struct {
	name       string
	path       manifest.Path // in the class
	schema     *yaml.Node
	isRequired bool // by the class, or by a patch that always reads it
}

type classVariables []classVariable

func classVariablesOf(class manifest.Object) (variables classVariables) {
	alwaysRead := variablesAlwaysRead(class)
	for i, item := range manifest.Items(variablesPath.In(class.Node)) {
		v := classVariable{name: manifest.Text(item, "name"), path: variablesPath.Index(i)}
		v.schema = v.schemaPath().In(class.Node)
		v.isRequired = manifest.IsTrue(manifest.Get(item, "required")) || slices.Contains(alwaysRead, v.name)
		variables = append(variables, v)
	}
	return variables
}

// variablesAlwaysRead lists the variables without which a patch that has no condition fails.
func variablesAlwaysRead(class manifest.Object) (names []string) {
	for _, patch := range manifest.Items(patchesPath.In(class.Node)) {
		if manifest.Text(patch, "enabledIf") != "" {
			continue
		}
		for _, definition := range manifest.Items(manifest.Get(patch, "definitions")) {
			for _, operation := range manifest.Items(manifest.Get(definition, "jsonPatches")) {
				path := manifest.Text(operation, "valueFrom", "variable") + "."
				names = append(names, path[:strings.IndexAny(path, ".[")])
			}
		}
	}
	return names
}

func (all classVariables) find(name string) (classVariable, bool) {
	i := slices.IndexFunc(all, func(v classVariable) bool { return placeholder.Same(v.name, name) })
	if i < 0 {
		return classVariable{}, false
	}
	return all[i], true
}

func (v classVariable) schemaPath() manifest.Path { return v.path.Key("schema").Key("openAPIV3Schema") }

func (v classVariable) hasDefault() bool { return manifest.Get(v.schema, "default") != nil }

func (v classVariable) mustBeSet() bool { return v.isRequired && !v.hasDefault() }

// schemaPlace is a part of a variable's schema.
type schemaPlace struct {
	path  manifest.Path // in the schema
	field string        // in the value, such as .disks[].size
}

func (p schemaPlace) nameIn(v classVariable) string { return code(v.name + p.field) }

// walkSchemas visits the parts that two schemas both have.
func walkSchemas(old, now *yaml.Node, visit func(at schemaPlace, old, now *yaml.Node)) {
	var walk func(at schemaPlace, old, now *yaml.Node)
	walk = func(at schemaPlace, old, now *yaml.Node) {
		if !manifest.IsMap(old) || !manifest.IsMap(now) {
			return
		}
		visit(at, old, now)
		for name, property := range manifest.Fields(manifest.Get(now, "properties")) {
			below := schemaPlace{at.path.Key("properties").Key(name.Value), at.field + "." + name.Value}
			walk(below, manifest.Get(old, "properties", name.Value), property)
		}
		for _, key := range []string{"items", "additionalProperties"} {
			walk(schemaPlace{at.path.Key(key), at.field + "[]"}, manifest.Get(old, key), manifest.Get(now, key))
		}
	}
	walk(schemaPlace{}, old, now)
}

// limit is one way in which a schema allows less than before.
type limit struct {
	schemaPlace
	text        string
	mayAllowAll bool // it replaces a check of its kind, and may be looser than that
}

// limits compares one part of two schemas.
type limits struct {
	at       schemaPlace
	old, now *yaml.Node
	found    []limit
}

func newLimits(old, now *yaml.Node) (found []limit) {
	walkSchemas(old, now, func(at schemaPlace, old, now *yaml.Node) {
		l := &limits{at: at, old: old, now: now}
		if !l.checkType() {
			l.checkValues()
			l.checkBounds()
			l.checkFields()
			l.checkRules()
		}
		found = append(found, l.found...)
	})
	return found
}

func (l *limits) add(keyword, format string, args ...any) *limit {
	at := schemaPlace{l.at.path.Key(keyword), l.at.field}
	l.found = append(l.found, limit{schemaPlace: at, text: fmt.Sprintf(format, args...)})
	return &l.found[len(l.found)-1]
}

func (l *limits) values(keyword string) (old, now *yaml.Node) {
	return manifest.Get(l.old, keyword), manifest.Get(l.now, keyword)
}

// checkType reports whether the type narrows, which says it all.
func (l *limits) checkType() bool {
	old, now := manifest.Text(l.old, "type"), manifest.Text(l.now, "type")
	if now == "" || placeholder.MayEqual(old, now) || old == "integer" && now == "number" {
		return false
	}
	l.add("type", "its type is now %s", code(now))
	return true
}

func (l *limits) checkValues() {
	switch old, now := l.values("enum"); {
	case now == nil:
	case old == nil:
		l.add("enum", "it now allows only some values")
	case len(missingItems(old, now)) > 0:
		l.add("enum", "it no longer allows %s", listOf(missingItems(old, now)))
	}
	for _, keyword := range []string{"pattern", "format"} {
		if old, now := l.values(keyword); now != nil && !manifest.Equal(old, now) && !isFormatOfNumber(now) {
			l.add(keyword, "its %s is now %s", keyword, code(now.Value)).mayAllowAll = old != nil
		}
	}
}

// isFormatOfNumber is true of the formats that the API server does not hold against usual values.
func isFormatOfNumber(format *yaml.Node) bool {
	return slices.Contains([]string{"int32", "int64", "float", "double"}, format.Value)
}

var bounds = []string{"minimum", "minLength", "minItems", "minProperties", "maximum", "maxLength", "maxItems", "maxProperties"}

func (l *limits) checkBounds() {
	for _, keyword := range bounds {
		now, err := strconv.ParseFloat(manifest.Text(l.now, keyword), 64)
		old, noOld := strconv.ParseFloat(manifest.Text(l.old, keyword), 64)
		isLower := strings.HasPrefix(keyword, "min")
		isNew := manifest.Get(l.old, keyword) == nil && (now > 0 || !isLower || keyword == "minimum")
		isTighter := noOld == nil && (isLower && now > old || !isLower && now < old)
		if err == nil && (isNew || isTighter) {
			l.add(keyword, "its %s is now %s", code(keyword), code(manifest.Text(l.now, keyword)))
		}
	}
	if manifest.Equal(l.values("minimum")) {
		l.checkFlag("exclusiveMinimum")
	}
	if manifest.Equal(l.values("maximum")) {
		l.checkFlag("exclusiveMaximum")
	}
	l.checkFlag("uniqueItems")
}

func (l *limits) checkFlag(keyword string) {
	if old, now := l.values(keyword); manifest.IsTrue(now) && !manifest.IsTrue(old) {
		l.add(keyword, "it now has %s", code(keyword))
	}
}

func (l *limits) checkFields() {
	old, now := l.values("required")
	for _, name := range missingItems(now, old) {
		if manifest.Get(l.now, "properties", name, "default") == nil {
			l.add("required", "it now requires the field %s", code(name))
		}
	}
	const keepsUnknown = "x-kubernetes-preserve-unknown-fields"
	allowsAny := func(schema *yaml.Node) bool {
		return manifest.IsTrue(manifest.Get(schema, keepsUnknown)) || manifest.Get(schema, "additionalProperties") != nil
	}
	if allowsAny(l.now) {
		return
	}
	if allowsAny(l.old) {
		l.add("properties", "it now allows only the fields that it lists")
	}
	for name := range manifest.Fields(manifest.Get(l.old, "properties")) {
		if manifest.Get(l.now, "properties", name.Value) == nil {
			l.add("properties", "it no longer has the field %s", code(name.Value))
		}
	}
}

func (l *limits) checkRules() {
	const rules = "x-kubernetes-validations"
	old, now := l.values(rules)
	for _, rule := range missingItems(now, old, "rule") {
		l.add(rules, "it must now meet the rule %s", code(rule)).mayAllowAll = len(missingItems(old, now, "rule")) > 0
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not"} {
		if old, now := l.values(keyword); now != nil && !manifest.Equal(old, now) {
			l.add(keyword, "it has a new %s", code(keyword)).mayAllowAll = true
		}
	}
}
