package rules

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

var controlLine = memo.Regexp(`(?m)^[ \t]*(\{\{[^{}]*\}\}|\{%.*%\})[ \t]*$`)

// yamlWithin reads the YAML that a value holds as text, without the lines of a template's logic.
// It returns nothing for any other text, such as a script.
func yamlWithin(text string) []*yaml.Node {
	documents, _ := manifest.Decode("", []byte(placeholder.Any.MaskAll(controlLine().ReplaceAllString(text, ""))))
	return documents
}

// lineStart returns the offset of a line of a text, counted from 0. It stops at the last line.
func lineStart(text string, line int) (offset int) {
	for range line {
		offset += strings.IndexByte(text[offset:], '\n') + 1
	}
	return offset
}
