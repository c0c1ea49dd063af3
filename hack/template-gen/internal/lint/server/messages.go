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
	"object": "a map", "array": "a list", "string": "a string",
	"integer": "an integer", "number": "a number", "boolean": "a boolean", "null": "empty",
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

// allowsType reports whether the schema allows one of JSON's types for the value.
func (v *validator) allowsType(actual string) bool {
	types := v.schema.Type
	if len(types) == 0 || types.Contains(actual) {
		return true
	}
	switch actual {
	case "null":
		return v.schema.Nullable
	case "integer":
		return types.Contains("number")
	case "number":
		return v.schema.Format == "go-quantity"
	case "array":
		return v.schema.Format == "go-bytes" && v.at.IsEmpty()
	}
	return false
}

// checkType reports a value of the wrong type, and then returns false.
func (v *validator) checkType() bool {
	types, actual := v.schema.Type, typeOf(v.at.Value)
	if v.allowsType(actual) {
		return true
	}
	problem := v.at.Refuse("is %s, and must be %s", typeWords[actual], v.wantedType()).
		Then("write it as " + v.wantedType())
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
	"uuid": `^[-0-9a-fA-F]{32,36}$`,
	"ipv4": `^[0-9a-fA-F:.]+$`,
	"ipv6": `^[0-9a-fA-F:.]+$`,
	"cidr": `^[0-9a-fA-F:.]+/\d+$`,
	"byte": `^[A-Za-z0-9+/=]*$`,
}

// checkUnknown reports a value with variables that cannot pass, whatever is filled in.
func (v *validator) checkUnknown(value partial.Unknown) {
	const always = ", whatever is filled in"
	s := v.schema
	if len(s.Type) > 0 && !slices.ContainsFunc(s.Type, value.MayHaveType) {
		if value.IsBare {
			v.at.Refuse("is a string whatever is filled in, and must be %s", v.wantedType()).
				Then("leave only the variable")
		} else {
			v.at.Refuse("is quoted, and so a string, and must be %s", v.wantedType()).Then("remove the quotes")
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
		v.at.Refuse("is not an allowed value" + always).Then("use " + partial.Alternatives(v.enum()))
	case s.MaxLength != nil && int64(value.MinLength()) > *s.MaxLength:
		v.at.Refuse("is longer than the limit of %d characters", *s.MaxLength).Then("shorten it")
	case s.Pattern != "" && !value.MayMatch(s.Pattern):
		v.at.Refuse("does not match the pattern %s"+always, s.Pattern).Then("change the text around the variables")
	case outlines[s.Format] != "" && !value.MayMatch(outlines[s.Format]):
		v.at.Refuse("is not a valid %s"+always, s.Format).Then("change the text around the variables")
	}
}

func (v *validator) enum() []string {
	return slice.Map(v.schema.Enum, func(value any) string { return fmt.Sprint(value) })
}

// report puts an error of the API server into lint's own words, since the error may quote a secret value.
func (v *validator) report(err error) {
	var code int32
	failure, _ := errors.AsType[*apierrors.Validation](err)
	if failure != nil {
		code = failure.Code()
	}
	isAnything := func(item partial.Field) bool {
		unknown, isUnknown := item.Value.(partial.Unknown)
		return isUnknown && unknown.IsAnything()
	}
	switch {
	case code == apierrors.RequiredFailCode:
		v.reportMissing(strings.TrimPrefix(failure.Name, "."))
	case code == apierrors.TooFewPropertiesCode && v.pruned.hasWithin(v.at.Path):
	case code == apierrors.MinItemsFailCode && slices.ContainsFunc(v.at.Items(), isAnything): // [${LIST}] may be many
	case code == apierrors.PatternFailCode && !isPattern(v.schema.Pattern):
	case v.at.IsEmpty() || v.at.Value == int64(0):
		v.reportEmpty(code)
	default:
		cause, next := v.describe(code)
		v.at.Refuse("%s", cause).Then(next)
	}
}

func (v *validator) describe(code int32) (cause, next string) {
	s := v.schema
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
		if s.ExclusiveMaximum {
			return fmt.Sprintf("must be less than %.15g", *s.Maximum), "lower it"
		}
		return fmt.Sprintf("must be at most %.15g", *s.Maximum), "lower it"
	case apierrors.MinFailCode:
		if s.ExclusiveMinimum {
			return fmt.Sprintf("must be more than %.15g", *s.Minimum), "raise it"
		}
		return fmt.Sprintf("must be at least %.15g", *s.Minimum), "raise it"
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
