package lint

import (
	"bytes"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const variableRule = "variable"

var _ = register(Rule{
	Name:        variableRule,
	Severity:    finding.Error,
	Description: "A `${VAR}` that clusterctl rejects, or does not fill in as intended",
	each:        variables,
})

// alwaysSet are the variables that `clusterctl generate cluster` gives a value itself.
var alwaysSet = []string{"CLUSTER_NAME", "NAMESPACE", "CONTROL_PLANE_MACHINE_COUNT", "WORKER_MACHINE_COUNT"}

func variables(_ *project, t *template) []*finding.Finding {
	if !t.isForClusterctl() {
		if bytes.Contains(t.data, []byte("${")) {
			t.skip(Skip{Rule: variableRule, Why: "nothing shows that clusterctl fills in the variables", Help: "if it does, list the templates under lint.clusterctl"})
		}
		return nil
	}
	uses, malformed := t.scan()
	found := brokenExpressions(t, uses, malformed)
	if i := slices.IndexFunc(uses, use.overruns); i >= 0 {
		uses = uses[:i] // it has swallowed the others
	}
	var names []string
	byName := map[string][]use{}
	for _, u := range uses {
		if byName[u.Name] == nil {
			names = append(names, u.Name)
		}
		byName[u.Name] = append(byName[u.Name], u)
	}
	for _, name := range names {
		if own := shellVariable(byName[name]); len(own) > 0 {
			found = append(found, own...)
		} else {
			found = append(append(found, twoDefaults(byName[name])...), blanked(byName[name])...)
		}
	}
	return slices.Concat(found, lostQuotes(t, uses), strayBraces(uses), missingBraces(t, uses))
}

func brokenExpressions(t *template, uses []use, malformed []*finding.Finding) (found []*finding.Finding) {
	const keepWhole = "keep it on one line: use a literal block (|), or take the spaces out of it"
	for _, u := range uses {
		if u.lastLine > u.Pos.Line && u.Operator != "" && !u.GivesDefault() && u.inValue != nil && u.inValue.Default != u.Default && !isBlock(u.value.node) {
			found = append(found, finding.At(u.pos(), "YAML folds a line within the pattern for %s, and clusterctl takes the line break as part of the pattern", u.Name).Then(keepWhole))
		}
	}
	if len(malformed) == 0 && !slices.ContainsFunc(uses, use.overruns) {
		return found
	}
	// In the text, an open expression runs on into other values. Each value on its own shows where it began.
	broken := map[*lineValue]bool{}
	for i := range t.values() {
		at := &t.values()[i]
		if !hasVariable(at.node.Value) || at.line != at.node.Line {
			continue
		}
		_, err := vars.Scan("", at.node.Value)
		for _, problem := range finding.All(err) {
			above := strings.SplitAfter(at.node.Value, "\n")[:max(problem.Pos.Line-1, 0)]
			problem.Pos = at.object.posWithin(at.path, len(strings.Join(above, "")), "${")
			broken[at] = true
			found = append(found, withoutSecret(problem, at))
		}
	}
	for _, problem := range malformed {
		at, line := t.valueAt(problem.Pos.Line), splitLines(t.data).text(problem.Pos.Line-1)
		switch {
		case len(broken) > 0 && (broken[at] || !strings.HasPrefix(line, "#")):
			continue
		case at != nil && hasVariable(at.node.Value) && !strings.Contains(line, "#"):
			problem = finding.At(problem.Pos, "YAML folds a line within an expression, so that clusterctl cannot parse it").Then(keepWhole)
		}
		problem.Pos = t.sourceOf(problem.Pos.Line)
		found = append(found, withoutSecret(problem, at))
	}
	return found
}

// withoutSecret rewords a parser's finding, which quotes the text around the fault.
func withoutSecret(problem *finding.Finding, at *lineValue) *finding.Finding {
	if !at.isHidden() {
		return problem
	}
	return finding.At(problem.Pos, "clusterctl cannot parse an expression in this Secret").Then("write $${ if it is not meant for clusterctl; --show-secrets tells more")
}

// twoDefaults compares each default with the one that the lowest base gives.
func twoDefaults(uses []use) (found []*finding.Finding) {
	uses = slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return !u.hasDefault() })
	if !slices.ContainsFunc(uses, func(u use) bool { return u.defaultText() != uses[0].defaultText() }) {
		return nil
	}
	first := slices.MinFunc(uses, func(a, b use) int { return a.layer() - b.layer() })
	for _, u := range uses {
		if u.defaultText() != first.defaultText() {
			found = append(found, finding.At(u.pos(), "%s has two defaults, and here it is %q", u.Name, u.shownDefault()).
				Then("use one default, or two variables").Noting(first.pos(), "the other default is %q", first.shownDefault()).Marking(u.start()).AsWarning())
		}
	}
	return found
}

// blanked reports the uses that come out empty if a variable is unset, though clusterctl does not ask for it.
func blanked(uses []use) (found []*finding.Finding) {
	if slices.Contains(alwaysSet, uses[0].Name) {
		return nil
	}
	deciding := slices.IndexFunc(uses, func(u use) bool { return !u.Nested })
	for _, u := range uses {
		switch {
		case u.GivesDefault():
		case deciding < 0:
			found = append(found, finding.At(u.pos(), "%s is used only within another variable's default, so clusterctl leaves it empty if it is not set", u.Name).Marking(u.start()).
				Then("give it a default, or use it on its own too").AsWarning())
		case uses[deciding].hasDefault() && uses[deciding].defaultText() != "":
			found = append(found, finding.At(u.pos(), "%s has a default at its first use but not here, so clusterctl leaves it empty here if it is not set", u.Name).Marking(u.start()).
				Then("repeat the default here").Noting(uses[deciding].pos(), "the first use has the default %q", uses[deciding].shownDefault()).AsWarning())
		}
	}
	return found
}
