package rules

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

var _ = register(Rule{
	Name:        "health-check",
	Severity:    finding.Warning,
	Description: "A MachineHealthCheck that selects no Machine of its template",
	each:        idleHealthChecks,
})

// idleHealthChecks looks only at the checks for workers. Cluster API itself labels the Machines of a control plane.
func idleHealthChecks(t *project.Template) (found []*finding.Finding) {
	deployments := t.OfKind("MachineDeployment")
	if len(deployments) == 0 || len(t.Clusters()) == 0 {
		return nil
	}
	for _, check := range t.OfKind("MachineHealthCheck") {
		at := manifest.Path{"spec", "selector", "matchLabels"}
		selector := at.In(check.Node)
		if !check.IsClusterAPI() || manifest.Get(selector, capi.ControlPlaneLabel) != nil {
			continue
		}
		for key, value := range manifest.Fields(selector) {
			if !someMachineMayHave(t, key.Value, value.Value) {
				found = append(found, finding.At(check.Pos(at.Key(key.Value)),
					"the MachineHealthCheck %q selects no Machine of the template", check.ID.Name).
					Then("select a label that is in a MachineDeployment's spec.template.metadata.labels").
					Marking(key.Value))
			}
		}
	}
	return found
}

// machineLabels are the places where an object has the labels of Machines.
var machineLabels = []manifest.Path{
	{"spec", "template", "metadata", "labels"},
	{"spec", "machineTemplate", "metadata", "labels"},
	{"metadata", "labels"},
}

func someMachineMayHave(t *project.Template, key, value string) bool {
	if key == capi.DeploymentNameLabel {
		return slices.ContainsFunc(t.OfKind("MachineDeployment"), func(o *project.Object) bool {
			return mayBeSame(o.ID.Name, value)
		})
	}
	if domain, _, _ := strings.Cut(key, "/"); capi.IsFamily(domain) || placeholder.Has(key) { // Cluster API sets it
		return true
	}
	for _, o := range t.Objects {
		for _, at := range machineLabels {
			labels := at.In(o.Node)
			if labels == nil || at[0] == "metadata" && !o.Is(capi.Machine) {
				continue
			}
			label := manifest.Get(labels, key)
			if o.HasGap() || placeholder.Has(labels.Value) || label != nil && mayBeSame(label.Value, value) {
				return true
			}
		}
	}
	return false
}
