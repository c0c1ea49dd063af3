package project

import (
	"bytes"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// A gap is a line that only becomes YAML once the template is filled in, such as a
// ${VARIABLE} for a whole block. The object around it may get any further fields.

var (
	variableLine  = regexp.MustCompile(`(?m)^[ \t]*(\$\{.*\}|<<.*>>)[ \t\r]*$`)
	actionLine    = regexp.MustCompile(`(?m)^[ \t]*(\{\{.*\}\}|\{%.*%\})[ \t\r]*$`) // of Helm or Jinja
	documentStart = regexp.MustCompile(`(?m)^---(\s|$)`)
)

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
	gap := variableLine
	// In a template for clusterctl or in a ClusterClass, an action outside a text is a real mistake.
	if actionLine.Match(data) && !placeholder.Variable.In(string(whole)) && !bytes.Contains(whole, classKind) {
		gap = actionLine
	}
	var closed []byte
	start, line := 0, 1
	for _, next := range append(documentStart.FindAllIndex(data, -1), []int{len(data)}) {
		document := data[start:next[0]]
		end := line + bytes.Count(document, []byte("\n"))
		if _, invalid := pipeline.DecodeTemplate(name, document); invalid != nil && gap.Match(document) {
			document, gaps = gap.ReplaceAll(document, nil), append(gaps, [2]int{line, end})
		}
		closed, start, line = append(closed, document...), next[0], end
	}
	documents, err = pipeline.DecodeTemplate(name, closed)
	return documents, gaps, err
}

// Certain keeps the problems that no text in a gap could fix: the unknown fields.
func (g Gaps) Certain(object *yaml.Node, verdict server.Verdict) server.Verdict {
	if g.Touch(object) {
		verdict.Problems = slices.DeleteFunc(slices.Clone(verdict.Problems), func(p server.Problem) bool { return !p.Unknown })
	}
	return verdict
}
