package clusterctl

import (
	"encoding/json"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
	admission "k8s.io/api/admissionregistration/v1"
	apps "k8s.io/api/apps/v1"
	rbac "k8s.io/api/rbac/v1"
	extensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// decodedKind is a kind that clusterctl decodes into a Go type, to change its namespace or its images.
// clusterctl goes by the kind's name alone, so it fails on a kind of that name from another API group.
type decodedKind struct {
	goType     reflect.Type
	apiVersion string
	hasBeta    bool // clusterctl also reads v1beta1, whose fields are not checked here
}

var decodedKinds = map[string]decodedKind{
	"Deployment":                     {reflect.TypeFor[apps.Deployment](), "apps/v1", false},
	"DaemonSet":                      {reflect.TypeFor[apps.DaemonSet](), "apps/v1", false},
	"RoleBinding":                    {reflect.TypeFor[rbac.RoleBinding](), "rbac.authorization.k8s.io/v1", false},
	"ClusterRoleBinding":             {reflect.TypeFor[rbac.ClusterRoleBinding](), "rbac.authorization.k8s.io/v1", false},
	"MutatingWebhookConfiguration":   {reflect.TypeFor[admission.MutatingWebhookConfiguration](), "admissionregistration.k8s.io/v1", true},
	"ValidatingWebhookConfiguration": {reflect.TypeFor[admission.ValidatingWebhookConfiguration](), "admissionregistration.k8s.io/v1", true},
	"CustomResourceDefinition":       {reflect.TypeFor[extensions.CustomResourceDefinition](), "apiextensions.k8s.io/v1", true},
}

// certificate has the one field of cert-manager's Certificate that clusterctl reads.
type certificate struct {
	Spec struct{ DNSNames []string }
}

// cluster has the fields of a Cluster that templates set most often. clusterctl decodes
// the whole Cluster to find its class, and lint checks all of it against the CRD.
type cluster struct {
	Metadata meta.ObjectMeta
	Spec     struct {
		Paused         bool
		ClusterNetwork struct {
			APIServerPort  int
			ServiceDomain  string
			Pods, Services struct{ CIDRBlocks []string }
		}
		ControlPlaneEndpoint struct {
			Host string
			Port int
		}
		ControlPlaneRef, InfrastructureRef struct{ Kind, Name string }
		Topology                           struct {
			Version      string
			ClassRef     struct{ Name, Namespace string }
			ControlPlane struct{ Replicas int }
			Variables    []struct{ Name string }
			Workers      struct {
				MachineDeployments, MachinePools []struct {
					Name, Class string
					Replicas    int
				}
			}
		}
	}
}

// checkNamespaceReferences checks the kinds that clusterctl decodes in order to move them to the target namespace.
func (f *file) checkNamespaceReferences(object manifest.Object) {
	switch object.ID.Kind {
	case "RoleBinding", "ClusterRoleBinding":
		f.checkDecodes(object)
	case "Certificate":
		f.checkType(object, nil, object.Node, reflect.TypeFor[certificate]())
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "CustomResourceDefinition":
		f.checkDecodes(object)
		const annotation = "cert-manager.io/inject-ca-from"
		if from := manifest.Get(object.Node, "metadata", "annotations", annotation); from != nil && !hasVariable(from) && strings.Count(from.Value, "/") != 1 {
			f.report(from, "clusterctl cannot read the annotation %s of %s", annotation, describe(object)).Then("write it as NAMESPACE/CERTIFICATE")
		}
	}
}

// checkDecodes checks the apiVersion and the values of an object whose kind is one of decodedKinds.
func (f *file) checkDecodes(object manifest.Object) {
	kind := decodedKinds[object.ID.Kind]
	switch version := object.APIVersion; {
	case version == kind.apiVersion:
		f.checkType(object, nil, object.Node, kind.goType)
	case kind.hasBeta && version == kind.apiVersion+"beta1", strings.Contains(version, placeholder):
	default:
		f.report(object.Node, "clusterctl cannot read %s with the apiVersion %.100q", describe(object), version).Then("use apiVersion: %s", kind.apiVersion)
	}
}

// checkType reports the values at and below node that do not fit a Go type.
func (f *file) checkType(object manifest.Object, at manifest.Path, node *yaml.Node, want reflect.Type) {
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	hasOwnFormat := want == reflect.TypeFor[[]byte]() || reflect.PointerTo(want).Implements(reflect.TypeFor[json.Unmarshaler]())
	if manifest.IsNull(node) || hasVariable(node) && (node.Style == 0 || hasOwnFormat) {
		return
	}
	if got, sample := asJSON(node); json.Unmarshal(sample, reflect.New(want).Interface()) != nil {
		problem := f.report(node, "clusterctl cannot read %s: %s is a %s and must be %s", describe(object), at, got, describeType(want))
		if problem.Then("correct the value"); want.Kind() == reflect.String && node.Kind == yaml.ScalarNode {
			problem.Then("put the value in quotes")
		}
		return
	}
	if hasOwnFormat {
		return
	}
	for i, item := range manifest.Items(node) {
		f.checkType(object, at.Index(i), item, want.Elem())
	}
	for key, value := range manifest.Fields(node) {
		if field := fieldType(want, key.Value); field != nil {
			f.checkType(object, at.Key(key.Value), value, field)
		}
	}
}

// asJSON returns the name of a node's type, and its JSON. A map or a list is given without its content.
func asJSON(node *yaml.Node) (typeName string, sample []byte) {
	switch scalar := manifest.ScalarOf(node); {
	case node.Kind == yaml.MappingNode:
		return "map", []byte("{}")
	case node.Kind == yaml.SequenceNode:
		return "list", []byte("[]")
	case scalar.Type == "number" || scalar.Type == "boolean":
		return scalar.Type, []byte(scalar.Value)
	case scalar.Type != "string": // a tag such as !!binary
		return scalar.Type, []byte("null")
	}
	sample, _ = json.Marshal(node.Value) // a string always encodes
	return "string", sample
}

// fieldType returns the type of a key in a map or a struct, or nil if there is no such field.
func fieldType(parent reflect.Type, key string) reflect.Type {
	if parent.Kind() == reflect.Map {
		return parent.Elem()
	}
	for field := range parent.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			if inlined := fieldType(field.Type, key); inlined != nil {
				return inlined
			}
		case name == key, name == "" && strings.EqualFold(field.Name, key):
			return field.Type
		}
	}
	return nil
}

func describeType(want reflect.Type) string {
	switch kind := want.Kind(); {
	case want == reflect.TypeFor[[]byte]():
		return "base64"
	case want == reflect.TypeFor[resource.Quantity]():
		return "a quantity, such as 100m or 1Gi"
	case want == reflect.TypeFor[intstr.IntOrString]():
		return "a whole number or a string"
	case want == reflect.TypeFor[meta.Time]():
		return "a time, such as 2024-01-02T15:04:05Z"
	case kind == reflect.String:
		return "a string"
	case kind == reflect.Bool:
		return "a boolean"
	case kind == reflect.Slice:
		return "a list"
	case kind == reflect.Float64:
		return "a number"
	case kind == reflect.Map, kind == reflect.Struct:
		return "a map"
	}
	return "a whole number"
}
