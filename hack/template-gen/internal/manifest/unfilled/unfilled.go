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
	// In a template for clusterctl or in a ClusterClass, an expression of Helm or Jinja outside a text is a real mistake.
	allowsExpressions := !placeholder.Variable.In(string(whole)) && !bytes.Contains(whole, []byte(capi.ClusterClass.Name))
	isGap := func(line string) bool {
		line = strings.TrimSpace(line)
		// A malformed variable counts too, so that the rule about variables gets to explain it.
		opens := strings.HasPrefix(line, placeholder.VariableStart) || strings.HasPrefix(line, placeholder.ActionStart) ||
			allowsExpressions && placeholder.Expression.Starts(line)
		return opens && (strings.HasSuffix(line, "}") || strings.HasSuffix(line, ">>"))
	}
	lines := strings.SplitAfter(string(data), "\n")
	for above, document := range manifest.SplitDocuments(lines) {
		_, invalid := Decode(name, []byte(strings.Join(document, "")))
		if invalid == nil || !slices.ContainsFunc(document, isGap) {
			continue
		}
		gaps = append(gaps, [2]int{above + 1, above + len(document)})
		for i, line := range document {
			if isGap(line) {
				lines[above+i] = "\n"
			}
		}
	}
	documents, err = Decode(name, []byte(strings.Join(lines, "")))
	return documents, gaps, err
}
