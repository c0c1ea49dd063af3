package rules

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

var _ = register(Rule{
	Name:        "delete-all",
	Severity:    finding.Warning,
	Description: "A delete patch with an empty `target`, which deletes every object",
	each:        deletesOfAll,
})

func deletesOfAll(t *project.Template) (found []*finding.Finding) {
	for _, s := range t.Trace.Selections {
		if s.Selector != (types.Selector{}) || s.Step.Target == nil || s.Step.Source == nil {
			continue
		}
		for _, patch := range manifest.Objects(s.Step.Source.Documents) {
			if manifest.Text(patch.Node, "$patch") == "delete" {
				found = append(found, finding.At(s.Pos,
					"an empty target matches every object, so this patch deletes them all").
					Then("remove the target, so that the patch deletes only the %s", patch.ID).Marking("{}"))
			}
		}
	}
	return found
}
