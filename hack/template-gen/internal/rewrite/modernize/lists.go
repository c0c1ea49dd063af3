package modernize

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// convertLists converts the fields that kustomize applies right after their successors.
func (c *conversion) convertLists(file string) {
	for _, m := range []move{
		{from: basesField, to: "resources", keepsEmpty: true, split: moveAll(unchanged)},
		{from: imageTagsField, to: "images", keepsEmpty: true, split: moveAll(unchanged)},
		{from: commonLabelsField, to: "labels", split: asLabelsEntry},
	} {
		if c.has(file, m.from) {
			c.moveOrLeave(file, m)
		}
	}
}

func (c *conversion) moveOrLeave(file string, m move) {
	harm := c.tryMove(file, m)
	switch {
	case harm == nil:
	case isRepeated(parse(c.text(file)), m.from):
		c.leave(finding.In(file, "%s stays, because it is written twice, and kustomize reads only the last", m.from).
			Then("delete the other one, and run the command again"), m.from)
	default:
		problem := finding.In(file, "%s stays, because its entries do not do the same under %s", m.from, m.to)
		c.leave(noting(problem, harm).Then("move them by hand, and compare the outputs"), m.from)
	}
}

func isRepeated(root *yaml.Node, field string) bool {
	last, _ := edit.Field(root, field)
	first, _ := manifest.Field(root, last.Value)
	return first != last
}

func asLabelsEntry(file *edit.File, pairs *yaml.Node) (moved, kept []*yaml.Node) {
	if len(pairs.Content) == 0 {
		return nil, nil
	}
	firstKey := manifest.String("includeSelectors")
	if root := file.Documents[0]; edit.Value(root, "labels") != nil {
		oldKey, _ := edit.Field(root, commonLabelsField)
		firstKey = edit.InPlaceOf(oldKey, firstKey.Value) // for the comments above it
	}
	entry := manifest.Map(firstKey, edit.Bool(true), manifest.String("pairs"), pairs)
	// Above a new entry, the editor would gather all the comments that stand among the pairs.
	entry.Line, entry.Column = pairs.Line, pairs.Column+1
	return []*yaml.Node{entry}, nil
}
