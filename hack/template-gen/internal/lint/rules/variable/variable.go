// Package variable checks the ${VAR} expressions of a template that clusterctl fills in.
package variable

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Check returns what clusterctl would reject, or would not fill in as intended.
func Check(t *project.Template) []*finding.Finding {
	uses, malformed := scan(t)
	found := foldedPatterns(uses)
	unclosed := slices.IndexFunc(uses, use.overruns)
	if len(malformed) > 0 || unclosed >= 0 {
		found = append(found, brokenExpressions(t, malformed)...)
	}
	if unclosed >= 0 {
		uses = uses[:unclosed] // that expression has swallowed the later ones
	}
	nameOf := func(u use) string { return u.Name }
	for _, ofOneName := range slice.GroupBy(uses, nameOf) {
		if own := shellVariable(ofOneName); len(own) > 0 {
			found = append(found, own...)
		} else {
			found = slices.Concat(found, twoDefaults(ofOneName), leftEmpty(ofOneName))
		}
	}
	isUsed := slice.Set(slice.Map(uses, nameOf))
	isVariable := func(name string) bool { return vars.IsSetByClusterctl(name) || isUsed[name] }
	return slices.Concat(found, lostQuotes(t, uses), strayBraces(uses),
		missingBraces(t, isVariable), missingDollars(t, isVariable))
}

const keepWhole = "keep it on one line: use a literal block (|), or take the spaces out of it"

// foldedPatterns reports a line break that YAML put into an expression such as ${NAME/a b/c}.
func foldedPatterns(uses []use) (found []*finding.Finding) {
	for _, u := range uses {
		hasPattern := u.Operator != "" && !u.GivesDefault()
		isFolded := u.lastLine > u.Pos.Line && u.inValue != nil && !isBlock(u.value.Node)
		if hasPattern && isFolded && u.inValue.Default != u.Default {
			const cause = "YAML folds a line within the pattern for %s, " +
				"and clusterctl takes the line break as part of the pattern"
			found = append(found, finding.At(u.pos(), cause, u.Name).Then(keepWhole))
		}
	}
	return found
}

// brokenExpressions moves the errors of clusterctl's parser to their sources.
func brokenExpressions(t *project.Template, malformed []*finding.Finding) (found []*finding.Finding) {
	// In the text, an open expression runs on into other values. Each value on its own shows where it began.
	broken := map[*project.Value]bool{}
	for i := range t.Values() {
		at := &t.Values()[i]
		if !placeholder.Variable.In(at.Node.Value) {
			continue
		}
		_, err := vars.Scan("", at.Node.Value)
		for _, problem := range finding.All(err) {
			above := strings.SplitAfter(at.Node.Value, "\n")[:max(problem.Pos.Line-1, 0)]
			problem.Pos = at.Object.PosWithin(at.Path, len(strings.Join(above, "")), placeholder.VariableStart)
			broken[at] = true
			found = append(found, withoutSecret(problem, at))
		}
	}
	for _, problem := range malformed {
		at, line := t.ValueAt(problem.Pos.Line), project.SplitLines(t.Data).Text(problem.Pos.Line-1)
		switch {
		case len(broken) > 0 && (broken[at] || !strings.HasPrefix(line, "#")):
			continue
		case at != nil && placeholder.Variable.In(at.Node.Value) && !strings.Contains(line, "#"):
			const cause = "YAML folds a line within an expression, so that clusterctl cannot parse it"
			problem = finding.At(problem.Pos, cause).Then(keepWhole)
		}
		problem.Pos = t.SourceOf(problem.Pos.Line)
		found = append(found, withoutSecret(problem, at))
	}
	return found
}

// withoutSecret rewords a parser's finding, which quotes the text around the fault.
func withoutSecret(problem *finding.Finding, at *project.Value) *finding.Finding {
	if !at.IsHidden() {
		return problem
	}
	return finding.At(problem.Pos, "clusterctl cannot parse an expression in this Secret").
		Then("write $${ if it is not meant for clusterctl; --show-secrets tells more")
}
