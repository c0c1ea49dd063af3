package lint

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
)

// decodeTemplate also reads a text that is YAML only once it is filled in, such as
// keys: [${KEYS}]. There, a word stands in for each expression while it is parsed.
func decodeTemplate(name string, data []byte) ([]*yaml.Node, error) {
	documents, asWritten := manifest.Decode(name, data)
	if asWritten == nil {
		return documents, nil
	}
	text := string(data)
	scanned, _ := vars.Scan(name, text)
	stem := fmt.Sprintf("v%x", sha256.Sum256(data))[:16] // a text cannot hold its own hash
	var masked strings.Builder
	var standIns []string
	end := 0
	for _, use := range scanned.Uses {
		if expression := text[use.Offset:use.End]; !use.Nested && !strings.Contains(expression, "\n") {
			standIn := fmt.Sprintf("%sn%dx", stem, len(standIns))
			masked.WriteString(text[end:use.Offset] + standIn)
			standIns, end = append(standIns, standIn, expression), use.End
		}
	}
	if len(standIns) == 0 {
		return nil, asWritten
	}
	documents, err := manifest.Decode(name, []byte(masked.String()+text[end:]))
	restorer := strings.NewReplacer(standIns...)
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
