package manifest

import (
	"bytes"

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
