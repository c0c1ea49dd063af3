package topology

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

// createdObject returns the object that the controller would create from a draft. It shares its values with the draft.
func (r *clusterRun) createdObject(use templateUse, d *draft) manifest.Object {
	kind, spec := use.text("kind"), entries{"template": manifest.Get(d.root, "spec", "template")}.node()
	metadata := entries{"name": quoted("patched")}
	if use.info.BecomesObject {
		kind = strings.TrimSuffix(kind, "Template")
		spec = manifest.Get(d.root, "spec", "template", "spec")
		if manifest.IsNull(spec) {
			spec = ensureMapping(d.root, "spec", "template", "spec")
		}
		for _, field := range []string{"labels", "annotations"} {
			metadata[field] = manifest.Get(d.root, "spec", "template", "metadata", field)
		}
	}
	object := manifest.NewObject(entries{
		"apiVersion": quoted(use.text("apiVersion")), "kind": quoted(kind), "metadata": metadata.node(), "spec": spec,
	}.node())
	if use.info.Role == capi.ControlPlane {
		r.addControlPlaneFields(object)
	}
	return object
}

// addControlPlaneFields sets what the controller sets on a control plane, whatever the patches did.
func (r *clusterRun) addControlPlaneFields(controlPlane manifest.Object) {
	schema := r.schemaFor(controlPlane)
	set := func(value *yaml.Node, path ...string) {
		path = slices.Concat([]string{"spec"}, path)
		if value != nil && (schema == nil || schema.TypeAt(path) != "") {
			setAt(controlPlane.Node, path, value)
		}
	}
	set(r.version(), "version")
	set(r.replicas(r.topology.get("controlPlane")), "replicas")
	machines := r.controlPlaneRef(capi.MachineInfrastructure)
	if !machines.isSet() {
		return
	}
	for _, contract := range capi.Versions { // the schema shows which one the provider follows
		reference := entries{"kind": quoted(machines.text("kind")), "name": quoted("patched")}
		if contract.HasObjectRefs {
			reference["apiVersion"] = quoted(machines.text("apiVersion"))
		} else {
			group, _, _ := strings.Cut(machines.text("apiVersion"), "/")
			reference["apiGroup"] = quoted(group)
		}
		set(reference.node(), contract.Path(capi.ControlPlaneMachines)...)
	}
}
