package edit

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// masks turn the plain words that stand in for placeholders back into the placeholders.
type masks struct{ *strings.Replacer }

// mask replaces each ${…} and {{…}} by a word that is valid anywhere in YAML. A line
// of nothing but placeholders becomes a comment, and is returned as a gap.
func mask(text string) (masked string, m masks, gaps []int) {
	var pairs []string
	standIn := func(prefix, placeholder string) string {
		word := fmt.Sprintf("%s__placeholder%d__", prefix, len(pairs))
		pairs = append(pairs, word, placeholder)
		return word
	}
	lines := strings.SplitAfter(text, "\n")
	for n, line := range lines {
		var words, rest strings.Builder
		for i := 0; i < len(line); i++ {
			if size := placeholderSize(line[i:]); size > 0 {
				words.WriteString(standIn("", line[i:i+size]))
				i += size - 1
			} else {
				words.WriteByte(line[i])
				rest.WriteByte(line[i])
			}
		}
		lines[n] = words.String()
		if content := strings.TrimSpace(line); content != "" && strings.TrimSpace(rest.String()) == "" {
			lines[n], gaps = strings.Replace(line, content, standIn("#", content), 1), append(gaps, n+1)
		}
	}
	return strings.Join(lines, ""), masks{strings.NewReplacer(pairs...)}, gaps
}

// placeholderSize is the length of the placeholder that a text starts with, or 0.
func placeholderSize(text string) int {
	if !strings.HasPrefix(text, "${") && !strings.HasPrefix(text, "{{") {
		return 0
	}
	depth := 0
	for i, r := range text {
		if r == '{' {
			depth++
		} else if r == '}' {
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

func (m masks) restore(text string) string {
	if m.Replacer == nil {
		return text
	}
	return m.Replace(text)
}

// restored returns an expanded copy of a node, with its placeholders.
func (m masks) restored(node *yaml.Node) *yaml.Node {
	node = Copy(node)
	m.restoreIn(node)
	return node
}

func (m masks) restoreIn(node *yaml.Node) {
	node.Value = m.restore(node.Value)
	for _, child := range node.Content {
		m.restoreIn(child)
	}
}
