package finding

import (
	"strings"

	"github.com/xrash/smetrics"
)

// Distance is the number of single-character edits between two names, case aside.
func Distance(a, b string) int {
	return smetrics.WagnerFischer(strings.ToLower(a), strings.ToLower(b), 1, 1, 1)
}

// Nearest returns the candidate that word most resembles, or "" if there are none.
func Nearest(word string, candidates []string) string {
	const longestName = 256 // the distance is quadratic
	word = word[:min(len(word), longestName)]
	best, bestDistance := "", 0
	for i, candidate := range candidates {
		if d := Distance(word, candidate); i == 0 || d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}
