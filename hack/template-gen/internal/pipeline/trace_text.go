package pipeline

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/standin"
)

// DecodeTemplate is manifest.Decode, but also reads a text that is YAML only once it is
// filled in, such as keys: [${KEYS}]. There, a word stands in for each expression while it is parsed.
func DecodeTemplate(name string, data []byte) ([]*yaml.Node, error) {
	documents, asWritten := manifest.Decode(name, data)
	if asWritten == nil {
		return documents, nil
	}
	text, standIns := string(data), standin.For(data)
	scanned, _ := vars.Scan(name, text)
	var masked strings.Builder
	end := 0
	for _, use := range scanned.Uses {
		if expression := text[use.Offset:use.End]; !use.Nested && !strings.Contains(expression, "\n") {
			masked.WriteString(text[end:use.Offset] + standIns.Hide(expression))
			end = use.End
		}
	}
	if standIns.IsEmpty() {
		return nil, asWritten
	}
	documents, err := manifest.Decode(name, []byte(masked.String()+text[end:]))
	restorer := standIns.Restorer()
	for _, document := range documents {
		restore(document, restorer)
	}
	return documents, err
}

func restore(node *yaml.Node, restorer *strings.Replacer) {
	node.Value = restorer.Replace(node.Value)
	for _, child := range node.Content {
		restore(child, restorer)
	}
}

// inProcessorInput finds a line of a file target's output in the file that it was made from.
// It takes the line that starts the same for longest, and of several the nearest.
func inProcessorInput(result *Result, line int) finding.Pos {
	pos := finding.Pos{File: result.Target.Sources[0]}
	output := strings.Split(string(result.Data), "\n")
	if line < 1 || line > len(output) {
		return pos
	}
	wanted := strings.TrimSpace(output[line-1])
	key, _, _ := strings.Cut(wanted, " ")
	longest := len(key)
	distance := func(other int) int { return max(other-line, line-other) }
	for i, text := range strings.Split(string(result.Built), "\n") {
		text, length := strings.TrimSpace(text), 0
		for length < min(len(text), len(wanted)) && text[length] == wanted[length] {
			length++
		}
		if length > longest || length == longest && (pos.Line == 0 || distance(i+1) < distance(pos.Line)) {
			pos.Line, longest = i+1, length
		}
	}
	return pos
}
