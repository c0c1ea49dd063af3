package secret

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Hidden is what a report shows in place of a secret.
const Hidden = "(hidden)"

var placeholderWithDefault = regexp.MustCompile(`^(\$\{\w+:?[=-])[^}]*\}$`)

// Mask returns a copy of a value in this scope, without its secrets, aliases and comments.
func (s Scope) Mask(node *yaml.Node) *yaml.Node {
	if node == nil {
		return nil
	}
	masked := manifest.Expand(node)
	manifest.Walk(masked, func(_ manifest.Path, value *yaml.Node) {
		for _, part := range append(slices.Clip(value.Content), value) {
			part.HeadComment, part.LineComment, part.FootComment = "", "", ""
		}
	})
	s.visit(masked, func(value *yaml.Node, whole bool) {
		if !whole {
			value.Value = MaskText(value.Value)
		} else if match := placeholderWithDefault.FindStringSubmatch(value.Value); match != nil {
			*value = *manifest.String(match[1] + Hidden + "}")
		} else {
			*value = *manifest.String(Hidden)
		}
	})
	return masked
}

// Values lists the secrets in documents, for Scrub.
func Values(documents ...*yaml.Node) (values []string) {
	var collect func(node *yaml.Node)
	collect = func(node *yaml.Node) {
		_, assigned, _ := strings.Cut(node.Value, "=") // a generator's literal
		values = append(append(values, node.Value, assigned, node.Anchor), strings.Split(node.Value, "\n")...)
		if node.Style&yaml.TaggedStyle != 0 {
			values = append(values, strings.TrimLeft(node.Tag, "!"))
		}
		for _, child := range node.Content {
			collect(child)
		}
	}
	for _, document := range documents {
		outside.visit(document, func(node *yaml.Node, whole bool) {
			if whole {
				collect(node)
				return
			}
			lines := strings.Split(node.Value, "\n")
			for line, column := range Lines(node.Value) {
				values = append(values, strings.Trim(lines[line-1][column:], `"' `))
			}
		})
	}
	return values
}

// Scrub hides values in a message from another program. It leaves alone those that are so short that any text has them.
func Scrub(message string, values []string) string {
	const shortest = 6
	for _, value := range slices.SortedFunc(slices.Values(values), func(a, b string) int { return len(b) - len(a) }) {
		if value = strings.TrimSpace(value); len(value) >= shortest {
			message = strings.ReplaceAll(message, value, Hidden)
		}
	}
	return message
}
