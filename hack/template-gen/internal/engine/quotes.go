package engine

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/printer"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// keepQuotes prints the objects again, with the quotes that each ${VAR} scalar has
// in its source. kustomize's printer cannot be told to quote, so it prints a bare
// mask for each, and the quoted text is put in afterwards.
func keepQuotes(unquoted []byte, documents []*yaml.Node, traced *trace.Template) ([]byte, error) {
	hasMasks := false
	nodes := make([]*yaml.Node, len(traced.Objects))
	for i, object := range traced.Objects {
		nodes[i] = manifest.Expand(documents[i]) // a copy, in which no node stands in two places
		manifest.Walk(kyaml.NewRNode(nodes[i]).YNode(), func(at manifest.Path, node *yaml.Node) {
			if node.Kind != yaml.ScalarNode || !isOneLineWithVariable(node.Value) {
				return
			}
			if written := object.LastWrite(at).Source; written != nil && manifest.IsQuoted(written) {
				*node = *manifest.String(placeholder.Mask(quote(node.Value, written.Style)))
				hasMasks = true
			}
		})
	}
	if !hasMasks {
		return unquoted, nil
	}
	masked, err := new(printer.Printer).Print(nodes)
	return []byte(placeholder.Restore(string(masked))), err
}

// quote keeps the kind of quotes too: what a filled-in value may hold depends on it.
func quote(text string, style yaml.Style) string {
	needsEscapes := strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
	if style&yaml.SingleQuotedStyle != 0 && !needsEscapes {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.Quote(text) // YAML has all of Go's escapes
}

func isOneLineWithVariable(text string) bool {
	return placeholder.Variable.In(text) && !strings.Contains(text, "\n")
}
