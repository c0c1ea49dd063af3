package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// file converts a file of whole objects.
func (c *converter) file(file *edit.File, list func(*finding.Finding)) {
	defer c.classes.Enter(file)()
	for i, document := range file.Documents {
		if document.Kind == yaml.ScalarNode {
			for _, problem := range c.leftovers(document.Value) {
				problem.Pos = file.Pos(document.Line + problem.Pos.Line - 1)
				list(problem)
			}
			continue
		}
		if glued := manifest.GluedSeparator("", document); glued != nil && c.hasOldVersion(document) {
			list(finding.At(file.Pos(glued.Pos.Line),
				"the --- is glued to the end of this line, so the objects around it were not converted").
				Marking(glued.Mark).Then("put the --- on a line of its own, and run convert again"))
			continue
		}
		if kind := c.Rules.Old(document); kind == nil || checkText(kind, file, i, list) {
			c.document(document, reportIn(file, list))
		}
	}
}

func (c *converter) hasOldVersion(node *yaml.Node) bool {
	return c.mentionsOld(node.Value) || slices.ContainsFunc(node.Content, c.hasOldVersion)
}

// checkText lists the lines of an object that the rules do not see. It returns false if the
// object must stay as it is, because a field that moves could leave its if or its loop.
func checkText(kind *fieldrules.Kind, file *edit.File, index int, list func(*finding.Finding)) (canConvert bool) {
	document := file.Documents[index]
	gaps := slice.Filter(file.Gaps, func(gap edit.Gap) bool {
		isInNext := index+1 < len(file.Documents) && gap.Line > file.Documents[index+1].Line
		return gap.Line >= document.Line && !isInNext && (gap.Line <= lastLine(document) || !gap.IsLogic)
	})
	if logic := slice.Find(gaps, func(gap edit.Gap) bool { return gap.IsLogic }); logic.IsLogic {
		list(finding.At(file.Pos(logic.Line),
			"this %s has a condition or a loop among its fields, so it was not converted", kind.Name).
			Then("convert it to %s by hand", kind.To))
		return false
	}
	for _, problem := range manifest.DuplicateKeys("", document) {
		list(finding.At(file.Pos(problem.Pos.Line),
			"this key of a %s is given twice, so only the first was converted", kind.Name).
			Then("merge the two, and check that the result has the form of %s", kind.To))
	}
	isAmongUnchanged := func(gap edit.Gap) bool { return kind.LeavesAlone(fieldAround(document, gap.Line)) }
	for _, gap := range slice.Without(gaps, isAmongUnchanged) {
		list(finding.At(file.Pos(gap.Line),
			"this line of a %s is filled in later, so what it stands for was not converted", kind.Name).
			Then("check that it is still in the right place, and that it gives the fields of %s", kind.To))
	}
	return true
}

// fieldAround returns the deepest field that starts above a line and goes on below it.
func fieldAround(node *yaml.Node, line int) manifest.Path {
	for key, value := range manifest.Fields(node) {
		if key.Line < line && line < lastLine(value) {
			return slices.Concat(manifest.Path{key.Value}, fieldAround(value, line))
		}
	}
	return nil
}

func lastLine(node *yaml.Node) (line int) {
	for each := range manifest.Nodes(node) {
		line = max(line, each.Line)
	}
	return line
}

// reportIn lists the problems that concern a value which is written in a file.
func reportIn(file *edit.File, list func(*finding.Finding)) fieldrules.Report {
	return func(value *yaml.Node, problem *finding.Finding) {
		if !edit.IsNew(value) {
			problem.Pos = file.Pos(value.Line)
			list(problem)
		}
	}
}
