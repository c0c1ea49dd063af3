package valuetemplate

import (
	"encoding/hex"
	"regexp"
	"strings"
)

const maskMark = "ǂ"

var maskedWord = regexp.MustCompile(maskMark + `((?:[0-9a-f]{2})+)` + maskMark)

// Mask turns a placeholder into a word: its bytes in hex, between two rare letters.
// Unlike ${VAR}, a word may stand anywhere in a Go template or in YAML's flow style.
func Mask(placeholder string) string {
	return maskMark + hex.EncodeToString([]byte(placeholder)) + maskMark
}

// IsMasked reports whether a text holds a masked placeholder.
func IsMasked(text string) bool { return strings.Contains(text, maskMark) }

// Unmask restores the placeholders in a text.
func Unmask(text string) string {
	return maskedWord.ReplaceAllStringFunc(text, func(word string) string {
		placeholder, _ := hex.DecodeString(strings.Trim(word, maskMark)) // the pattern matches only hex
		return string(placeholder)
	})
}

// FillMasked replaces each masked placeholder by a value.
func FillMasked(text, value string) string { return maskedWord.ReplaceAllLiteralString(text, value) }
