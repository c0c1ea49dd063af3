package printer

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// A node is plain if its value is sure to survive kustomize's trip through YAML, JSON and YAML.

const longestKey = 128 // the library writes a longer one after a question mark

// IsPlain checks a node itself, but not the nodes within it. inFlow is set within brackets.
func IsPlain(node *yaml.Node, inFlow bool) bool {
	if node.Style&yaml.TaggedStyle != 0 || node.Anchor != "" {
		return false
	}
	// The library misplaces comments within brackets, and may then misread the rest.
	if (inFlow || node.Style&yaml.FlowStyle != 0) && manifest.HasComment(node) {
		return false
	}
	// It also misplaces a comment beside a map or a list, which a merge can carry over from brackets.
	if node.Kind != yaml.ScalarNode && node.LineComment != "" {
		return false
	}
	// kustomize puts a label into a selector that is null, and then prints the null.
	if node.Kind == yaml.ScalarNode && len(node.Content) > 0 {
		return false
	}
	switch tag := tagOf(node); node.Kind {
	case yaml.SequenceNode:
		return tag == "!!seq"
	case yaml.MappingNode:
		return tag == "!!map"
	case yaml.ScalarNode:
		return tag == "!!str" && isPlainString(node) || node.Style == 0 && isPlainWord(tag, node.Value, inFlow)
	}
	return false
}

func tagOf(node *yaml.Node) string {
	if strings.HasPrefix(node.Tag, "!!") {
		return node.Tag
	}
	return node.ShortTag()
}

// IsPlainField checks a key, and its place beside its value.
func IsPlainField(key, value *yaml.Node, inFlow bool) bool {
	// A comment beside a key ends up before an empty value that follows it.
	if key.LineComment != "" && len(value.Content) == 0 {
		return false
	}
	return key.Kind == yaml.ScalarNode && tagOf(key) == "!!str" && IsPlain(key, inFlow) &&
		key.Value != "<<" && len(key.Value) <= longestKey && !strings.Contains(key.Value, "\n")
}

func isPlainWord(tag, text string, inFlow bool) bool {
	switch tag {
	case "!!int", "!!float":
		_, err := strconv.ParseFloat(text, 64)
		return err == nil && strings.Trim(text, "0123456789.e+-") == ""
	case "!!bool":
		return text == "true" || text == "false"
	case "!!null":
		return text == "null" || text == "~" || text == "" && !inFlow
	}
	return false
}

func isPlainString(node *yaml.Node) bool {
	if mayChangeAsBlock(node) {
		return false
	}
	for _, r := range node.Value {
		switch {
		case r >= ' ' && r < 0x7f, r == '\n', r == '\t':
		case r <= 0xa0, r == 0x2028, r == 0x2029, r == 0xfeff, r >= utf8.RuneError && r <= 0xffff:
			return false // each parser on the way treats these in its own way
		}
	}
	return true
}

// mayChangeAsBlock knows that the library's block scalars change where blank space leads or trails, or is folded.
func mayChangeAsBlock(node *yaml.Node) bool {
	text, isFolded := node.Value, node.Style&yaml.FoldedStyle != 0
	startsBlank := text == "" || text[0] == ' ' || text[0] == '\t' || text[0] == '\n'
	if strings.Contains(text, "\n") {
		return isFolded || startsBlank || strings.HasSuffix(text, "\n\n")
	}
	return (isFolded || node.Style&yaml.LiteralStyle != 0) && startsBlank
}

// IsWord is a quick test for most texts that every version of YAML reads as a string without quotes.
func IsWord(text string) bool {
	startsWell := text != "" && (isLetter(text[0]) || text[0] == '$' || text[0] == '/')
	return startsWell && isPrintable(text) && !isKeyword(text) && !needsQuotes(text)
}

// IsBlock is a quick test for most texts of several lines that are printed as a block, such as a CRD's descriptions.
func IsBlock(text string) bool {
	for line := range strings.SplitSeq(text, "\n") {
		if !isPrintable(line) || strings.HasSuffix(line, " ") {
			return false
		}
	}
	return strings.Contains(text, "\n")
}

func isPrintable(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}
