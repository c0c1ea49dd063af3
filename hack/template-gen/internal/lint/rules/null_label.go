package rules

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

var _ = register(Rule{
	Name:        "null-label",
	Severity:    finding.Warning,
	Description: "A label or annotation that was set to `null`, and became the text \"null\"",
	each:        nullLabels,
})

// nullLabels looks only at an object's own metadata, which kustomize handles as maps of strings.
func nullLabels(t *project.Template) (found []*finding.Finding) {
	for _, o := range t.Objects {
		for _, field := range []string{"labels", "annotations"} {
			for key, value := range manifest.Fields(manifest.Get(o.Node, "metadata", field)) {
				if manifest.IsNull(value) || value.Value != "~" && !strings.EqualFold(value.Value, "null") {
					continue
				}
				write := o.LastWrite(manifest.Path{"metadata", field, key.Value})
				if write.Source == nil || !manifest.IsNull(write.Source) {
					continue
				}
				next := "leave it out, or write its value in quotes"
				if write.Step != nil && write.Step.Kind != loop.Resource {
					next = "remove it with a JSON patch (op: remove), or with a merge patch that has no target"
				}
				found = append(found, finding.At(write.Pos,
					"kustomize turns this null into the text %q, so the %s %s stays",
					value.Value, strings.TrimSuffix(field, "s"), key.Value).
					Then("%s", next).Marking(value.Value))
			}
		}
	}
	return found
}
