package gotemplate

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// unquoted is a value that was written without quotes and is no string to YAML, such
// as 3 or true. It prints as typed, and toYaml and toJson leave it unquoted.
type unquoted string

func leaf(node *yaml.Node) any {
	switch tag := node.ShortTag(); {
	case node.Tag == "!!null":
		return unquoted("")
	case tag == "!!int" || tag == "!!float" || tag == "!!bool":
		return unquoted(node.Value)
	}
	return node.Value
}

func (b unquoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: cmp.Or(string(b), "null")}, nil
}

func (b unquoted) MarshalJSON() ([]byte, error) {
	if encoded := []byte(cmp.Or(b, "null")); json.Valid(encoded) {
		return encoded, nil
	}
	return json.Marshal(string(b))
}

func text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	return fmt.Sprint(value)
}

func texts(values []any) []string { return slice.Map(values, text) }

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return text(value) == ""
}

// functions have the names and the order of arguments that Helm's have. Each takes
// any value, so that no message of text/template's about a wrong type shows one.
func functions() template.FuncMap {
	unary := func(f func(string) string) any { return func(s any) string { return f(text(s)) } }
	ordered := func(accept ...int) any { return func(a, b any) bool { return slices.Contains(accept, compare(a, b)) } }
	return template.FuncMap{
		"default": func(fallback, value any) any { return choose(fallback, value, isEmpty(value)) },
		"ternary": func(yes, no, test any) any {
			holds, _ := template.IsTrue(truth(test))
			return choose(yes, no, holds)
		},
		"required": required,
		"empty":    isEmpty,

		"eq": func(a any, others ...any) bool { return slices.Contains(texts(others), text(a)) },
		"ne": func(a, b any) bool { return text(a) != text(b) },
		"lt": ordered(-1), "le": ordered(-1, 0), "gt": ordered(1), "ge": ordered(0, 1),

		"quote":  unary(strconv.Quote),
		"squote": unary(func(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }),
		"upper":  unary(strings.ToUpper), "lower": unary(strings.ToLower), "trim": unary(strings.TrimSpace),
		"trimPrefix": affix(strings.TrimPrefix), "trimSuffix": affix(strings.TrimSuffix),
		"hasPrefix": affix(strings.HasPrefix), "hasSuffix": affix(strings.HasSuffix),
		"contains": affix(strings.Contains),
		"replace":  func(old, with, s any) (string, error) { return replace(text(s), text(old), text(with)) },
		"indent":   func(width, s any) (string, error) { return indent("", width, s) },
		"nindent":  func(width, s any) (string, error) { return indent("\n", width, s) },
		"printf":   printf,

		"b64enc":    unary(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }),
		"b64dec":    b64dec,
		"sha256sum": unary(func(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }),
		"toYaml":    toYaml,
		"toJson":    toJSON,

		"list":      list,
		"splitList": splitList,
		"join":      join,
		"print":     joined(strings.Clone),
		"println":   joined(func(s string) string { return s + "\n" }),
		"html":      joined(template.HTMLEscapeString),
		"js":        joined(template.JSEscapeString),
		"urlquery":  joined(url.QueryEscape),
	}
}

// functionNames are those that make a mark an action: the above, and some of text/template's own.
func functionNames() []string {
	return append(slices.Sorted(maps.Keys(functions())), "and", "or", "not", "len", "index", "slice")
}

func affix[Result any](f func(s, part string) Result) any {
	return func(part, s any) Result { return f(text(s), text(part)) }
}

// joined stands in for a function of text/template's own, which has no limit.
func joined(finish func(string) string) any {
	return func(values ...any) (string, error) {
		s, err := join("", values)
		return finish(s), err
	}
}

func choose(yes, no any, holds bool) any {
	if holds {
		return yes
	}
	return no
}

func required(message, value any) (any, error) {
	if isEmpty(value) {
		return nil, errors.New(text(message))
	}
	return value, nil
}

func compare(a, b any) int {
	x, errX := strconv.ParseFloat(text(a), 64)
	y, errY := strconv.ParseFloat(text(b), 64)
	if errX == nil && errY == nil {
		return cmp.Compare(x, y)
	}
	return cmp.Compare(text(a), text(b))
}

// checkSize refuses a result of count times each bytes before it is made.
func checkSize(count, each int) error {
	if float64(count)*float64(each) > tree.MaxFileSize {
		return errTooLarge
	}
	return nil
}

func replace(s, old, with string) (string, error) {
	if err := checkSize(strings.Count(s, old), len(with)); err != nil {
		return "", err
	}
	return strings.ReplaceAll(s, old, with), nil
}

func indent(before string, width, s any) (string, error) {
	spaces, err := strconv.Atoi(text(width))
	if err != nil || spaces < 0 || spaces > 2*manifest.MaxDepth {
		return "", fmt.Errorf("the width must be a number from 0 to %d", 2*manifest.MaxDepth)
	}
	margin := strings.Repeat(" ", spaces)
	indented, err := replace(text(s), "\n", "\n"+margin)
	return before + margin + indented, err
}

// number prints as a number under a verb for numbers, and otherwise as it was typed.
type number string

func (n number) Format(state fmt.State, verb rune) {
	var value any = string(n)
	if whole, err := strconv.ParseInt(string(n), 10, 64); err == nil && strings.ContainsRune("bdoxX", verb) {
		value = whole
	} else if fraction, err := strconv.ParseFloat(string(n), 64); err == nil && strings.ContainsRune("efg", verb) {
		value = fraction
	}
	_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), value) // into fmt's own buffer
}

func printf(format any, args ...any) (string, error) {
	if err := checkTotalSize(args); err != nil {
		return "", err
	}
	if err := checkSize(strings.Count(text(format), "%"), widestIn(text(format))+size(args)); err != nil {
		return "", err
	}
	for i, arg := range args {
		if typed, isUnquoted := arg.(unquoted); isUnquoted {
			args[i] = number(typed)
		}
	}
	return fmt.Sprintf(text(format), args...), nil
}

// widestIn is the largest width or precision that a format may ask for.
func widestIn(format string) (widest int) {
	for _, directive := range strings.Split(format, "%")[1:] {
		flags := directive[:len(directive)-len(strings.TrimLeft(directive, "+-# 0123456789.[]*"))]
		for digits := range strings.FieldsFuncSeq(flags, func(r rune) bool { return !unicode.IsDigit(r) }) {
			width, _ := strconv.Atoi(digits) // the largest int if it overflows
			widest = max(widest, min(width, tree.MaxFileSize))
		}
		if strings.Contains(flags, "*") {
			widest = max(widest, 1_000_000) // the most that fmt takes
		}
	}
	return widest
}

func b64dec(s any) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(text(s))
	return string(decoded), err
}

func toYaml(value any) (string, error) {
	out := &buffer{}
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(value), encoder.Close())
	return strings.TrimSuffix(string(out.data), "\n"), err
}

func toJSON(value any) (string, error) {
	encoded, err := json.Marshal(value)
	return string(encoded), err
}

// checkTotalSize stops as soon as the values are too large together, since one may be given many times.
func checkTotalSize(values []any) error {
	total := 0
	for _, value := range values {
		total += size(value)
		if total > tree.MaxFileSize {
			return errTooLarge
		}
	}
	return nil
}

func list(items ...any) ([]any, error) { return items, checkTotalSize(items) }

func splitList(separator, s any) ([]any, error) {
	items := []any{}
	if text(s) == "" {
		return items, nil
	}
	for item := range strings.SplitSeq(text(s), text(separator)) {
		items = append(items, item)
		if len(items) > maxSteps {
			return nil, errTooLong
		}
	}
	return items, nil
}

func join(separator, value any) (string, error) {
	items, isList := value.([]any)
	if !isList {
		return text(value), nil
	}
	if err := cmp.Or(checkTotalSize(items), checkSize(len(items), len(text(separator)))); err != nil {
		return "", err
	}
	return strings.Join(texts(items), text(separator)), nil
}
