package edit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Gap is a line that holds only placeholders, which stand for whole lines of YAML.
type Gap struct {
	Line    int
	IsLogic bool // such as a template's if or end

	word string // that masks it
}

// masks turn the plain words that stand in for placeholders back into the placeholders.
type masks struct{ *strings.Replacer }

const gapMark = "#__gap"

var (
	otherAction = regexp.MustCompile(`^(\{%.*?%\}|<<-? .*? -?>>)`) // of Jinja, and of the gotemplate processor
	logic       = regexp.MustCompile(`^((\{\{|<<)-?\s*(if|else|end|range|with)\b|\{%)`)
	separator   = regexp.MustCompile(`^\x{FEFF}?---\s*(#.*\s*)?$`)
	openKey     = regexp.MustCompile(`^([\s-]*)[^\s#].*:\s*(#.*\s*)?$`) // a key without a value on its line
)

// mask replaces each placeholder by a word that is valid anywhere in YAML. A line of
// nothing but placeholders is the value of an empty key above it, or else a gap, which
// becomes a comment.
func mask(text string) (masked string, m masks, gaps []Gap) {
	var pairs []string
	var alone []Gap
	original := strings.SplitAfter(text, "\n")
	lines := slices.Clone(original)
	for n, line := range original {
		var words, rest strings.Builder
		for i := 0; i < len(line); i++ {
			if size := placeholderSize(line[i:]); size > 0 {
				word := fmt.Sprintf("__placeholder%d__", len(pairs))
				pairs, i = append(pairs, word, line[i:i+size]), i+size-1
				words.WriteString(word)
			} else {
				words.WriteByte(line[i])
				rest.WriteByte(line[i])
			}
		}
		lines[n] = words.String()
		if content := strings.TrimSpace(line); content != "" && strings.TrimSpace(rest.String()) == "" {
			gap := Gap{Line: n + 1, IsLogic: logic.MatchString(content), word: fmt.Sprintf("%s%d__", gapMark, n)}
			lines[n], alone = strings.Replace(line, content, gap.word, 1), append(alone, gap)
		}
	}
	for _, gap := range alone {
		n := gap.Line - 1
		content := strings.TrimSpace(original[n])
		column, isValue := emptyKeyAbove(lines, n)
		if !isValue || gap.IsLogic {
			pairs, gaps = append(pairs, gap.word, content), append(gaps, gap)
			continue
		}
		// A variable at the left edge brings its own indentation, which the word needs too.
		word := strings.TrimPrefix(gap.word, "#")
		indented := strings.Repeat(" ", max(0, column+1-strings.Index(lines[n], gap.word))) + word
		lines[n], pairs = strings.Replace(lines[n], gap.word, indented, 1), append(pairs, indented, content, word, content)
	}
	pairs = append(maskOtherText(lines, original), pairs...)
	return strings.Join(lines, ""), masks{strings.NewReplacer(pairs...)}, gaps
}

// maskOtherText turns each document that is still not YAML into a string, with one word for each line.
func maskOtherText(lines, original []string) (pairs []string) {
	for start, end := 0, 0; start < len(lines); start = end + 1 {
		for end = start; end < len(lines) && !separator.MatchString(lines[end]); {
			end++
		}
		if _, err := decodePlain("", strings.Join(lines[start:end], "")); err == nil {
			continue
		}
		for n := start; n < end && original[n] != ""; n++ {
			word := fmt.Sprintf("__text%d__", n)
			if lines[n] = word; strings.HasSuffix(original[n], "\n") {
				lines[n] += "\n"
			}
			pairs = append(pairs, word+"\n", original[n], word+" ", original[n], word, original[n]) // the parser joins the lines with spaces
		}
	}
	return pairs
}

// emptyKeyAbove returns the column of the key above a line, if only comments are below that key.
func emptyKeyAbove(lines []string, n int) (column int, found bool) {
	isContent := func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && line[0] != '#'
	}
	for n > 0 && !isContent(lines[n]) {
		n--
	}
	key := openKey.FindStringSubmatch(lines[n])
	if key == nil {
		return 0, false
	}
	column = len(key[1])
	for _, line := range lines[n+1:] {
		if content := strings.TrimLeft(line, " "); isContent(line) {
			indent := len(line) - len(content)
			return column, indent < column || indent == column && !strings.HasPrefix(content, "- ")
		}
	}
	return column, true
}

// placeholderSize is the length of the placeholder that a text starts with, or 0.
func placeholderSize(text string) int {
	if !strings.HasPrefix(text, "${") && !strings.HasPrefix(text, "{{") {
		return len(otherAction.FindString(text))
	}
	depth := 0
	for i, r := range text {
		switch r {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// isInText reports whether a gap is only a line of a longer string, such as a script.
func (g Gap) isInText(node *yaml.Node) bool {
	return strings.Contains(node.Value, g.word) || slices.ContainsFunc(node.Content, g.isInText)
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
