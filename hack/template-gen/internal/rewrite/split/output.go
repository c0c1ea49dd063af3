package split

import (
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// ordering is how the templates fare if their objects are printed in one order.
type ordering struct {
	reordered int
	warnings  []*finding.Finding
}

// chooseOrder takes the order of the sources if that changes the templates less than kustomize's own.
func (r *Result) chooseOrder(ctx context.Context, checker *patch.Checker, jobs int) error {
	total := func(build func(*Flavor) patch.CheckResult) (sum ordering, err error) {
		each, err := pipeline.Each(ctx, jobs, r.Flavors, func(f *Flavor) ordering { return f.Template.orderingOf(build(f)) })
		for _, own := range each {
			sum.reordered, sum.warnings = sum.reordered+own.reordered, append(sum.warnings, own.warnings...)
		}
		return sum, err
	}
	harm := func(o ordering) []int { return []int{len(o.warnings), o.reordered} }
	best, err := total(func(f *Flavor) patch.CheckResult { return f.checked })
	if err == nil && best.reordered > 0 {
		var unsorted ordering
		unsorted, err = total(func(f *Flavor) patch.CheckResult { return checker.InSourceOrder(f.Dir) })
		if slices.Compare(harm(unsorted), harm(best)) < 0 {
			best, r.OrderMatters = unsorted, true
		}
	}
	r.Warnings = append(r.Warnings, best.warnings...)
	return err
}

// orderingOf compares the template with a build.
func (t *Template) orderingOf(build patch.CheckResult) ordering {
	o := ordering{warnings: t.variableChanges(build.Built)}
	if !slices.Equal(build.Order, patch.IDs(patch.Manifests(t.Objects))) {
		o.reordered = 1
	}
	return o
}

// variableChanges warns of each variable that a build makes required or optional.
// clusterctl lets the first use of a variable decide that, so the order can change it.
func (t *Template) variableChanges(built []byte) []*finding.Finding {
	var warnings []*finding.Finding
	isOptional := map[string]bool{}
	for _, use := range t.firstUses(t.text) {
		isOptional[use.Name] = use.HasDefault()
	}
	for _, use := range t.firstUses(t.Header + string(built)) {
		if use.HasDefault() == isOptional[use.Name] {
			continue
		}
		effect := "will require it"
		if use.HasDefault() {
			effect = "will no longer require it"
		}
		problem := finding.In(t.File,
			"only some uses of %s have a default, and another comes first in the build, so clusterctl %s", use.Name, effect)
		warnings = append(warnings, problem.Then("give all its uses a default, or none").AsWarning())
	}
	return warnings
}

// firstUses returns the first use of each variable in a text with stand-ins.
func (t *Template) firstUses(text string) []*placeholder.Use {
	for standIn, piece := range t.Replace {
		text = strings.ReplaceAll(text, standIn, piece)
	}
	uses := slice.Filter(placeholder.Uses(text), func(use *placeholder.Use) bool { return !use.Nested })
	byName := slice.GroupBy(uses, func(use *placeholder.Use) string { return use.Name })
	return slice.Map(byName, func(uses []*placeholder.Use) *placeholder.Use { return uses[0] })
}

// noteQuotes notes whether a template needs quotes: keep, and warns where even that does not keep them.
func (r *Result) noteQuotes(t *Template, checked patch.CheckResult) {
	for _, note := range checked.Requoted {
		problem := finding.In(t.File, "%s of %s gets different quotes in the build, even with quotes: keep", note.Path, note.ID)
		r.Warnings = append(r.Warnings, problem.Then("check that the value's type does not depend on its quotes").AsWarning())
	}
	r.Warnings = append(r.Warnings, t.escapedTexts()...)
	r.QuotesMatter = r.QuotesMatter || t.QuotesVariable()
}

// QuotesVariable reports whether the template has quotes around a variable, which kustomize would drop.
func (t *Template) QuotesVariable() bool {
	return slices.ContainsFunc(t.Objects, func(o patch.Object) bool { return patch.HasQuotedVariable(o.Node) })
}

// escapedTexts warns of each block of text with a variable that kustomize prints in quotes.
func (t *Template) escapedTexts() []*finding.Finding {
	var warnings []*finding.Finding
	for _, o := range t.Objects {
		manifest.Walk(o.Node, func(at manifest.Path, node *yaml.Node) {
			endsLineInSpace := strings.Contains(node.Value+"\n", " \n")
			if node.Style&yaml.LiteralStyle != 0 && endsLineInSpace && len(placeholder.Uses(node.Value)) > 0 {
				problem := finding.In(t.File, "a line in %s of %s ends in a space, so kustomize prints the text in quotes, "+
					"where a value with a quote or a backslash breaks it", at, o.ID)
				warnings = append(warnings, problem.Then("remove the space in the new source").AsWarning())
			}
		})
	}
	return warnings
}
