package rules

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

var _ = register(Rule{
	Name:        "ref-kind",
	Severity:    finding.Warning,
	Description: "A reference to a template where Cluster API needs an object, or the reverse",
	each:        wrongReferenceKinds,
})

// copiesTemplates says whether a kind makes a copy of what it refers to for each Machine, or uses it as it is.
var copiesTemplates = map[string]bool{
	"MachineDeployment": true, "MachineSet": true, "KubeadmControlPlane": true,
	"Cluster": false, "Machine": false, "MachinePool": false,
}

func wrongReferenceKinds(t *project.Template) (found []*finding.Finding) {
	for _, r := range referencesIn(t) {
		needsTemplate, isKnown := copiesTemplates[r.from.ID.Kind]
		plain, isTemplate := strings.CutSuffix(r.kind, "Template")
		// If the template lacks the object, dangling-ref says so.
		if !isKnown || needsTemplate == isTemplate || r.isRemediation() || project.HasVariable(r.kind) || !t.Has(r.kind, r.name) {
			continue
		}
		needed := plain
		if needsTemplate {
			needed += "Template"
		}
		found = append(found, finding.At(r.from.Pos(r.path.Key("kind")), "%s names a %s, and a %s needs a %s", r.field(), r.kind, r.from.ID.Kind, needed).
			Then("turn the object into a %s, and change the kind here", needed).Marking(r.kind))
	}
	return found
}
