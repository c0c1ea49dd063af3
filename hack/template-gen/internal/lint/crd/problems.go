package crd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apierrors "k8s.io/kube-openapi/pkg/validation/errors"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// report turns the library's errors for one value into problems. They name no
// value but an enum's, since any other may be a credential.
func (w *walker) report(at manifest.Path, node *yaml.Node, c *compiled, value any, errs []error) {
	switch kind := typeOf(value); {
	case len(errs) == 0:
		return
	case !c.allows(kind) && (kind != "integer" || !c.allows("number")):
		next := "write it as " + c.typeWords()
		if c.allows("string") && node.Kind == yaml.ScalarNode {
			next = "quote it"
		}
		w.add(at, next, "is %s, and must be %s", typeWords[kind], c.typeWords())
		return
	}
	for _, err := range errs {
		failure, _ := errors.AsType[*apierrors.Validation](err)
		switch {
		case failure == nil: // allOf, anyOf, oneOf or not, followed by the errors of its alternatives
			w.add(at, "compare it with the CRD", "breaks a rule of its schema: %s", predicate(err))
			return
		case failure.Code() == apierrors.RequiredFailCode:
			w.add(at, "add it", "lacks the required field %s", strings.TrimPrefix(failure.Name, "."))
		case node.Value == "" && len(node.Content) == 0:
			w.add(at, "give it a value, or remove it", "is empty, which its CRD forbids")
			w.problems[len(w.problems)-1].MayPass = true
		case failure.Code() == apierrors.EnumFailCode:
			w.add(at, "use "+alternatives(c.enum()), "is %.60q, which is not an allowed value", node.Value)
		case failure.Code() == apierrors.InvalidTypeCode:
			w.add(at, "correct it", "is not a valid %s", c.rules.Format)
		default:
			w.add(at, "correct it", "%s", predicate(err))
		}
	}
}

func (w *walker) add(at manifest.Path, next, format string, args ...any) {
	w.problems = append(w.problems, Problem{Path: slices.Clone(at), Cause: fmt.Sprintf(format, args...), Next: next})
}

// predicate is one of the library's messages without its subject, which is empty.
func predicate(err error) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(err.Error()), `"" `), "in body ")
}

var typeWords = map[string]string{
	"object": "a map", "array": "a list", "string": "a string", "integer": "an integer", "number": "a number", "boolean": "a boolean", "null": "empty",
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

func (c *compiled) typeWords() string {
	words := make([]string, len(c.rules.Type))
	for i, kind := range c.rules.Type {
		words[i] = typeWords[kind]
	}
	return strings.Join(words, " or ")
}

func (c *compiled) enum() []string {
	values := make([]string, len(c.rules.Enum))
	for i, value := range c.rules.Enum {
		values[i] = fmt.Sprint(value)
	}
	return values
}

func alternatives(words []string) string {
	words = slices.Clone(words)
	if i := slices.Index(words, ""); i >= 0 {
		words[i] = `""`
	}
	if len(words) == 1 {
		return words[0]
	}
	return "one of " + strings.Join(words, ", ")
}
