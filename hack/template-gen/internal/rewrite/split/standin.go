package split

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// withStandIns returns a text in which a stand-in takes the place of each value that is not YAML
// until it is filled in, and of each variable that stands for a block. The lines keep their numbers.
// A stand-in looks like a variable, so that clusterctl refuses a template in which one is left.
func (t *Template) withStandIns(text string) string {
	_, notYAML := manifest.Decode("", []byte(text))
	lines := outline(text)
	written := make([]string, len(lines))
	for i, line := range lines {
		written[i] = line.text
		switch {
		case !line.isStructure || !placeholder.Variable.In(line.text):
		case isOneVariable(strings.TrimSpace(line.text)):
			written[i] = t.standInForBlock(lines, i)
		case notYAML != nil:
			written[i] = t.standInForValue(line.text)
		}
	}
	return strings.Join(written, "\n")
}

func isOneVariable(text string) bool {
	spans := placeholder.Variable.Find(text)
	return len(spans) == 1 && spans[0] == placeholder.Span{End: len(text)}
}

// standInForValue changes a line whose value is YAML only without its variables, such as a list of one in brackets.
func (t *Template) standInForValue(line string) string {
	masked := placeholder.Variable.MaskAll(line)
	value := lastValue(masked)
	if value == nil || lastValue(line) != nil {
		return line
	}
	start := manifest.Offset(masked, value)
	piece := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(masked[start:]), value.LineComment))
	prefix := map[yaml.Kind]string{yaml.SequenceNode: "LIST_OF_", yaml.MappingNode: "MAP_OF_", yaml.ScalarNode: "TEXT_OF_"}[value.Kind]
	text := placeholder.Restore(piece)
	if len(placeholder.Uses(text)) == 0 {
		return line
	}
	standIn := placeholder.For(prefix + standInName(text))
	t.Replace[standIn] = text
	return placeholder.Restore(masked[:start] + standIn + masked[start+len(piece):])
}

// lastValue parses one line, and returns the value after its dashes and its key. It is nil if the line is not YAML.
func lastValue(line string) *yaml.Node {
	var document yaml.Node
	if yaml.Unmarshal([]byte(line), &document) != nil || len(document.Content) == 0 {
		return nil
	}
	node := document.Content[0]
	for node.Style&yaml.FlowStyle == 0 && len(node.Content) > 0 {
		node = node.Content[len(node.Content)-1]
	}
	return node
}

// standInName names a text for its first variable. Any but the plainest text gets a checksum too.
func standInName(text string) string {
	name := placeholder.Uses(text)[0].Name
	if plain := placeholder.For(name); text == plain || text == "["+plain+"]" || text == "{"+plain+"}" {
		return name
	}
	checksum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s_%X", name, checksum[:2])
}

// line is one line of a YAML text.
type line struct {
	text        string
	indent      int  // the spaces before it
	inner       int  // where it starts after any dashes
	isStructure bool // it is not blank, a comment or part of a block of text
}

var startsText = regexp.MustCompile(`(^|[:-] +)[|>][-+0-9]*\s*(#.*)?$`)

// outline cuts a text into lines, without parsing it.
func outline(text string) []line {
	var lines []line
	textBeyond := -1 // lines that are indented further than this are text
	for text := range strings.SplitSeq(text, "\n") {
		content := strings.TrimLeft(text, " ")
		l := line{text: text, indent: len(text) - len(content)}
		for strings.HasPrefix(content, "- ") {
			content = strings.TrimLeft(content[1:], " ")
		}
		l.inner = len(text) - len(content)
		isText := textBeyond >= 0 && l.indent > textBeyond
		l.isStructure = !isText && strings.TrimSpace(text) != "" && text[l.indent] != '#'
		if l.isStructure {
			textBeyond = -1
			if strings.ContainsAny(content, "|>") && startsText.MatchString(content) {
				textBeyond = l.inner
				if content[0] == '|' || content[0] == '>' {
					textBeyond = l.indent
				}
			}
		}
		lines = append(lines, l)
	}
	return lines
}

func (l line) isItem() bool { return l.inner > l.indent }

func (l line) isSeparator() bool { return strings.HasPrefix(l.text, "---") }

// opens reports whether the line is a key whose value follows on later lines.
func (l line) opens() bool {
	text, _, _ := strings.Cut(l.text, " #")
	return strings.HasSuffix(strings.TrimSpace(text), ":")
}
