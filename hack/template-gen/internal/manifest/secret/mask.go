package secret

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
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
	manifest.StripComments(masked)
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
	for _, document := range documents {
		outside.visit(document, func(node *yaml.Node, whole bool) {
			if whole {
				values = append(values, textsIn(node)...)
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

// textsIn lists the forms in which a message may quote the parts of a secret value.
func textsIn(value *yaml.Node) (texts []string) {
	for node := range manifest.Nodes(value) {
		_, assigned, _ := strings.Cut(node.Value, "=") // a generator's literal
		texts = append(texts, node.Value, assigned, node.Anchor)
		texts = append(texts, strings.Split(node.Value, "\n")...)
		if node.Style&yaml.TaggedStyle != 0 {
			texts = append(texts, strings.TrimLeft(node.Tag, "!"))
		}
	}
	return texts
}

// MaskAll hides each line of a text, such as a file that a secretGenerator reads.
func MaskAll(text string) string { return anyLine().ReplaceAllLiteralString(text, Hidden) }

var anyLine = memo.Regexp(`\S[^\r\n]*`)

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
