package project

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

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
	if documents, err = pipeline.DecodeTemplate(name, data); err == nil {
		return documents, nil, nil
	}
	// In a template for clusterctl or in a ClusterClass, an expression of Helm or Jinja outside a text is a real mistake.
	allowsExpressions := !placeholder.Variable.In(string(whole)) && !bytes.Contains(whole, classKind)
	isGap := func(line string) bool {
		line = strings.TrimSpace(line)
		// A malformed variable counts too, so that the rule about variables gets to explain it.
		opens := strings.HasPrefix(line, placeholder.VariableStart) || strings.HasPrefix(line, placeholder.ActionStart) ||
			allowsExpressions && placeholder.Expression.Starts(line)
		return opens && (strings.HasSuffix(line, "}") || strings.HasSuffix(line, ">>"))
	}
	lines := strings.SplitAfter(string(data), "\n")
	for above, document := range manifest.SplitDocuments(lines) {
		_, invalid := pipeline.DecodeTemplate(name, []byte(strings.Join(document, "")))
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
	documents, err = pipeline.DecodeTemplate(name, []byte(strings.Join(lines, "")))
	return documents, gaps, err
}

// Certain keeps the problems that no text in a gap could fix: the unknown fields.
func (g Gaps) Certain(object *yaml.Node, verdict server.Verdict) server.Verdict {
	if g.Touch(object) {
		verdict.Problems = slice.Filter(verdict.Problems, func(p server.Problem) bool { return p.Unknown })
	}
	return verdict
}
