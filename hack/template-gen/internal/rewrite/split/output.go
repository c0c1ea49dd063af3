package split

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// chooseOrder takes the order of the sources if that changes the templates less than kustomize's own.
func (r *Result) chooseOrder(ctx context.Context, checker *patch.Checker, sorted []patch.CheckResult, jobs int) error {
	warnings, reordered := r.harmOf(sorted)
	if reordered > 0 {
		unsorted, err := pipeline.Each(ctx, jobs, r.Flavors, func(f *Flavor) patch.CheckResult {
			return checker.Build(f.Dir, engine.Options{KeepOrder: true}, finding.Pos{})
		})
		if err != nil {
			return err
		}
		others, moved := r.harmOf(unsorted)
		if cmp.Or(len(others)-len(warnings), moved-reordered) < 0 {
			warnings, r.OrderMatters = others, true
		}
	}
	r.Warnings = append(r.Warnings, warnings...)
	return nil
}

// harmOf compares the templates with a build of each. It counts those whose objects change places.
func (r *Result) harmOf(builds []patch.CheckResult) (warnings []*finding.Finding, reordered int) {
	isInPlace := func(a patch.Object, b manifest.Object) bool { return a.ID == b.ID }
	for i, f := range r.Flavors {
		warnings = append(warnings, f.Template.variableChanges(builds[i].Built)...)
		if !slices.EqualFunc(f.Template.Objects, builds[i].Objects, isInPlace) {
			reordered++
		}
	}
	return warnings, reordered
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
		const cause = "only some uses of %s have a default, and another comes first in the build, so clusterctl %s"
		problem := finding.In(t.File, cause, use.Name, effect)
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
		r.warn(t, "check that the value's type does not depend on its quotes",
			"%s of %s gets different quotes in the build, even with quotes: keep", note.Path, note.ID)
	}
	r.noteLostBlocks(t)
	r.noteTextEnds(t)
	r.QuotesMatter = r.QuotesMatter || t.QuotesVariable()
}

// QuotesVariable reports whether the template has quotes around a variable, which kustomize would drop.
func (t *Template) QuotesVariable() bool {
	return slices.ContainsFunc(t.Objects, func(o patch.Object) bool { return len(patch.QuotedVariables(o.Node)) > 0 })
}

// noteLostBlocks warns of each block of text with a variable that kustomize does not print as a block.
func (r *Result) noteLostBlocks(t *Template) {
	for _, o := range t.Objects {
		manifest.Walk(o.Node, func(at manifest.Path, node *yaml.Node) {
			isBlock := node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
			if !isBlock || len(placeholder.Uses(node.Value)) == 0 {
				return
			}
			const harm = "so kustomize prints the text in quotes, where a value with a quote or a backslash breaks it"
			line := fmt.Sprintf("a line in %s of %s", at, o.ID)
			switch {
			case !strings.Contains(node.Value, "\n"):
				r.warn(t, "if a line break at its end does no harm, start the block with | or > in the new source",
					"%s of %s is a block without a line break, so kustomize prints it as an ordinary value, "+
						"which a variable with a colon, a quote or a # can break", at, o.ID)
			case strings.Contains(node.Value+"\n", " \n"):
				r.warn(t, "remove the space in the new source", "%s ends in a space, %s", line, harm)
			case strings.Contains(node.Value, "\t"):
				r.warn(t, "use spaces in the new source", "%s has a tab, %s", line, harm)
			}
		})
	}
}

func (r *Result) warn(t *Template, next, format string, args ...any) {
	r.Warnings = append(r.Warnings, finding.In(t.File, format, args...).Then("%s", next).AsWarning())
}
