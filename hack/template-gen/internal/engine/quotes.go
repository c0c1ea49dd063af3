package engine

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// emitKeepingQuotes is emit, but with the quotes that each ${VAR} scalar has in its
// source. kustomize's printer cannot be told to quote, so it prints a bare
// stand-in for each, and the quoted text is put in afterwards.
func emitKeepingQuotes(graph *source.Graph, objects []*resource.Resource) ([]byte, error) {
	unquoted, err := emit(objects)
	if err != nil {
		return nil, err
	}
	built := make([]manifest.Object, len(objects))
	for i, object := range objects {
		object.SetYNode(manifest.Expand(object.YNode())) // so that no node stands in two places
		built[i] = manifest.NewObject(object.YNode())
	}
	stem := fmt.Sprintf("quoted%x", sha256.Sum256(unquoted))[:24] // a text cannot hold its own hash
	var replacements []string
	for _, object := range trace.Of([]*source.Graph{graph}, built).Objects {
		manifest.Walk(object.Node, func(at manifest.Path, node *yaml.Node) {
			if node.Kind != yaml.ScalarNode || !strings.Contains(node.Value, "${") || strings.Contains(node.Value, "\n") {
				return
			}
			if written := object.LastWrite(at).Source; written != nil && manifest.IsQuoted(written) {
				standIn := fmt.Sprintf("%sn%dx", stem, len(replacements))
				replacements = append(replacements, standIn, quote(node.Value, written.Style))
				*node = *manifest.String(standIn)
			}
		})
	}
	withStandIns, err := emit(objects)
	if err != nil {
		return nil, err
	}
	var quoted bytes.Buffer
	_, err = strings.NewReplacer(replacements...).WriteString(&quoted, string(withStandIns))
	return quoted.Bytes(), err
}

// quote keeps the kind of quotes too: what a filled-in value may hold depends on it.
func quote(text string, style yaml.Style) string {
	needsEscapes := strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
	if style&yaml.SingleQuotedStyle != 0 && !needsEscapes {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.Quote(text) // YAML has all of Go's escapes
}
