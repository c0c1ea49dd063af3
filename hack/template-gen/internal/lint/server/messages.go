package server

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apierrors "k8s.io/kube-openapi/pkg/validation/errors"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/builtin"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var typeWords = map[string]string{
	"object": "a map", "array": "a list", "string": "a string", "integer": "an integer", "number": "a number", "boolean": "a boolean", "null": "empty",
}

// FieldName writes a path without its indexes, which differ between the targets that share a source.
func FieldName(node *yaml.Node, path manifest.Path) (name string) {
	for _, key := range path {
		if node != nil && node.Kind == yaml.SequenceNode {
			name += "[]"
		} else {
			name += "." + key
		}
		node = manifest.Path{key}.In(node)
	}
	return strings.TrimPrefix(name, ".")
}

func typeOf(value any) string {
	switch value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case int64:
		return "integer"
	case float64:
		return "number"
	case bool:
		return "boolean"
	}
	return "null"
}

func (v *validator) wantedType() string {
	words := slice.Map(v.schema.Type, func(name string) string { return typeWords[name] })
	return strings.Join(words, " or ")
}

// checkType reports whether the value has a type that the schema allows.
func (v *validator) checkType() bool {
	types, actual := v.schema.Type, typeOf(v.at.Value)
	if len(types) == 0 || types.Contains(actual) || actual == "null" && v.schema.Nullable ||
		actual == "integer" && types.Contains("number") || actual == "number" && v.schema.Format == "go-quantity" ||
		actual == "array" && v.schema.Format == "go-bytes" && v.at.IsEmpty() {
		return true
	}
	problem := v.at.Refuse("write it as "+v.wantedType(), "is %s, and must be %s", typeWords[actual], v.wantedType())
	switch {
	case actual == "null":
		problem.Next = "give it a value, or remove it"
	case types.Contains("string") && actual != "array":
		problem.Next, problem.WantsQuotes = "put quotes around the value", true
	case types.Contains("string"):
		problem.WantsQuotes = true
	}
	return false
}

// outlines are regular expressions that every value of an OpenAPI format matches.
var outlines = map[string]string{
	"uuid": `^[-0-9a-fA-F]{32,36}$`, "ipv4": `^[0-9a-fA-F:.]+$`, "ipv6": `^[0-9a-fA-F:.]+$`, "cidr": `^[0-9a-fA-F:.]+/\d+$`, "byte": `^[A-Za-z0-9+/=]*$`,
}

// checkUnknown reports a value with variables that cannot pass, whatever is filled in.
func (v *validator) checkUnknown(value partial.Unknown) {
	const always = ", whatever is filled in"
	s := v.schema
	if len(s.Type) > 0 && !slices.ContainsFunc(s.Type, value.MayHaveType) {
		if value.IsBare {
			v.at.Refuse("leave only the variable", "is a string whatever is filled in, and must be %s", v.wantedType())
		} else {
			v.at.Refuse("remove the quotes", "is quoted, and so a string, and must be %s", v.wantedType())
		}
		return
	}
	mayBeOther := func(name string) bool { return name != "string" && value.MayHaveType(name) }
	if value.IsAnything() || slices.ContainsFunc(s.Type, mayBeOther) {
		return
	}
	format, isGo := builtin.Formats[s.Format]
	switch {
	case isGo:
		v.at.Must(format)
	case len(s.Enum) > 0 && !slices.ContainsFunc(v.enum(), value.Shape().Fits):
		v.at.Refuse("use "+partial.Alternatives(v.enum()), "is not an allowed value"+always)
	case s.MaxLength != nil && int64(value.MinLength()) > *s.MaxLength:
		v.at.Refuse("shorten it", "is longer than the limit of %d characters", *s.MaxLength)
	case s.Pattern != "" && !value.MayMatch(s.Pattern):
		v.at.Refuse("change the text around the variables", "does not match the pattern %s"+always, s.Pattern)
	case outlines[s.Format] != "" && !value.MayMatch(outlines[s.Format]):
		v.at.Refuse("change the text around the variables", "is not a valid %s"+always, s.Format)
	}
}

func (v *validator) enum() []string {
	return slice.Map(v.schema.Enum, func(value any) string { return fmt.Sprint(value) })
}

// report words one of the API server's errors. Those may quote the value, which may be a secret.
func (v *validator) report(err error) {
	var code int32
	failure, _ := errors.AsType[*apierrors.Validation](err)
	if failure != nil {
		code = failure.Code()
	}
	isAnything := func(item partial.Field) bool { u, ok := item.Value.(partial.Unknown); return ok && u.IsAnything() }
	switch {
	case code == apierrors.RequiredFailCode:
		v.reportMissing(strings.TrimPrefix(failure.Name, "."))
	case code == apierrors.TooFewPropertiesCode && v.unsure.hasWithin(v.at.Path):
	case code == apierrors.MinItemsFailCode && slices.ContainsFunc(v.at.Items(), isAnything): // [${LIST}] may be many
	case code == apierrors.PatternFailCode && !isPattern(v.schema.Pattern):
	case v.at.IsEmpty() || v.at.Value == int64(0):
		v.reportEmpty(code)
	default:
		cause, next := v.describe(code)
		v.at.Refuse(next, "%s", cause)
	}
}

func (v *validator) describe(code int32) (cause, next string) {
	s := v.schema
	bound := func(limit float64, isExclusive bool, inclusive, exclusive string) string {
		if isExclusive {
			inclusive = exclusive
		}
		return fmt.Sprintf("must be %s %.15g", inclusive, limit)
	}
	switch code {
	case apierrors.EnumFailCode:
		return "is not an allowed value", "use " + partial.Alternatives(v.enum())
	case apierrors.InvalidTypeCode:
		return "is not a valid " + s.Format, "write it as a " + s.Format
	case apierrors.PatternFailCode:
		return "does not match the pattern " + s.Pattern, "change it to fit the pattern"
	case apierrors.TooLongFailCode:
		return fmt.Sprintf("is longer than the limit of %d characters", *s.MaxLength), "shorten it"
	case apierrors.TooShortFailCode:
		return fmt.Sprintf("is shorter than %d characters", *s.MinLength), "make it longer"
	case apierrors.MaxFailCode:
		return bound(*s.Maximum, s.ExclusiveMaximum, "at most", "less than"), "lower it"
	case apierrors.MinFailCode:
		return bound(*s.Minimum, s.ExclusiveMinimum, "at least", "more than"), "raise it"
	case apierrors.MultipleOfFailCode:
		return fmt.Sprintf("is not a multiple of %.15g", *s.MultipleOf), "round it"
	case apierrors.MaxItemsFailCode:
		return fmt.Sprintf("has more items than the limit of %d", *s.MaxItems), "remove some items"
	case apierrors.MinItemsFailCode:
		return fmt.Sprintf("has fewer than %d items", *s.MinItems), "add items"
	case apierrors.UniqueFailCode:
		return "has the same item twice", "remove one of the two"
	case apierrors.TooManyPropertiesCode:
		return fmt.Sprintf("has more fields than the limit of %d", *s.MaxProperties), "remove some fields"
	case apierrors.TooFewPropertiesCode:
		return fmt.Sprintf("has fewer than %d fields", *s.MinProperties), "add fields"
	case apierrors.UnallowedPropertyCode:
		return "has a field that its schema does not allow", "compare it with its schema"
	}
	if !fitsFormat(s.Maximum, s.Format) || !fitsFormat(s.Minimum, s.Format) {
		return BoundMisfit, "in the CRD, bring the bound within the format's range, or use the format int64"
	}
	if s.Format != "" {
		return "does not fit into an " + s.Format, "use a smaller number"
	}
	return "breaks a rule of its schema", "compare it with its schema"
}
