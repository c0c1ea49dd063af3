package variable

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// strayBraces reports a } that follows an expression and closes nothing, or that was meant to be part of the default.
func strayBraces(uses []use) (found []*finding.Finding) {
	for _, u := range uses {
		if u.inValue == nil || u.Nested || !strings.HasPrefix(u.value.Node.Value[u.inValue.End:], "}") {
			continue
		}
		upToBrace := u.value.Node.Value[:u.inValue.End+1]
		switch {
		case strings.Count(upToBrace, "}") > strings.Count(upToBrace, "{"):
			found = append(found, finding.At(u.pos(), "a stray } follows ${%s}, and becomes part of the value", u.Name).
				Then("remove the extra }").Marking("}}").AsWarning())
		case strings.Count(u.Default, "{") > strings.Count(u.Default, "}") && u.GivesDefault():
			found = append(found, finding.At(u.pos(),
				"the default of %s ends at its first }, so any value that is given gets a stray } after it", u.Name).
				Then("use a default without braces").Marking("}}").AsWarning())
		}
	}
	return found
}

var (
	withoutBraces = memo.Regexp(`\$+([A-Z][A-Z0-9_]{2,})\b`)
	passwordHash  = memo.Regexp(`^\$[0-9a-z]+\$`)
)

// missingBraces reports $NAME outside scripts, which clusterctl leaves as it is.
func missingBraces(t *project.Template, isVariable func(string) bool) (found []*finding.Finding) {
	for _, value := range t.Values() {
		text := value.Node.Value
		matches := withoutBraces().FindAllStringSubmatch(text, -1)
		if matches == nil || value.Object.ID.Kind == crd.Kind || value.IsScript() || passwordHash().MatchString(text) {
			continue
		}
		// A text with spaces may be prose or a command, and a password may have a $ in it.
		mayBeText := strings.Contains(text, " ") || value.IsSecret() && text != matches[0][0]
		for _, match := range matches {
			written, name := match[0], match[1]
			mayBeLiteral := !isVariable(name) && (mayBeText || slices.Contains(setByShell, name))
			if mayBeLiteral || strings.HasPrefix(written, "$$") {
				continue
			}
			pos := value.Object.PosWithin(value.Path, 0, written)
			problem := finding.At(pos, "%s has no braces, so clusterctl does not fill it in", written).
				Then("write ${%s}, or $%s if the text is meant as it is", name, written).Marking(written)
			if !isVariable(name) && value.IsHidden() {
				problem = finding.At(pos,
					"this secret value looks like a variable without braces, which clusterctl does not fill in").
					Then("write it as ${NAME}")
			}
			found = append(found, problem.AsWarning())
		}
	}
	return found
}

var withoutDollar = memo.Regexp(`(?:^|[^{$%])(\{([A-Z][A-Z0-9_]{2,})\})`)

// missingDollars reports {NAME} outside scripts, where NAME is a variable of the template.
func missingDollars(t *project.Template, isVariable func(string) bool) (found []*finding.Finding) {
	for _, value := range t.Values() {
		if !strings.Contains(value.Node.Value, "{") || value.Object.ID.Kind == crd.Kind || value.IsScript() {
			continue
		}
		for _, match := range withoutDollar().FindAllStringSubmatch(value.Node.Value, -1) {
			if written, name := match[1], match[2]; isVariable(name) {
				found = append(found, finding.At(value.Pos(),
					"%s has no $ before it, so clusterctl does not fill it in", written).
					Then("write $%s", written).Marking(written).AsWarning())
			}
		}
	}
	return found
}
