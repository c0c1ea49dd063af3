package topology

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

// asStored returns a copy of a template as the controller would hand it to the patches.
func (r *clusterRun) asStored(template manifest.Object, becomesObject bool) *yaml.Node {
	node := template.Node
	if schema := r.schemaFor(template); schema != nil {
		node = schema.Default(node)
	}
	node = manifest.Expand(node)
	if isOldKubeadm(template) {
		addKubeadmStructs(node, capi.KindOf(template))
	}
	if becomesObject { // the controller puts its own labels and annotations there first
		ensureMapping(node, "spec", "template", "metadata", "labels")
		ensureMapping(node, "spec", "template", "metadata", "annotations")
	}
	return node
}

func isKubeadm(template manifest.Object) bool { return capi.KindOf(template).KubeadmPath() != nil }

// isOldKubeadm reports whether a kubeadm template is changed by being stored in the newest API version.
func isOldKubeadm(template manifest.Object) bool {
	return isKubeadm(template) && capi.VersionOf(template).KeepsEmptyFields
}

// kubeadmStructs are the fields of v1beta1's KubeadmConfigSpec that are Go structs and not
// pointers. Conversion writes each as {} if its parent exists, and real classes rely on that.
var kubeadmStructs = []string{
	"clusterConfiguration.apiServer", "clusterConfiguration.controllerManager", "clusterConfiguration.scheduler",
	"clusterConfiguration.etcd", "clusterConfiguration.dns", "clusterConfiguration.networking",
	"initConfiguration.nodeRegistration", "initConfiguration.localAPIEndpoint",
	"joinConfiguration.nodeRegistration", "joinConfiguration.discovery",
	"joinConfiguration.controlPlane.localAPIEndpoint",
}

func addKubeadmStructs(template *yaml.Node, kind capi.Kind) {
	ensureMapping(template, "spec", "template", "metadata")
	config := ensureMapping(template, "spec", "template", "spec")
	if kind == capi.KubeadmControlPlaneTemplate {
		if manifest.Get(config, "machineTemplate") != nil {
			ensureMapping(config, "machineTemplate", "metadata")
		}
		config = ensureMapping(config, "kubeadmConfigSpec")
	}
	for _, field := range kubeadmStructs {
		keys := strings.Split(field, ".")
		if parent := manifest.Get(config, keys[:len(keys)-1]...); !manifest.IsNull(parent) {
			ensureMapping(config, keys...)
		}
	}
}

// droppedByConversion returns the empty lists and objects of a v1beta1 kubeadm template that do
// not survive being stored as v1beta2. They are left in, since older releases may keep them.
func droppedByConversion(template manifest.Object, stored *yaml.Node) map[*yaml.Node]bool {
	dropped := map[*yaml.Node]bool{}
	if !isOldKubeadm(template) {
		return dropped
	}
	manifest.Walk(capi.KindOf(template).KubeadmPath().In(stored), func(path manifest.Path, node *yaml.Node) {
		if len(path) > 0 && !slices.Contains(kubeadmStructs, path.String()) {
			key := path[len(path)-1]
			dropped[node] = key != "taints" && key != "controlPlane" && isEmpty(node)
		}
	})
	return dropped
}

// whyItMayExist says what could add a field that a template's file lacks, or "" if nothing could.
func (r *clusterRun) whyItMayExist(template manifest.Object, missing manifest.Path) string {
	if isKubeadm(template) {
		defaulted := []string{"format", "imagePullPolicy", "rolloutStrategy"}
		if isOldKubeadm(template) && slices.Contains(defaulted, missing[len(missing)-1]) {
			return "Cluster API before v1.11 adds this field by default"
		}
		return ""
	}
	schema := r.schemaFor(template)
	switch {
	case schema == nil:
		return "its CRD may add the field by default; list the CRD under `schemas` to find out"
	case schema.TypeAt(missing) == "object":
		return "the patch works only if a webhook of the provider adds this object"
	}
	return ""
}
