package impact

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// classVariable is one variable that a ClusterClass declares.
type classVariable struct {
	name       string
	path       manifest.Path // in the class
	schema     *yaml.Node
	isRequired bool // by the class, or by a patch that always reads it
}

type classVariables []*classVariable

func classVariablesOf(class manifest.Object) (variables classVariables) {
	alwaysRead := variablesAlwaysRead(class)
	for i, item := range manifest.Items(variablesPath.In(class.Node)) {
		v := &classVariable{name: manifest.Text(item, "name"), path: variablesPath.Index(i)}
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

func (all classVariables) find(name string) *classVariable {
	return slice.Find(all, func(v *classVariable) bool { return placeholder.Same(v.name, name) })
}

func (v *classVariable) schemaPath() manifest.Path {
	return v.path.Key("schema").Key("openAPIV3Schema")
}

func (v *classVariable) hasDefault() bool { return manifest.Get(v.schema, "default") != nil }

func (v *classVariable) mustBeSet() bool { return v.isRequired && !v.hasDefault() }

// schemaPart is the two versions of a variable's schema, or of a part of it.
type schemaPart struct {
	old, now *yaml.Node
	path     manifest.Path // in the later class
	name     string        // of the value, such as machine.disks[].size
}

func (p schemaPart) values(keyword string) (old, now *yaml.Node) {
	return manifest.Get(p.old, keyword), manifest.Get(p.now, keyword)
}

// sharedParts returns a part and all parts within it that both versions have.
func sharedParts(p schemaPart) []schemaPart {
	if !manifest.IsMap(p.old) || !manifest.IsMap(p.now) {
		return nil
	}
	parts := []schemaPart{p}
	addBelow := func(suffix string, keys ...string) {
		below := schemaPart{
			old:  manifest.Get(p.old, keys...),
			now:  manifest.Get(p.now, keys...),
			path: slices.Concat(p.path, keys),
			name: p.name + suffix,
		}
		parts = append(parts, sharedParts(below)...)
	}
	for name := range manifest.Fields(manifest.Get(p.now, "properties")) {
		addBelow("."+name.Value, "properties", name.Value)
	}
	addBelow("[]", "items")
	addBelow("[]", "additionalProperties")
	return parts
}

// limit is one way in which a schema allows less than before.
type limit struct {
	keyword, text string
	mayAllowAll   bool // it replaces a check of its kind, and may be looser than that
}

// limits collects those of one part.
type limits struct {
	schemaPart
	found []*limit
}

func newLimits(part schemaPart) []*limit {
	l := &limits{schemaPart: part}
	if !l.checkType() {
		l.checkValues()
		l.checkBounds()
		l.checkFields()
		l.checkRules()
	}
	return l.found
}

func (l *limits) add(keyword, format string, args ...any) *limit {
	added := &limit{keyword: keyword, text: fmt.Sprintf(format, args...)}
	l.found = append(l.found, added)
	return added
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

var bounds = strings.Fields("minimum minLength minItems minProperties maximum maxLength maxItems maxProperties")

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
		isMap := manifest.Get(schema, "additionalProperties") != nil
		return isMap || manifest.IsTrue(manifest.Get(schema, keepsUnknown))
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
	hasLostRule := len(missingItems(old, now, "rule")) > 0
	for _, rule := range missingItems(now, old, "rule") {
		l.add(rules, "it must now meet the rule %s", code(rule)).mayAllowAll = hasLostRule
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not"} {
		if old, now := l.values(keyword); now != nil && !manifest.Equal(old, now) {
			l.add(keyword, "it has a new %s", code(keyword)).mayAllowAll = true
		}
	}
}
