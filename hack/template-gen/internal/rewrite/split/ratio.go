package split

// How alike two templates are is a matter of degree. These are the measures that the plan uses.

const (
	half      = 1.0 / 2
	third     = 1.0 / 3
	twoThirds = 2.0 / 3
)

func isThirdOrMore(part, whole int) bool { return 3*part >= whole }

func isHalfOrMore(part, whole int) bool { return 2*part >= whole }

func isMajority(part, whole int) bool { return 2*part > whole }

// share is the part of some objects that others make up, by lines or by number, whichever is more.
func share(part, whole []*object) float64 {
	byLines := float64(linesOf(part)) / float64(linesOf(whole))
	byNumber := float64(len(part)) / float64(len(whole))
	return max(byLines, byNumber)
}
