package edit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// This file lays out a text that is YAML only once its placeholders are filled in, so that it parses.

// Gap is a line that holds only placeholders, which stand for whole lines of YAML.
type Gap struct {
	Line    int
	IsLogic bool // such as a template's if or end

	word string // that masks it
}

// These go with a mask, where the text around it had to change too.
const (
	gapMark     = "#" + placeholder.MaskMark + "gap"   // makes a comment of a gap; its line's number follows
	indentMark  = placeholder.MaskMark + "indent"      // how many spaces were added before it follows
	lineEndMark = placeholder.MaskMark + "end-of-line" // the mask before it holds its own line break
)

var (
	marks   = memo.Regexp(gapMark + `\d+_|( *)` + indentMark + `(\d+)_|` + lineEndMark + `[\n ]?`)
	openKey = memo.Regexp(`^([\s-]*)[^\s#].*:\s*(#.*\s*)?$`) // a key without a value on its line
)

// asYAML masks each placeholder. A line of nothing but placeholders is the value of an
// empty key above it, or else a gap, which becomes a comment.
func asYAML(text string) (masked string, gaps []Gap) {
	original := strings.SplitAfter(text, "\n")
	lines := slices.Clone(original)
	var alone []Gap
	for n, line := range original {
		if !placeholder.Any.IsAll(line) {
			lines[n] = placeholder.Any.MaskAll(line)
			continue
		}
		content := strings.TrimSpace(line)
		gap := Gap{Line: n + 1, IsLogic: placeholder.IsLogic(content)}
		gap.word = fmt.Sprintf("%s%d_%s", gapMark, n, placeholder.Mask(content))
		lines[n] = strings.Replace(line, content, gap.word, 1)
		alone = append(alone, gap)
	}
	for _, gap := range alone {
		n := gap.Line - 1
		column, isValue := emptyKeyAbove(lines, n)
		if !isValue || gap.IsLogic {
			gaps = append(gaps, gap)
			continue
		}
		// A variable at the left edge brings its own indentation, which its mask needs too.
		spaces := max(0, column+1-strings.Index(lines[n], gap.word))
		mask := placeholder.Mask(strings.TrimSpace(original[n]))
		value := fmt.Sprintf("%*s%s%d_%s", spaces, "", indentMark, spaces, mask)
		lines[n] = strings.Replace(lines[n], gap.word, value, 1)
	}
	maskOtherText(lines, original)
	return strings.Join(lines, ""), gaps
}

// maskOtherText turns each document that is still not YAML into a string, with one mask for each line.
func maskOtherText(lines, original []string) {
	for above, document := range manifest.SplitDocuments(lines) {
		if _, err := decodePlain("", strings.Join(document, "")); err == nil {
			continue
		}
		for n := above; n < above+len(document) && original[n] != ""; n++ {
			if manifest.StartsDocument(manifest.Clean(original[n])) {
				continue
			}
			lines[n] = placeholder.Mask(original[n]) + lineEndMark
			if strings.HasSuffix(original[n], "\n") {
				lines[n] += "\n"
			}
		}
	}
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
	key := openKey().FindStringSubmatch(lines[n])
	if key == nil {
		return 0, false
	}
	column = len(key[1])
	for _, line := range lines[n+1:] {
		if isContent(line) {
			indent := indentOf(line)
			return column, indent < column || indent == column && !strings.HasPrefix(line[indent:], "- ")
		}
	}
	return column, true
}

// isInText reports whether a gap is only a line of a longer string, such as a script.
func (g Gap) isInText(node *yaml.Node) bool {
	return strings.Contains(node.Value, g.word) || slices.ContainsFunc(node.Content, g.isInText)
}

// restore undoes asYAML, in a whole text or in one value.
func restore(text string) string {
	if !placeholder.IsMasked(text) {
		return text
	}
	return placeholder.Restore(marks().ReplaceAllStringFunc(text, func(mark string) string {
		parts := marks().FindStringSubmatch(mark)
		added, _ := strconv.Atoi(parts[2]) // only indentMark has a number here
		return parts[1][min(added, len(parts[1])):]
	}))
}

// restored returns an expanded copy of a node, with its placeholders.
func restored(node *yaml.Node) *yaml.Node {
	node = Copy(node)
	for each := range manifest.Nodes(node) {
		each.Value = restore(each.Value)
	}
	return node
}
