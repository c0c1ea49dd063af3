// Package builtin knows the kinds that Kubernetes serves without a CRD. It owns their
// list, the schemas that their Go types imply, and the few checks that templates trip.
package builtin

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	admission "k8s.io/api/admissionregistration/v1"
	apps "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	networking "k8s.io/api/networking/v1"
	node "k8s.io/api/node/v1"
	policy "k8s.io/api/policy/v1"
	rbac "k8s.io/api/rbac/v1"
	scheduling "k8s.io/api/scheduling/v1"
	storage "k8s.io/api/storage/v1"
	extensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
)

// Kind is one version of a built-in kind.
type Kind struct {
	APIVersion, Name string
	Type             reflect.Type
	NameFormat       partial.Format
	checkWhole       func(object partial.Field) // may be nil
}

// Check reports what Kubernetes checks in code, and the schema cannot say.
func (k Kind) Check(object partial.Field) {
	checkParts(k.Type, object)
	if k.checkWhole != nil {
		k.checkWhole(object)
	}
}

func kind[T any](apiVersion string, name partial.Format, check func(partial.Field)) Kind {
	goType := reflect.TypeFor[T]()
	return Kind{APIVersion: apiVersion, Name: goType.Name(), Type: goType, NameFormat: name, checkWhole: check}
}

// Kinds lists every version that is still served of each kind that is checked.
var Kinds = sync.OnceValue(func() []Kind {
	const (
		admissionV1  = "admissionregistration.k8s.io/v1"
		networkingV1 = "networking.k8s.io/v1"
		rbacV1       = "rbac.authorization.k8s.io/v1"
		storageV1    = "storage.k8s.io/v1"
	)
	long, short, path := partial.Name, partial.ShortName, partial.PathName
	return []Kind{
		kind[core.ConfigMap]("v1", long, checkConfigMap),
		kind[core.Endpoints]("v1", long, nil), //nolint:staticcheck // deprecated, and still served
		kind[core.LimitRange]("v1", long, nil),
		kind[core.Namespace]("v1", short, nil),
		kind[core.Node]("v1", long, nil),
		kind[core.PersistentVolume]("v1", long, nil),
		kind[core.PersistentVolumeClaim]("v1", long, checkClaim),
		kind[core.Pod]("v1", long, func(pod partial.Field) { checkPod(pod.Get("spec"), nil) }),
		kind[core.PodTemplate]("v1", long, nil),
		kind[core.ReplicationController]("v1", long, nil),
		kind[core.ResourceQuota]("v1", long, nil),
		kind[core.Secret]("v1", long, checkSecret),
		kind[core.Service]("v1", short, checkService),
		kind[core.ServiceAccount]("v1", long, nil),
		kind[apps.ControllerRevision]("apps/v1", long, nil),
		kind[apps.DaemonSet]("apps/v1", long, checkWorkload),
		kind[apps.Deployment]("apps/v1", long, checkWorkload),
		kind[apps.ReplicaSet]("apps/v1", long, checkWorkload),
		kind[apps.StatefulSet]("apps/v1", long, checkWorkload),
		kind[batch.CronJob]("batch/v1", long, checkCronJob),
		kind[batch.Job]("batch/v1", long, checkJob),
		kind[autoscalingv1.HorizontalPodAutoscaler]("autoscaling/v1", long, nil),
		kind[autoscalingv2.HorizontalPodAutoscaler]("autoscaling/v2", long, nil),
		kind[policy.PodDisruptionBudget]("policy/v1", path, checkDisruptionBudget),
		kind[rbac.ClusterRole](rbacV1, path, checkRole),
		kind[rbac.ClusterRoleBinding](rbacV1, path, checkBinding),
		kind[rbac.Role](rbacV1, path, checkRole),
		kind[rbac.RoleBinding](rbacV1, path, checkBinding),
		kind[networking.Ingress](networkingV1, long, nil),
		kind[networking.IngressClass](networkingV1, long, nil),
		kind[networking.NetworkPolicy](networkingV1, long, nil),
		kind[storage.CSIDriver](storageV1, path, nil),
		kind[storage.StorageClass](storageV1, long, nil),
		kind[scheduling.PriorityClass]("scheduling.k8s.io/v1", long, nil),
		kind[node.RuntimeClass]("node.k8s.io/v1", long, nil),
		kind[admission.MutatingWebhookConfiguration](admissionV1, long, checkWebhooks),
		kind[admission.ValidatingAdmissionPolicy](admissionV1, long, nil),
		kind[admission.ValidatingAdmissionPolicyBinding](admissionV1, long, nil),
		kind[admission.ValidatingWebhookConfiguration](admissionV1, long, checkWebhooks),
		kind[APIService]("apiregistration.k8s.io/v1", path, checkAPIService),
		kind[extensions.CustomResourceDefinition]("apiextensions.k8s.io/v1", long, checkDefinition),
	}
})

var (
	// completeGroups are the API groups of which Kinds lists every kind that a manifest may have.
	completeGroups = []string{"", "apps", "autoscaling", "batch", "extensions", "policy", "rbac.authorization.k8s.io"}
	// unlistedKinds are the other kinds of those groups, apart from the lists.
	unlistedKinds = []string{"Binding", "ComponentStatus", "Config", "Event", "Eviction", "Scale"}
)

// Lacks takes a kind that is not among Kinds, and reports whether it is certain that no cluster serves it.
func Lacks(group, kind string) bool {
	isUnlisted := strings.HasSuffix(kind, "List") || slices.Contains(unlistedKinds, kind)
	return slices.Contains(completeGroups, group) && !isUnlisted
}
