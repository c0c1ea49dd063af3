package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// GluedSeparator returns a finding if a document has run into the next one, because the --- between
// them is at the end of a value. That happens when a file without a last line break is joined to another.
func GluedSeparator(file string, document *yaml.Node) *finding.Finding {
	const separator = "---"
	seen := map[string]bool{}
	var glued *yaml.Node
	for key, value := range Fields(document) {
		if glued != nil && seen[key.Value] {
			pos := PosOf(file, glued)
			if glued.Style&yaml.LiteralStyle != 0 {
				pos = finding.Pos{File: file, Line: glued.Line + strings.Count(strings.TrimRight(glued.Value, "\n"), "\n") + 1}
			}
			return finding.At(pos, "the --- is glued to the end of this line, so the next object has become part of this one").
				Marking(separator).Then("put the --- on a line of its own; if a script joins files, end each file with a line break")
		}
		seen[key.Value] = true
		for len(value.Content) > 0 {
			value = value.Content[len(value.Content)-1]
		}
		if text := strings.TrimSpace(value.Value); strings.HasSuffix(text, separator) && !strings.HasSuffix(text, "-"+separator) &&
			!IsQuoted(value) {
			glued = value
		}
	}
	return nil
}
