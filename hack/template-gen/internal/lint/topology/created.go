package topology

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// createdObject returns the object that the controller would create from a draft. It shares its values with the draft.
func (r *clusterRun) createdObject(use templateUse, d *draft) manifest.Object {
	kind, spec := use.text("kind"), entries{"template": manifest.Get(d.root, "spec", "template")}.node()
	metadata := entries{"name": quoted("patched")}
	if use.becomesObject {
		kind = strings.TrimSuffix(kind, "Template")
		if spec = manifest.Get(d.root, "spec", "template", "spec"); manifest.IsNull(spec) {
			spec = ensureMapping(d.root, "spec", "template", "spec")
		}
		for _, field := range []string{"labels", "annotations"} {
			metadata[field] = manifest.Get(d.root, "spec", "template", "metadata", field)
		}
	}
	object := manifest.NewObject(entries{"apiVersion": quoted(use.text("apiVersion")), "kind": quoted(kind), "metadata": metadata.node(), "spec": spec}.node())
	if use.role == "controlPlane" {
		r.addControlPlaneFields(object)
	}
	return object
}

// addControlPlaneFields sets what the controller sets on a control plane, whatever the patches did.
func (r *clusterRun) addControlPlaneFields(controlPlane manifest.Object) {
	schema := r.env.Server.SchemaOf(controlPlane.APIVersion, controlPlane.ID.Kind)
	set := func(value *yaml.Node, path ...string) {
		path = slices.Concat([]string{"spec"}, path)
		if last := len(path) - 1; value != nil && (schema == nil || schema.TypeAt(path) != "") {
			setField(ensureMapping(controlPlane.Node, path[:last]...), path[last], value)
		}
	}
	set(r.version(), "version")
	set(r.replicas(r.topology.get("controlPlane")), "replicas")
	if machines := r.controlPlaneMachineRef(); machines.isSet() { // v1beta1's contract has the first field, and v1beta2's the second
		apiVersion, kind, name := machines.text("apiVersion"), quoted(machines.text("kind")), quoted("patched")
		group, _, _ := strings.Cut(apiVersion, "/")
		set(entries{"apiVersion": quoted(apiVersion), "kind": kind, "name": name}.node(), "machineTemplate", "infrastructureRef")
		set(entries{"apiGroup": quoted(group), "kind": kind, "name": name}.node(), "machineTemplate", "spec", "infrastructureRef")
	}
}
