package secret

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Hidden is what a report shows in place of a secret.
const Hidden = "(hidden)"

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
		if whole {
			*value = *manifest.String(hide(value.Value))
		} else {
			value.Value = MaskText(value.Value)
		}
	})
	return masked
}

// hide keeps the name of a variable that is all of a value, and hides only its default.
func hide(value string) string {
	uses := placeholder.Uses(value)
	if len(uses) == 1 && uses[0].GivesDefault() && uses[0].End-uses[0].Offset == len(value) {
		return uses[0].Start() + Hidden + "}"
	}
	return Hidden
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

// MaskAll hides each line of a text, such as a file that a secretGenerator reads.
func MaskAll(text string) string { return anyLine.ReplaceAllLiteralString(text, Hidden) }

var anyLine = regexp.MustCompile(`\S[^\r\n]*`)

// Scrub hides values in a message from another program. It leaves alone those that are so short that any text has them.
func Scrub(message string, values []string) string {
	const shortest = 6
	for _, value := range slices.SortedFunc(slices.Values(values), func(a, b string) int { return len(b) - len(a) }) {
		value = strings.TrimSpace(value)
		if len(value) >= shortest {
			message = strings.ReplaceAll(message, value, Hidden)
		}
	}
	return message
}
