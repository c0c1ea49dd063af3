package pipeline

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// strings.Replacer, given the longest text first, is the specification.
func TestFindAllMatchesAsOnePassDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	word := func(most int) string {
		letters := make([]byte, 1+random.IntN(most))
		for i := range letters {
			letters[i] = "ab"[random.IntN(2)]
		}
		return string(letters)
	}
	for range 2000 {
		text, olds := word(20), []string{word(3), word(3), word(4)}
		got, end := "", 0
		for _, m := range findAll([]byte(text), olds) {
			got, end = got+text[end:m.at]+"("+m.old+")", m.at+len(m.old)
		}
		var pairs []string
		for _, old := range slices.SortedFunc(slices.Values(olds), func(a, b string) int { return len(b) - len(a) }) {
			pairs = append(pairs, old, "("+old+")")
		}
		if got, want := got+text[end:], strings.NewReplacer(pairs...).Replace(text); got != want {
			t.Fatalf("%q in %q: got %s, want %s", olds, text, got, want)
		}
	}
}
