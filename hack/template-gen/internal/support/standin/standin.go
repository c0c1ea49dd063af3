// Package standin hides pieces of text from a YAML parser or printer behind plain
// words, and puts them back afterwards.
package standin

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Set holds the pieces that are hidden in one text.
type Set struct {
	stem  string
	pairs []string
}

// For returns a set whose words do not occur in text, since a text cannot hold its own hash.
func For(text []byte) *Set {
	return &Set{stem: fmt.Sprintf("quoted%x", sha256.Sum256(text))[:24]}
}

// Hide returns the word that stands in for a piece.
func (s *Set) Hide(piece string) string {
	word := fmt.Sprintf("%sn%dx", s.stem, len(s.pairs))
	s.pairs = append(s.pairs, word, piece)
	return word
}

// IsEmpty reports whether nothing is hidden.
func (s *Set) IsEmpty() bool { return len(s.pairs) == 0 }

// Restorer replaces each word by its piece.
func (s *Set) Restorer() *strings.Replacer { return strings.NewReplacer(s.pairs...) }
