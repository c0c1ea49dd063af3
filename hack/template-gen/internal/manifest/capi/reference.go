package capi

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Reference is a field that names another object.
type Reference struct {
	Path manifest.Path
	Node *yaml.Node
}

// Target returns the object that is named. Its namespace is empty unless the reference gives one.
func (r Reference) Target() manifest.ID {
	return manifest.ID{
		Group:     cmp.Or(manifest.GroupOf(manifest.Text(r.Node, "apiVersion")), manifest.Text(r.Node, "apiGroup")),
		Kind:      manifest.Text(r.Node, "kind"),
		Namespace: manifest.Text(r.Node, "namespace"),
		Name:      manifest.Text(r.Node, "name"),
	}
}

// Field returns the key that holds the reference, such as infrastructureRef.
func (r Reference) Field() string { return r.Path[len(r.Path)-1] }

// IsRemediation reports whether it names the template that a health check remediates with.
func (r Reference) IsRemediation() bool {
	return slices.ContainsFunc(r.Path, func(key string) bool { return strings.HasPrefix(key, "remediation") })
}

// referenceFields name an object that comes with the cluster. An identity or a Secret
// is expected to exist already, so identityRef and the like are not here.
var referenceFields = []string{
	"infrastructureRef", "controlPlaneRef", "configRef", "infrastructureTemplate", "remediationTemplate", "templateRef",
}

// References returns the references in an object of Cluster API or of a provider.
func References(object manifest.Object) (references []Reference) {
	if !IsFamily(object.ID.Group) {
		return nil
	}
	manifest.Walk(object.Node, func(at manifest.Path, node *yaml.Node) {
		if len(at) < 2 || at[0] != "spec" {
			return
		}
		field := at[len(at)-1]
		isReference := slices.Contains(referenceFields, field) || field == "ref" && ClusterClass.Is(object)
		if isReference && !isPlainData(at) {
			references = append(references, Reference{slices.Clone(at), node})
		}
	})
	return references
}

// isPlainData reports whether a path leads into data that an object only carries, such as a patch's value.
func isPlainData(at manifest.Path) bool {
	return slices.Contains(at, "jsonPatches") || slices.Contains(at, "variables") || at[1] == "resources"
}

// NeedsTemplates reports whether a kind copies what it refers to for each Machine, or uses the object as it is.
func (k Kind) NeedsTemplates() (needs, isKnown bool) {
	switch k {
	case MachineDeployment, MachineSet, KubeadmControlPlane:
		return true, true
	case Cluster, Machine, MachinePool:
		return false, true
	}
	return false, false
}
