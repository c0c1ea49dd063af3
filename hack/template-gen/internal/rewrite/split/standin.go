package split

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// standInKinds says what gets a stand-in. Values get one only in a text that cannot be read otherwise.
type standInKinds int

const (
	forBlocks standInKinds = iota
	forBlocksAndValues
)

// withStandIns returns a text in which a stand-in takes the place of each value that is not YAML
// until it is filled in, and of each variable that stands for a block. The lines keep their numbers.
// A stand-in looks like a variable, so that clusterctl refuses a template in which one is left.
func (t *Template) withStandIns(text string, kinds standInKinds) string {
	lines := outline(text)
	written := make([]string, len(lines))
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		written[i] = line.text
		switch {
		case !line.isStructure:
		case line.isVariable():
			written[i] = t.standInForBlock(lines, i) + strings.Repeat("\n", strings.Count(line.text, "\n"))
		case kinds == forBlocksAndValues, seemsToHoldComment(line.text):
			value := valueFrom(lines[i:])
			if changed := t.standInForValue(value); changed != value {
				written[i] = changed
				i += strings.Count(value, "\n")
			}
		}
	}
	return strings.Join(written, "\n")
}

var startsBrackets = memo.Regexp(`[:-] +[\[{]`)

// valueFrom returns the first line, and if that opens brackets, the others up to the one that closes them.
func valueFrom(lines []line) string {
	text := lines[0].text
	for _, next := range lines[1:min(len(lines), mostLines)] {
		if !startsBrackets().MatchString(lines[0].text) || lastValue(placeholder.Variable.MaskAll(text)) != nil {
			return text
		}
		text += "\n" + next.text
	}
	return lines[0].text
}

func isOneVariable(text string) bool {
	spans := placeholder.Variable.Find(text)
	return len(spans) == 1 && spans[0] == placeholder.Span{End: len(text)}
}

// seemsToHoldComment reports whether YAML would take the end of a variable for a comment, as in ${A:=x #y}.
func seemsToHoldComment(line string) bool {
	if !strings.Contains(line, " #") || !placeholder.Variable.In(line) {
		return false
	}
	written, masked := lastValue(line), lastValue(placeholder.Variable.MaskAll(line))
	return written != nil && masked != nil && written.LineComment != placeholder.Restore(masked.LineComment)
}

var kindNames = map[yaml.Kind]string{yaml.SequenceNode: "LIST", yaml.MappingNode: "MAP", yaml.ScalarNode: "TEXT"}

// standInForValue changes a line whose value is YAML only without its variables, such as a list of one in brackets.
func (t *Template) standInForValue(line string) string {
	if !placeholder.Variable.In(line) {
		return line
	}
	masked := placeholder.Variable.MaskAll(line)
	value := lastValue(masked)
	if value == nil || lastValue(line) != nil && !seemsToHoldComment(line) {
		return line
	}
	start := manifest.Offset(masked, value)
	piece := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(masked[start:]), value.LineComment))
	text := placeholder.Restore(piece)
	if len(placeholder.Uses(text)) == 0 {
		return line
	}
	standIn := placeholder.For(kindNames[value.Kind] + "_OF_" + standInName(text))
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
