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

func (o *ordering) add(other ordering) {
	o.reordered, o.warnings = o.reordered+other.reordered, append(o.warnings, other.warnings...)
}

// chooseOrder takes the order of the sources if that changes the templates less than kustomize's own.
func (r *Result) chooseOrder(ctx context.Context, checker *patch.Checker, jobs int) error {
	type both struct{ sorted, source ordering }
	each, err := pipeline.Each(ctx, jobs, r.Flavors, func(f *Flavor) both {
		sorted := f.Template.orderingOf(f.built)
		unsorted, err := checker.InSourceOrder(f.Dir)
		if err != nil {
			return both{sorted, ordering{reordered: len(r.Flavors)}}
		}
		return both{sorted, f.Template.orderingOf(unsorted)}
	})
	var sorted, source ordering
	for _, own := range each {
		sorted.add(own.sorted)
		source.add(own.source)
	}
	harm := func(o ordering) []int { return []int{len(o.warnings), o.reordered} }
	r.OrderMatters = slices.Compare(harm(source), harm(sorted)) < 0
	if r.OrderMatters {
		r.Warnings = append(r.Warnings, source.warnings...)
	} else {
		r.Warnings = append(r.Warnings, sorted.warnings...)
	}
	return err
}

// orderingOf compares the template with a build. clusterctl lets the first use
// of a variable decide whether it is required, so the order can change that.
func (t *Template) orderingOf(built []byte) ordering {
	var o ordering
	objects, _ := manifest.Parse(t.File, built) // the proof has parsed them
	idOf := func(object manifest.Object) manifest.ID { return object.ID }
	if !slices.Equal(slice.Map(objects, idOf), slice.Map(patch.Manifests(t.Objects), idOf)) {
		o.reordered = 1
	}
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
		o.warnings = append(o.warnings, problem.Then("give all its uses a default, or none").AsWarning())
	}
	return o
}

// firstUses returns the first use of each variable in a text with stand-ins.
func (t *Template) firstUses(text string) []*placeholder.Use {
	for standIn, piece := range t.Replace {
		text = strings.ReplaceAll(text, standIn, piece)
	}
	uses := slice.Filter(placeholder.Uses(text), func(use *placeholder.Use) bool { return !use.Nested })
	byName := grouped(uses, func(use *placeholder.Use) string { return use.Name })
	return slice.Map(byName, func(uses []*placeholder.Use) *placeholder.Use { return uses[0] })
}

// noteQuotes notes whether a template needs quotes: keep, and warns where even that does not keep them.
func (r *Result) noteQuotes(t *Template, checked patch.CheckResult) {
	for _, note := range checked.Requoted {
		problem := finding.In(t.File, "%s of %s gets different quotes in the build, even with quotes: keep", note.Path, note.ID)
		r.Warnings = append(r.Warnings, problem.Then("check that the value's type does not depend on its quotes").AsWarning())
	}
	r.Warnings = append(r.Warnings, t.escapedTexts()...)
	hasQuotes := slices.ContainsFunc(t.Objects, func(o patch.Object) bool { return patch.HasQuotedVariable(o.Node) })
	r.QuotesMatter = r.QuotesMatter || hasQuotes
}

// escapedTexts warns of each block of text with a variable that kustomize prints in quotes.
func (t *Template) escapedTexts() []*finding.Finding {
	var warnings []*finding.Finding
	for _, o := range t.Objects {
		manifest.Walk(o.Node, func(_ manifest.Path, node *yaml.Node) {
			endsLineInSpace := strings.Contains(node.Value+"\n", " \n")
			if node.Style&yaml.LiteralStyle != 0 && endsLineInSpace && len(placeholder.Uses(node.Value)) > 0 {
				problem := finding.At(manifest.PosOf(t.File, node),
					"a line of this text ends in a space, so kustomize prints it in quotes, where a value with a quote or a backslash breaks it")
				warnings = append(warnings, problem.Then("remove the space in the new source").AsWarning())
			}
		})
	}
	return warnings
}
