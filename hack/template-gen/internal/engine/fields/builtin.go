package fields

import (
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// A kind is written "Kind", "Kind version" or "group:Kind", and "" is every kind.
// The tables leave out the same kinds and groups as kustomize's do. A test compares the two.

const (
	apiService = "apiregistration.k8s.io:APIService"
	definition = "apiextensions.k8s.io:CustomResourceDefinition"
)

// OwnLabels is the field with an object's own labels.
var OwnLabels = created(on("", "metadata/labels"))

// BuiltIn returns the tables that apply to every kustomization.
var BuiltIn = sync.OnceValue(func() *Tables {
	podImages := []string{"containers[]/image", "initContainers[]/image", "volumes[]/image/reference"}
	claimLabels := created(on("apps:StatefulSet", "spec/volumeClaimTemplates[]/metadata/labels"))
	return (&Tables{
		NamePrefix: on("", "metadata/name"),
		NameSuffix: on("", "metadata/name"),
		Namespace: slices.Concat(
			created(on("Namespace", "metadata/name"), on(apiService, "spec/service/namespace")),
			on(definition, "spec/conversion/webhook/clientConfig/service/namespace")),
		CommonLabels:      slices.Concat(selectors(), metadata("labels", "apps:StatefulSet"), claimLabels),
		TemplateLabels:    metadata("labels", "apps:StatefulSet"),
		VolumeClaimLabels: claimLabels,
		Annotations:       metadata("annotations", "StatefulSet"),
		Vars:              varFields(),
		Images: created(
			on("", under("spec/,spec/template/spec/", podImages...)...),
			on("", "spec/jobTemplate/spec/template/spec/volumes[]/image/reference")),
		Replicas:   created(on("Deployment,ReplicationController,ReplicaSet,StatefulSet", "spec/replicas")),
		References: references(),
	}).sorted()
})

// metadata is the labels or annotations of an object and of the templates in it.
func metadata(field, statefulSet string) types.FsSlice {
	workloads := "ReplicationController v1,Deployment,ReplicaSet,DaemonSet,batch:Job," + statefulSet
	return created(
		on("", "metadata/"+field),
		on(workloads, "spec/template/metadata/"+field),
		on("batch:CronJob", under("spec/jobTemplate/,spec/jobTemplate/spec/template/", "metadata/"+field)...))
}

func selectors() types.FsSlice {
	inPodSpec := under("affinity/podAffinity/,affinity/podAntiAffinity/",
		"preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels",
		"requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels")
	inPodSpec = append(inPodSpec, "topologySpreadConstraints/labelSelector/matchLabels")
	podSelectors := under("spec/,spec/ingress/from/,spec/egress/to/", "podSelector/matchLabels")
	return slices.Concat(
		created(
			on("Service v1,ReplicationController v1", "spec/selector"),
			on("Deployment,ReplicaSet,DaemonSet,apps:StatefulSet", "spec/selector/matchLabels")),
		inPods("apps:Deployment,apps:StatefulSet", inPodSpec...),
		on("batch:Job,policy:PodDisruptionBudget", "spec/selector/matchLabels"),
		on("batch:CronJob", "spec/jobTemplate/spec/selector/matchLabels"),
		on("networking.k8s.io:NetworkPolicy", podSelectors...))
}

func varFields() types.FsSlice {
	return slices.Concat(
		inPods("Pod,Deployment,ReplicaSet,DaemonSet,StatefulSet,Job,CronJob",
			inContainers("args", "command", "env/value", "volumeMounts/mountPath")...),
		inPods("Pod,Deployment,ReplicaSet,DaemonSet,Job", "volumes/nfs/server"),
		on("CronJob", "spec/jobTemplate/spec/template/volumes/nfs/server"),
		on("StatefulSet", "spec/volumeClaimTemplates/spec/nfs/server"),
		on("PersistentVolume", "spec/nfs/server"),
		on("Deployment", "spec/template/metadata/annotations"),
		on("Ingress", "spec/rules/host", "spec/tls/hosts", "spec/tls/secretName"),
		on("Service", "spec/ports/port", "spec/ports/targetPort"),
		on("", "metadata/labels", "metadata/annotations"))
}

func references() []Reference {
	const (
		rbac      = "rbac.authorization.k8s.io:"
		admission = "admissionregistration.k8s.io:"
		bindings  = rbac + "RoleBinding," + rbac + "ClusterRoleBinding"
		webhooks  = admission + "ValidatingWebhookConfiguration," + admission + "MutatingWebhookConfiguration"
		nginx     = `metadata/annotations/nginx.ingress.kubernetes.io\/`
		mounters  = "Pod v1,PodTemplate,Deployment,ReplicaSet,DaemonSet,StatefulSet,Job,CronJob"
		workloads = "Pod,Deployment,ReplicationController,DaemonSet,StatefulSet,Job,CronJob"
	)
	to := func(kind string, from ...types.FsSlice) Reference {
		return Reference{parseKind(kind), slices.Concat(from...)}
	}
	scaled := on("HorizontalPodAutoscaler", "spec/scaleTargetRef/name")
	granted := on("Role,ClusterRole", "rules/resourceNames")
	return []Reference{
		to("Deployment", scaled),
		to("ReplicationController", scaled),
		to("ReplicaSet", scaled),
		to("StatefulSet", scaled),
		to("ConfigMap v1", granted,
			inPods(mounters, "volumes/configMap/name", "volumes/projected/sources/configMap/name"),
			inPods(mounters, inContainers("env/valueFrom/configMapKeyRef/name", "envFrom/configMapRef/name")...),
			on("Node", "spec/configSource/configMap"),
			on("Ingress", nginx+"fastcgi-params-configmap")),
		to("Secret v1", granted,
			inPods(mounters, "volumes/secret/secretName", "volumes/projected/sources/secret/name"),
			inPods(mounters, "imagePullSecrets/name"),
			inPods(mounters, inContainers("env/valueFrom/secretKeyRef/name", "envFrom/secretRef/name")...),
			// kustomize visits spec.tls twice, and so follows a second rename there.
			on("Ingress", "spec/tls/secretName", "spec/tls/secretName"),
			on("Ingress", `metadata/annotations/ingress.kubernetes.io\/auth-secret`),
			on("Ingress", nginx+"auth-secret", nginx+"auth-tls-secret"),
			on("ServiceAccount", "imagePullSecrets/name"),
			on("StorageClass", under("parameters/", "secretName", "adminSecretName", "userSecretName", "secretRef")...),
			inPods("serving.knative.dev:Service v1", "containers/env/valueFrom/secretKeyRef/name"),
			on("PersistentVolume", "spec/azureFile/secretName")),
		to("Service v1",
			on("apps:StatefulSet", "spec/serviceName"),
			on("Ingress", under("spec/rules/http/paths/backend/", "serviceName", "service/name")...),
			on("Ingress", "spec/backend/serviceName", "spec/defaultBackend/service/name"),
			on(apiService, "spec/service/name"),
			on(webhooks, "webhooks/clientConfig/service")),
		to(rbac+"Role", on(rbac+"RoleBinding", "roleRef/name")),
		to(rbac+"ClusterRole", on(bindings, "roleRef/name")),
		to("ServiceAccount v1", on(bindings, "subjects"), inPods(workloads, "serviceAccountName")),
		to("PersistentVolumeClaim v1", inPods(workloads, "volumes/persistentVolumeClaim/claimName")),
		to("PersistentVolume v1",
			on("PersistentVolumeClaim", "spec/volumeName"),
			on("ClusterRole", "rules/resourceNames")),
		to("storage.k8s.io:StorageClass v1",
			on("PersistentVolume,PersistentVolumeClaim", "spec/storageClassName"),
			on("StatefulSet", "spec/volumeClaimTemplates/spec/storageClassName")),
		to("scheduling.k8s.io:PriorityClass v1", inPods(workloads, "priorityClassName")),
		to("networking.k8s.io/v1:IngressClass v1", on("Ingress", "spec/ingressClassName")),
		to(admission+"ValidatingAdmissionPolicy", on(admission+"ValidatingAdmissionPolicyBinding", "spec/policyName")),
	}
}

func parseKind(text string) (kind resid.Gvk) {
	if group, rest, hasGroup := strings.Cut(text, ":"); hasGroup {
		kind.Group, text = group, rest
	}
	kind.Kind, kind.Version, _ = strings.Cut(text, " ")
	return kind
}

// on returns each path for each of the comma-separated kinds.
func on(kinds string, paths ...string) (list types.FsSlice) {
	for kind := range strings.SplitSeq(kinds, ",") {
		for _, path := range paths {
			list = append(list, types.FieldSpec{Gvk: parseKind(kind), Path: path})
		}
	}
	return list
}

// inPods is like on, for paths within the pod spec of each kind.
func inPods(kinds string, paths ...string) types.FsSlice {
	list := on(kinds, paths...)
	for i, field := range list {
		podSpec := "spec/template/spec/"
		switch field.Kind {
		case "Pod":
			podSpec = "spec/"
		case "PodTemplate":
			podSpec = "template/spec/"
		case "CronJob":
			podSpec = "spec/jobTemplate/spec/template/spec/"
		}
		list[i].Path = podSpec + field.Path
	}
	return list
}

func inContainers(paths ...string) []string { return under("containers/,initContainers/", paths...) }

// under returns each path below each of the comma-separated parents.
func under(parents string, paths ...string) (joined []string) {
	for parent := range strings.SplitSeq(parents, ",") {
		for _, path := range paths {
			joined = append(joined, parent+path)
		}
	}
	return joined
}

// created marks fields that are added to an object that lacks them.
func created(lists ...types.FsSlice) types.FsSlice {
	list := slices.Concat(lists...)
	for i := range list {
		list[i].CreateIfNotPresent = true
	}
	return list
}
