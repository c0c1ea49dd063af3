package manifest

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Encode writes nodes or Go values as a stream, in the layout of kubectl and kustomize.
func Encode[T any](documents ...T) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for _, document := range documents {
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}

// Join puts a --- line between streams, whose bytes stay as they are.
func Join(streams ...[]byte) (joined []byte) {
	for i, stream := range streams {
		if len(joined) > 0 && joined[len(joined)-1] != '\n' {
			joined = append(joined, '\n')
		}
		if i > 0 {
			joined = append(joined, "---\n"...)
		}
		joined = append(joined, stream...)
	}
	return joined
}

// Offset is where a node starts in the text that it was decoded from, in bytes.
// The node's own column counts characters.
func Offset(text string, node *yaml.Node) int {
	line, column := 1, 1
	for offset, r := range text {
		if strings.HasPrefix(text[offset:], "\r\n") || r == '\uFEFF' && offset == 0 {
			continue
		}
		if line == node.Line && column == node.Column {
			return offset
		}
		column++
		if strings.ContainsRune("\n\r\u0085\u2028\u2029", r) { // YAML's line breaks
			line, column = line+1, 1
		}
	}
	return len(text)
}
