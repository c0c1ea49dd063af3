package variable

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// twoDefaults compares each default with the one that the lowest base gives.
func twoDefaults(uses []use) (found []*finding.Finding) {
	uses = slice.Filter(uses, func(u use) bool { return vars.HeedsDefault(u.Use) })
	if slice.All(uses, func(u use) bool { return u.defaultText() == uses[0].defaultText() }) {
		return nil
	}
	first := slices.MinFunc(uses, func(a, b use) int { return a.layer() - b.layer() })
	for _, u := range uses {
		if u.defaultText() != first.defaultText() {
			problem := finding.At(u.pos(), "%s has two defaults, and here it is %q", u.Name, u.shownDefault()).
				Then("use one default, or two variables").
				Noting(first.pos(), "the other default is %q", first.shownDefault())
			found = append(found, problem.Marking(u.Start()).AsWarning())
		}
	}
	return found
}

// leftEmpty reports the uses that come out empty if a variable is unset, though clusterctl does not ask for it.
func leftEmpty(uses []use) (found []*finding.Finding) {
	if vars.IsSetByClusterctl(uses[0].Name) {
		return nil
	}
	// clusterctl asks for a variable unless its first use outside other expressions has a default.
	first := slice.Find(uses, func(u use) bool { return !u.Nested })
	for _, u := range uses {
		switch {
		case u.GivesDefault():
		case first.Use == nil:
			const cause = "%s is used only within another variable's default, " +
				"so clusterctl leaves it empty if it is not set"
			problem := finding.At(u.pos(), cause, u.Name).Then("give it a default, or use it on its own too")
			found = append(found, problem.Marking(u.Start()).AsWarning())
		case first.HasDefault() && first.defaultText() != "":
			const cause = "%s has a default at its first use but not here, " +
				"so clusterctl leaves it empty here if it is not set"
			problem := finding.At(u.pos(), cause, u.Name).Then("repeat the default here").
				Noting(first.pos(), "the first use has the default %q", first.shownDefault())
			found = append(found, problem.Marking(u.Start()).AsWarning())
		}
	}
	return found
}
