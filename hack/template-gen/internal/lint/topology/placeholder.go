package topology

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
)

// placeholders answers questions about ${VAR}. A value that cannot be known for
// any other reason is written as a placeholder too.
type placeholders struct {
	filled   bool // the variables have been filled in, so there are no placeholders
	invented int
}

func (p *placeholders) has(text string) bool { return !p.filled && strings.Contains(text, "${") }

// isUnknown reports whether a value could turn out to be anything, even an object or a list.
func (p *placeholders) isUnknown(node *yaml.Node) bool {
	return node != nil && node.Kind == yaml.ScalarNode && vars.IsBare(node) && p.has(node.Value)
}

// unknown returns a new placeholder. Each has its own name, since two of them need not be equal.
func (p *placeholders) unknown() *yaml.Node {
	p.invented++
	return manifest.String(fmt.Sprintf("${UNKNOWN_%d}", p.invented))
}

// below is manifest.Get, except that whatever lies below an unknown value is unknown.
func (p *placeholders) below(node *yaml.Node, keys ...string) *yaml.Node {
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
	if a == b || !p.has(a) && !p.has(b) {
		return a == b
	}
	first, firstParses := vars.ShapeOf(a)
	second, secondParses := vars.ShapeOf(b)
	switch {
	case !firstParses || !secondParses || len(first) > 1 && len(second) > 1:
		return true
	case len(first) > 1:
		return first.Fits(b)
	}
	return second.Fits(a)
}

// Neither Go templates nor YAML's flow style can hold ${VAR} everywhere. So while a Go
// template runs, each placeholder is masked as a word: its bytes in hex, between two rare letters.
const maskMark = "ǂ"

var maskedWord = regexp.MustCompile(maskMark + `((?:[0-9a-f]{2})+)` + maskMark)

func isMasked(text string) bool { return strings.Contains(text, maskMark) }

// mask fills in a text's defaults if every placeholder has one, and otherwise masks the placeholders.
func (p *placeholders) mask(text string) string {
	if p.filled || !strings.Contains(text, "$") {
		return text
	}
	if byDefault := vars.DefaultOf(quoted(text)); byDefault != nil {
		return byDefault.Value
	}
	scanned, err := vars.Scan("", text)
	if err != nil { // the variable rule reports it
		return maskMark + hex.EncodeToString([]byte(p.unknown().Value)) + maskMark
	}
	var masked strings.Builder
	end := 0
	for _, use := range scanned.Uses {
		if !use.Nested {
			masked.WriteString(text[end:use.Offset] + maskMark + hex.EncodeToString([]byte(text[use.Offset:use.End])) + maskMark)
			end = use.End
		}
	}
	return strings.ReplaceAll(masked.String()+text[end:], "$$", "$")
}

func unmask(text string) string {
	return maskedWord.ReplaceAllStringFunc(text, func(word string) string {
		placeholder, _ := hex.DecodeString(strings.Trim(word, maskMark)) // the pattern matches only hex
		return string(placeholder)
	})
}

// sample replaces each placeholder by a letter, which no rule for names objects to.
func sample(masked string) string { return maskedWord.ReplaceAllString(masked, "a") }
