package topology

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// placeholders answers questions about values that are not filled in yet. A value that cannot be known for
// any other reason is written as a placeholder too.
type placeholders struct {
	open         placeholder.Syntax
	unknownCount int
}

func (p *placeholders) isFilled() bool { return p.open == placeholder.None }

func (p *placeholders) hasPlaceholder(text string) bool { return p.open.In(text) }

// isUnknown reports whether a value could turn out to be anything, even an object or a list.
func (p *placeholders) isUnknown(node *yaml.Node) bool { return p.open.MayBeAnything(node) }

// hasUnknownKey reports whether a placeholder could be any key of a mapping.
func (p *placeholders) hasUnknownKey(mapping *yaml.Node) bool {
	return slices.ContainsFunc(keysOf(mapping), p.hasPlaceholder)
}

// unknown returns a new placeholder. Each has its own name, since two of them need not be equal.
func (p *placeholders) unknown() *yaml.Node {
	p.unknownCount++
	return manifest.String(placeholder.For(unknownPrefix + strconv.Itoa(p.unknownCount)))
}

const unknownPrefix = "UNKNOWN_"

// IsUnknown reports whether a variable in a patched template stands for a value that could not be worked out.
func IsUnknown(variable string) bool { return strings.HasPrefix(variable, unknownPrefix) }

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
	return p.open.Equal(a, b) != placeholder.No
}

// mask prepares a text for a Go template. It fills in the defaults
// if every placeholder has one, and otherwise masks the placeholders.
func (p *placeholders) mask(text string) string {
	if p.open&placeholder.Variable == 0 || !strings.Contains(text, "$") {
		return p.open.Replace(text, placeholder.Mask)
	}
	if byDefault := vars.DefaultOf(quoted(text)); byDefault != nil {
		return p.withoutVariables().mask(byDefault.Value)
	}
	if _, err := placeholder.Scan("", text, nil); err != nil { // the variable rule reports it
		return placeholder.Mask(p.unknown().Value)
	}
	return strings.ReplaceAll(p.open.Replace(text, placeholder.Mask), "$$", "$")
}

// withoutVariables is for a value whose defaults have been filled in.
func (p *placeholders) withoutVariables() *placeholders {
	return &placeholders{open: p.open &^ placeholder.Variable}
}

// asName replaces each placeholder by a letter, which no rule for names objects to.
func (p *placeholders) asName(text string) string { return placeholder.FillMasks(p.mask(text), "a") }
