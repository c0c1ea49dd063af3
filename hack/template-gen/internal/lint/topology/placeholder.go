package topology

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology/valuetemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// placeholders answers questions about ${VAR}. A value that cannot be known for
// any other reason is written as a placeholder too.
type placeholders struct {
	filled       bool // the variables have been filled in, so there are no placeholders
	unknownCount int
}

func (p *placeholders) hasPlaceholder(text string) bool {
	return !p.filled && strings.Contains(text, "${")
}

// isUnknown reports whether a value could turn out to be anything, even an object or a list.
func (p *placeholders) isUnknown(node *yaml.Node) bool {
	return node != nil && node.Kind == yaml.ScalarNode && manifest.IsBare(node) && p.hasPlaceholder(node.Value)
}

// hasUnknownKey reports whether a placeholder could be any key of a mapping.
func (p *placeholders) hasUnknownKey(mapping *yaml.Node) bool {
	return slices.ContainsFunc(keysOf(mapping), p.hasPlaceholder)
}

// unknown returns a new placeholder. Each has its own name, since two of them need not be equal.
func (p *placeholders) unknown() *yaml.Node {
	p.unknownCount++
	return manifest.String(fmt.Sprintf("${UNKNOWN_%d}", p.unknownCount))
}

// lookup is manifest.Get, except that whatever lies below an unknown value is unknown.
func (p *placeholders) lookup(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		if p.isUnknown(node) {
			return p.unknown()
		}
		node = manifest.Get(node, key)
	}
	return node
}

// mayEqual reports whether some values of their placeholders make two texts equal.
func (p *placeholders) mayEqual(a, b string) bool {
	return a == b || !p.filled && placeholder.MayEqual(a, b)
}

// mayStartWith reports whether some values of its placeholders make a text start with a prefix.
func (p *placeholders) mayStartWith(text, prefix string) bool {
	known, _, _ := strings.Cut(text, "${")
	return strings.HasPrefix(known, prefix) || p.hasPlaceholder(text) && strings.HasPrefix(prefix, known)
}

// mask prepares a text for a Go template. It fills in the defaults
// if every placeholder has one, and otherwise masks the placeholders.
func (p *placeholders) mask(text string) string {
	if p.filled || !strings.Contains(text, "$") {
		return text
	}
	if byDefault := vars.DefaultOf(quoted(text)); byDefault != nil {
		return byDefault.Value
	}
	scanned, err := vars.Scan("", text)
	if err != nil { // the variable rule reports it
		return valuetemplate.Mask(p.unknown().Value)
	}
	var masked strings.Builder
	end := 0
	for _, use := range scanned.Uses {
		if !use.Nested {
			masked.WriteString(text[end:use.Offset] + valuetemplate.Mask(text[use.Offset:use.End]))
			end = use.End
		}
	}
	return strings.ReplaceAll(masked.String()+text[end:], "$$", "$")
}

// asName replaces each placeholder by a letter, which no rule for names objects to.
func (p *placeholders) asName(text string) string { return valuetemplate.FillMasked(p.mask(text), "a") }
