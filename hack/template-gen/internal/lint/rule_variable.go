package lint

import (
	"path"
	"regexp"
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
	uses, malformed := t.scan()
	isTemplate := isForClusterctl(t, uses)
	var found []*finding.Finding
	report := func(problem *finding.Finding, at *lineValue) {
		if !isTemplate && (at == nil || at.isScript() || !capitalised.MatchString(at.node.Value)) {
			problem.Severity = finding.Warning
		}
		found = append(found, problem)
	}
	brokenExpressions(t, uses, malformed, report)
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
		own := shellVariable(byName[name])
		for _, problem := range own {
			report(problem, nil)
		}
		if len(own) == 0 {
			found = append(append(found, twoDefaults(byName[name])...), blanked(byName[name])...)
		}
	}
	return append(found, lostQuotes(t, uses)...)
}

var capitalised = regexp.MustCompile(`\$\{\s*[A-Z]`)

// isForClusterctl tells a template from a manifest that may be applied as it is, with a script's ${x} in it.
func isForClusterctl(t *template, uses []use) bool {
	name := path.Base(t.name)
	return t.target == nil || strings.Contains(name, "template") || strings.HasSuffix(name, "components.yaml") ||
		slices.ContainsFunc(t.objects, (*object).isClusterAPI) ||
		slices.ContainsFunc(uses, func(u use) bool { return slices.Contains(alwaysSet, u.Name) && u.value != nil && !u.value.isScript() })
}

func brokenExpressions(t *template, uses []use, malformed []*finding.Finding, report func(*finding.Finding, *lineValue)) {
	const keepWhole = "keep it on one line: use a literal block (|), or take the spaces out of it"
	for _, u := range uses {
		if u.lastLine > u.Pos.Line && u.Operator != "" && !u.GivesDefault() && u.inValue != nil && u.inValue.Default != u.Default && !isBlock(u.value.node) {
			report(finding.At(u.pos(), "YAML folds a line within the pattern for %s, and clusterctl takes the break for part of it", u.Name).Then(keepWhole), u.value)
		}
	}
	if len(malformed) == 0 && !slices.ContainsFunc(uses, use.overruns) {
		return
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
			report(withoutSecret(problem, at), at)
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
		report(withoutSecret(problem, at), at)
	}
}

// withoutSecret rewords a parser's finding, which quotes the text around the fault.
func withoutSecret(problem *finding.Finding, at *lineValue) *finding.Finding {
	if !at.isHidden() {
		return problem
	}
	return finding.At(problem.Pos, "clusterctl cannot parse an expression in this Secret").Then("write $${ if it is not meant for clusterctl; --show-secrets tells more")
}

// twoDefaults holds each default against the one that the lowest base gives.
func twoDefaults(uses []use) (found []*finding.Finding) {
	uses = slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return !u.hasDefault() })
	if !slices.ContainsFunc(uses, func(u use) bool { return u.defaultText() != uses[0].defaultText() }) {
		return nil
	}
	first := slices.MinFunc(uses, func(a, b use) int { return a.layer() - b.layer() })
	for _, u := range uses {
		if u.defaultText() != first.defaultText() {
			found = append(found, finding.At(u.pos(), "%s has two defaults, and here it is %q", u.Name, u.shownDefault()).
				Then("use one default, or two variables").Noting(first.pos(), "the other: %q", first.shownDefault()).AsWarning())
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
			found = append(found, finding.At(u.pos(), "%s is named only within another variable's default, so clusterctl blanks it without asking", u.Name).
				Then("give it a default, or use it on its own too").AsWarning())
		case uses[deciding].hasDefault() && uses[deciding].defaultText() != "":
			found = append(found, finding.At(u.pos(), "%s has no default here and its first use has one, so clusterctl blanks it without asking", u.Name).
				Then("repeat the default here").Noting(uses[deciding].pos(), "first use, with the default %q", uses[deciding].shownDefault()).AsWarning())
		}
	}
	return found
}
