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
	first, name := map[manifest.ID]*project.Object{}, manifest.Path{"metadata", "name"}
	for _, o := range t.Objects {
		earlier := first[o.ID]
		switch {
		case o.ID.Name == "" || o.HasGap() || manifest.Get(o.Node, name...).Kind != yaml.ScalarNode:
		case earlier == nil:
			first[o.ID] = o
		case !manifest.Equal(earlier.Node, o.Node):
			found = append(found, finding.At(o.Pos(name),
				"the template has the %s %q twice, and this one overwrites the first", o.ID.Kind, o.ID.Name).
				Then("rename or remove one of the two").Marking(o.ID.Name).Noting(earlier.Pos(name), "the first is here"))
		}
	}
	return found
}
