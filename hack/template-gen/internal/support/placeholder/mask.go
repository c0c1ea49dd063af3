package placeholder

import (
	"encoding/hex"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// MaskMark starts and ends each mask.
const MaskMark = "ǂ"

var maskPattern = memo.Regexp(MaskMark + `(?:[0-9a-f]{2})+` + MaskMark)

// Mask turns a piece of text into a word: its bytes in hex, between two rare letters.
// Unlike a placeholder, a word may stand anywhere in YAML or in a Go template.
func Mask(piece string) string { return MaskMark + hex.EncodeToString([]byte(piece)) + MaskMark }

// MaskAll masks each placeholder that is on one line, so that the lines of the text keep their numbers.
func (s Syntax) MaskAll(text string) string {
	return s.Replace(text, func(written string) string {
		if strings.Contains(written, "\n") {
			return written
		}
		return Mask(written)
	})
}

// IsMasked reports whether a text holds a mask, or what a function has left of one.
func IsMasked(text string) bool { return strings.Contains(text, MaskMark) }

// Restore turns each mask in a text back into its piece.
func Restore(text string) string {
	if !IsMasked(text) {
		return text
	}
	return maskPattern().ReplaceAllStringFunc(text, func(word string) string {
		piece, _ := hex.DecodeString(strings.Trim(word, MaskMark)) // the pattern matches only hex
		return string(piece)
	})
}

// RestoreIn restores every key and value below a node.
func RestoreIn(node *yaml.Node) {
	node.Value = Restore(node.Value)
	for _, child := range node.Content {
		RestoreIn(child)
	}
}

// FillMasks puts the same value in the place of each mask.
func FillMasks(text, value string) string { return maskPattern().ReplaceAllLiteralString(text, value) }
