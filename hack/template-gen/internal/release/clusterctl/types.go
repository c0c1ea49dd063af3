package clusterctl

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// checkNamespaceReferences checks the kinds that clusterctl decodes in order to move them to the target namespace.
func (f *file) checkNamespaceReferences(object manifest.Object) {
	switch object.ID.Kind {
	case "RoleBinding", "ClusterRoleBinding":
		f.checkTypes(object)
	case "Certificate":
		f.checkFields(object, map[string]*spec.Schema{"spec.dnsNames": spec.ArrayProperty(spec.StringProperty())})
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "CustomResourceDefinition":
		f.checkTypes(object)
		const annotation = "cert-manager.io/inject-ca-from"
		if from := manifest.Get(object.Node, "metadata", "annotations", annotation); from != nil && !hasVariable(from) && strings.Count(from.Value, "/") != 1 {
			f.report(from, "clusterctl cannot read the annotation %s of %s", annotation, describe(object)).Then("write it as NAMESPACE/CERTIFICATE")
		}
	}
}

// checkCluster checks the fields of a Cluster that templates fill in most often. clusterctl
// decodes the whole Cluster to find its class, and lint checks all of it against the CRD.
func (f *file) checkCluster(object manifest.Object) {
	text, number := spec.StringProperty(), spec.Int32Property()
	workers := spec.ArrayProperty(new(spec.Schema).Typed("object", "").SetProperty("replicas", *number).SetProperty("name", *text).SetProperty("class", *text))
	f.checkFields(object, map[string]*spec.Schema{
		"metadata.name": text, "metadata.labels": spec.MapProperty(text), "metadata.annotations": spec.MapProperty(text),
		"spec.clusterNetwork.pods.cidrBlocks": spec.ArrayProperty(text), "spec.clusterNetwork.services.cidrBlocks": spec.ArrayProperty(text),
		"spec.clusterNetwork.apiServerPort": number, "spec.controlPlaneEndpoint.port": number,
		"spec.topology.version": text, "spec.topology.controlPlane.replicas": number,
		"spec.topology.workers.machineDeployments": workers, "spec.topology.workers.machinePools": workers,
	})
}

func (f *file) checkFields(object manifest.Object, types map[string]*spec.Schema) {
	for _, field := range slices.Sorted(maps.Keys(types)) {
		at := manifest.Path(strings.Split(field, "."))
		f.checkType(object, at, at.In(object.Node), types[field])
	}
}

// checkTypes finds the values that do not fit the Go type which clusterctl decodes the object into.
func (f *file) checkTypes(object manifest.Object) {
	if known := openapi.SchemaForResourceType(kyaml.TypeMeta{APIVersion: object.APIVersion, Kind: object.ID.Kind}); known != nil {
		f.checkType(object, nil, object.Node, known.Schema)
	}
}

func (f *file) checkType(object manifest.Object, at manifest.Path, node *yaml.Node, schema *spec.Schema) {
	if ref := schema.Ref.String(); strings.HasSuffix(ref, ".Quantity") || strings.HasSuffix(ref, ".IntOrString") {
		return // the schema calls these strings, but they take numbers too
	} else if ref != "" {
		schema, _ = openapi.Resolve(&schema.Ref, openapi.Schema())
	}
	if schema == nil || len(schema.Type) != 1 || manifest.IsNull(node) || hasVariable(node) && node.Style == 0 {
		return
	}
	want, got := strings.Replace(schema.Type[0], "integer", "number", 1), map[yaml.Kind]string{yaml.MappingNode: "object", yaml.SequenceNode: "array"}[node.Kind]
	if got == "" {
		got = manifest.ScalarOf(node).Type
	}
	if got != want && !strings.HasPrefix(got, "!") {
		words := strings.NewReplacer("object", "map", "array", "list")
		next := "write it as a " + words.Replace(want)
		if want == "string" && node.Kind == yaml.ScalarNode {
			next = "put the value in quotes"
		}
		f.report(node, "clusterctl cannot read %s: %s is a %s and must be a %s", describe(object), at, words.Replace(got), words.Replace(want)).Then("%s", next)
		return
	}
	for i, item := range manifest.Items(node) {
		if schema.Items != nil && schema.Items.Schema != nil {
			f.checkType(object, at.Index(i), item, schema.Items.Schema)
		}
	}
	for key, value := range manifest.Fields(node) {
		if property, known := schema.Properties[key.Value]; known {
			f.checkType(object, at.Key(key.Value), value, &property)
		} else if other := cmp.Or(schema.AdditionalProperties, &spec.SchemaOrBool{}).Schema; other != nil {
			f.checkType(object, at.Key(key.Value), value, other)
		}
	}
}
