package finding

import (
	"strings"

	"github.com/xrash/smetrics"
)

// Distance is the number of single-character edits between two names, case aside.
func Distance(a, b string) int {
	const longestName = 253 // as in Kubernetes; the distance is quadratic
	a, b = a[:min(len(a), longestName)], b[:min(len(b), longestName)]
	return smetrics.WagnerFischer(strings.ToLower(a), strings.ToLower(b), 1, 1, 1)
}

// Nearest returns the candidate that word most resembles, or "" if there are none.
func Nearest(word string, candidates []string) string {
	best, bestDistance := "", 0
	for i, candidate := range candidates {
		if d := Distance(word, candidate); i == 0 || d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// NearestWithin is Nearest, but "" if that is more than some edits away.
func NearestWithin(edits int, word string, candidates []string) string {
	if nearest := Nearest(word, candidates); Distance(word, nearest) <= edits {
		return nearest
	}
	return ""
}
