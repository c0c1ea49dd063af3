package secret

import (
	"encoding/base64"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// MaskText hides the secrets in a text, such as a file of YAML or a script that has a
// manifest in it. Every line stays in its place, and one without a secret keeps its bytes.
func MaskText(text string) string {
	lines := strings.Split(text, "\n")
	for line, column := range Lines(text) {
		ending := lines[line-1][len(strings.TrimSuffix(lines[line-1], "\r")):]
		lines[line-1] = lines[line-1][:column] + Hidden + ending
	}
	return strings.Join(lines, "\n")
}

// Lines finds the lines of a text that hold a secret. For each line, counted from 1,
// it gives the number of bytes at its start that may be shown.
func Lines(text string) map[int]int {
	if !mayHoldSecret(text) {
		return nil
	}
	found := map[int]int{}
	// Each document is read on its own, so that a broken one does not hide the others.
	for above, lines := range manifest.SplitDocuments(strings.Split(text, "\n")) {
		document{lines, above, found}.search()
	}
	return found
}

// mayHoldSecret is a quick test that spares most texts the parsing.
func mayHoldSecret(text string) bool {
	has := func(word string) bool { return strings.Contains(text, word) }
	words := []string{ // some are cut short, to match either case or a typo
		"Secr", ": secret\n", "ecretGen", "Generator", "stringData", "/data", "ourceVal", "fieldPaths", "target:",
	}
	return slices.ContainsFunc(words, has) ||
		has("apiVersion") && has("data") && !has("\nkind: ")
}

// These find a secret in a text that is not YAML. Quotes may be escaped, as in JSON within a command.
var (
	secretKind = memo.Regexp(`\bkind[\\"']*\s*:?[\s\\"']*[Ss]ecret\b|(?m)^\s*\w*: Secret\s*$`)
	secretKey  = memo.Regexp(`\b(stringData|[sS]ecretGen\w*|sourceVal\w*)\b|` +
		`\bpath[\\"']*\s*:[\s\\"']*/data\b[^$]*\bvalue\b`)
	dataKey   = memo.Regexp(`\b(data|patch|value)[\\"']*\s*:|(?m)^\s*data\s*$`)
	coreGroup = memo.Regexp(`\bapiVersion\W+v1\b`)
	headOnly  = memo.Regexp(`(?m)^apiVersion: v1\s+^data:`) // as kustomize prints a Secret, up to its kind
)

func looksSecret(text string) bool {
	return secretKey().MatchString(text) && strings.Contains(text, ":") ||
		secretKind().MatchString(text) && (dataKey().MatchString(text) || coreGroup().MatchString(text)) ||
		headOnly().MatchString(text) && !strings.Contains(text, "\nkind: ")
}

func isEncodedSecret(text string) bool {
	decoded, err := base64.StdEncoding.DecodeString(text)
	return err == nil && mayHoldSecret(string(decoded)) && looksSecret(string(decoded))
}

// document is one document of a text.
type document struct {
	lines []string
	above int // the number of lines before it
	found map[int]int
}

func (d document) search() {
	text := strings.Join(d.lines, "\n") + "\n"
	if !mayHoldSecret(text) {
		return
	}
	roots, err := manifest.Decode("", []byte(text))
	// YAML also breaks lines at these, and then counts them otherwise.
	oddBreaks := strings.ContainsAny(strings.ReplaceAll(text, "\r\n", ""), "\r\u0085\u2028\u2029")
	isOneCollection := err == nil && len(roots) == 1 && roots[0].Kind != yaml.ScalarNode
	if oddBreaks || !isOneCollection || len(manifest.DuplicateKeys("", roots[0])) > 0 {
		if looksSecret(text) {
			d.hide(1, len(d.lines))
		}
		return
	}
	starts := startLines(roots[0])
	outside.visit(roots[0], func(node *yaml.Node, whole bool) {
		last := len(d.lines)
		if next, _ := slices.BinarySearch(starts, slices.Max(startLines(node))+1); next < len(starts) {
			last = starts[next] - 1
		}
		switch {
		case node.Style&yaml.LiteralStyle != 0 && !whole:
			for line, shown := range Lines(node.Value) {
				line += node.Line
				if line <= len(d.lines) {
					d.hideFrom(line, shown+d.blockIndent(node))
				}
			}
		case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
			d.hide(node.Line+1, last)
		default:
			d.hideFrom(node.Line, d.offset(node))
			d.hide(node.Line+1, last)
		}
	})
}

// startLines are the lines on which a node and all within it start, in order.
func startLines(root *yaml.Node) (lines []int) {
	for node := range manifest.Nodes(root) {
		lines = append(lines, node.Line)
	}
	return lines
}

// offset is where a node starts within its line, in bytes.
func (d document) offset(node *yaml.Node) int {
	return manifest.Offset(d.lines[node.Line-1], &yaml.Node{Line: 1, Column: node.Column})
}

// blockIndent is how far the lines of a literal block are indented in the document.
func (d document) blockIndent(block *yaml.Node) int {
	for i, line := range strings.Split(block.Value, "\n") {
		if line != "" {
			return indent(d.lines[block.Line+i]) - indent(line)
		}
	}
	return 0
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func (d document) hide(first, last int) {
	for line := first; line <= last; line++ {
		if text := strings.TrimSpace(d.lines[line-1]); text != "" && text != "---" {
			d.hideFrom(line, indent(d.lines[line-1]))
		}
	}
}

func (d document) hideFrom(line, shown int) {
	shown = max(0, min(shown, len(d.lines[line-1])))
	if earlier, known := d.found[d.above+line]; !known || shown < earlier {
		d.found[d.above+line] = shown
	}
}
