package rules

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

var _ = register(Rule{
	Name:        "duplicate-object",
	Severity:    finding.Warning,
	Description: "Two objects with the same kind and name in one template",
	each:        duplicateObjects,
})

// duplicateObjects matters for hand-written and joined templates, since one kustomize build refuses such objects.
func duplicateObjects(t *project.Template) (found []*finding.Finding) {
	first := map[manifest.ID]*project.Object{}
	for _, o := range t.Objects {
		earlier := first[o.ID]
		switch {
		case o.ID.Name == "" || o.HasGap() || namePath.In(o.Node).Kind != yaml.ScalarNode:
		case earlier == nil:
			first[o.ID] = o
		case !manifest.Equal(earlier.Node, o.Node):
			const cause = "the template has the %s %q twice, and this one overwrites the first"
			found = append(found, finding.At(o.Pos(namePath), cause, o.ID.Kind, o.ID.Name).Marking(o.ID.Name).
				Then("rename or remove one of the two").Noting(earlier.Pos(namePath), "the first is here"))
		}
	}
	return found
}
