// Package unfilled reads templates that are YAML only once their placeholders are filled in.
package unfilled

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Decode is manifest.Decode, but also reads a text that is YAML only once it is
// filled in, such as keys: [${KEYS}]. There, a word stands in for each expression while it is parsed.
func Decode(name string, data []byte) ([]*yaml.Node, error) {
	documents, asWritten := manifest.Decode(name, data)
	if asWritten == nil {
		return documents, nil
	}
	masked := placeholder.Variable.MaskAll(string(data))
	if masked == string(data) {
		return nil, asWritten
	}
	documents, err := manifest.Decode(name, []byte(masked))
	for _, document := range documents {
		placeholder.RestoreIn(document)
	}
	return documents, err
}

// A gap is a line that only becomes YAML once the template is filled in, such as a
// ${VARIABLE} for a whole block. The object around it may get any further fields.

// Gaps holds the first and the last line of each document that has a gap.
type Gaps [][2]int

// Touch reports whether a node is in a document that has a gap.
func (g Gaps) Touch(node *yaml.Node) bool {
	return slices.ContainsFunc(g, func(lines [2]int) bool { return lines[0] <= node.Line && node.Line <= lines[1] })
}

// DecodeAroundGaps decodes data, which is the whole of a template or a text within it.
// A document that is not YAML is decoded without its gaps.
func DecodeAroundGaps(name string, data, whole []byte) (documents []*yaml.Node, gaps Gaps, err error) {
	documents, err = Decode(name, data)
	if err == nil {
		return documents, nil, nil
	}
	data, gaps = BlankGaps(data, whole)
	documents, err = Decode(name, data)
	return documents, gaps, err
}

// BlankGaps empties the gaps in each document of data that is not YAML. All other lines keep their numbers.
func BlankGaps(data, whole []byte) (blanked []byte, gaps Gaps) {
	// In a template for clusterctl or in a ClusterClass, an expression of Helm or Jinja outside a text is a mistake.
	hasClass := bytes.Contains(whole, []byte(capi.ClusterClass.Name))
	allowsExpressions := !hasClass && !placeholder.Variable.In(string(whole))
	for above, lines := range manifest.SplitDocuments(strings.SplitAfter(string(data), "\n")) {
		document := strings.Join(lines, "")
		if _, invalid := Decode("", []byte(document)); invalid != nil {
			if without := withoutGaps(document, allowsExpressions); without != document {
				gaps = append(gaps, [2]int{above + 1, above + len(lines)})
				document = without
			}
		}
		blanked = append(blanked, document...)
	}
	return blanked, gaps
}

func withoutGaps(document string, allowsExpressions bool) string {
	lines := strings.SplitAfter(document, "\n")
	for _, variable := range placeholder.Variable.Find(document) {
		if !strings.Contains(document[variable.Offset:variable.End], "\n") { // only a default has several lines
			continue
		}
		first := strings.Count(document[:variable.Offset], "\n")
		last := first + strings.Count(document[variable.Offset:variable.End], "\n")
		written := strings.TrimSpace(strings.Join(lines[first:last+1], ""))
		if written == document[variable.Offset:variable.End] {
			copy(lines[first:], slices.Repeat([]string{"\n"}, last+1-first))
		}
	}
	for i, line := range lines {
		if isGap(strings.TrimSpace(line), allowsExpressions) {
			lines[i] = "\n"
		}
	}
	return strings.Join(lines, "")
}

// isGap counts a malformed variable too, so that the rule about variables gets to explain it.
func isGap(line string, allowsExpressions bool) bool {
	opens := strings.HasPrefix(line, placeholder.VariableStart) || strings.HasPrefix(line, placeholder.ActionStart) ||
		allowsExpressions && placeholder.Expression.Starts(line)
	return opens && (strings.HasSuffix(line, "}") || strings.HasSuffix(line, ">>"))
}
