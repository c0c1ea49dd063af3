package clusterctl

import (
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
	admission "k8s.io/api/admissionregistration/v1"
	apps "k8s.io/api/apps/v1"
	rbac "k8s.io/api/rbac/v1"
	extensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// TypeCheck returns the values below a node that cannot be decoded into a Go type, whatever their variables are.
type TypeCheck func(node *yaml.Node, goType reflect.Type) []WrongType

// WrongType is one such value.
type WrongType struct {
	Path        manifest.Path
	Cause, Next string // the cause continues a sentence that starts with the path
}

const crdKind = "CustomResourceDefinition"

// decodedKind is a kind that clusterctl decodes into a Go type, to change its namespace or its images.
// clusterctl goes by the kind's name alone, so it fails on a kind of that name from another API group.
type decodedKind struct {
	goType     reflect.Type
	apiVersion string
	hasBeta    bool // clusterctl also reads v1beta1, whose fields are not checked here
}

const (
	admissionV1 = "admissionregistration.k8s.io/v1"
	rbacV1      = "rbac.authorization.k8s.io/v1"
)

var decodedKinds = map[string]decodedKind{
	"Deployment":                     {reflect.TypeFor[apps.Deployment](), "apps/v1", false},
	"DaemonSet":                      {reflect.TypeFor[apps.DaemonSet](), "apps/v1", false},
	"RoleBinding":                    {reflect.TypeFor[rbac.RoleBinding](), rbacV1, false},
	"ClusterRoleBinding":             {reflect.TypeFor[rbac.ClusterRoleBinding](), rbacV1, false},
	"MutatingWebhookConfiguration":   {reflect.TypeFor[admission.MutatingWebhookConfiguration](), admissionV1, true},
	"ValidatingWebhookConfiguration": {reflect.TypeFor[admission.ValidatingWebhookConfiguration](), admissionV1, true},

	crdKind: {reflect.TypeFor[extensions.CustomResourceDefinition](), "apiextensions.k8s.io/v1", true},
}

// certificate has the one field of cert-manager's Certificate that clusterctl reads.
type certificate struct {
	Spec struct {
		DNSNames []string `json:"dnsNames"`
	}
}

// cluster has the fields of a Cluster that templates set most often. clusterctl decodes
// the whole Cluster to find its class, and lint checks all of it against the CRD.
type cluster struct {
	Metadata meta.ObjectMeta
	Spec     struct {
		Paused         bool
		ClusterNetwork struct {
			APIServerPort  int `json:"apiServerPort"`
			ServiceDomain  string
			Pods, Services struct {
				CIDRBlocks []string `json:"cidrBlocks"`
			}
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
		f.checkType(object, reflect.TypeFor[certificate]())
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", crdKind:
		f.checkDecodes(object)
		const annotation = "cert-manager.io/inject-ca-from"
		from := manifest.Get(object.Node, "metadata", "annotations", annotation)
		if from != nil && !hasVariable(from) && strings.Count(from.Value, "/") != 1 {
			f.report(from, "clusterctl cannot read the annotation %s of %s", annotation, describe(object)).
				Then("write it as NAMESPACE/CERTIFICATE")
		}
	}
}

// checkDecodes checks the apiVersion and the values of an object whose kind is one of decodedKinds.
func (f *file) checkDecodes(object manifest.Object) {
	kind := decodedKinds[object.ID.Kind]
	switch version := object.APIVersion; {
	case version == kind.apiVersion:
		f.checkType(object, kind.goType)
	case kind.hasBeta && version == kind.apiVersion+"beta1", strings.Contains(version, standIn):
	default:
		f.report(object.Node, "clusterctl cannot read %s with the apiVersion %.100q", describe(object), version).
			Then("use apiVersion: %s", kind.apiVersion)
	}
}

// checkType reports the values of an object that do not fit a Go type.
func (f *file) checkType(object manifest.Object, goType reflect.Type) {
	node := manifest.Expand(object.Node)
	manifest.Walk(node, func(_ manifest.Path, value *yaml.Node) {
		value.Value = strings.ReplaceAll(value.Value, standIn, placeholder.For("VARIABLE"))
	})
	for _, wrong := range f.CheckTypes(node, goType) {
		f.report(wrong.Path.In(object.Node), "clusterctl cannot read %s: %s %s",
			describe(object), wrong.Path, wrong.Cause).Then("%s", wrong.Next)
	}
}
