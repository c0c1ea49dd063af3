package fields

import (
	"maps"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// mergeKeys maps the path of each list that a patch merges, instead of replacing
// it, to the fields that identify an item. A list of strings has none.
type mergeKeys map[string][]string

func (m mergeKeys) with(parents string, more mergeKeys) mergeKeys {
	for parent := range strings.SplitSeq(parents, ",") {
		for path, keys := range more {
			m[parent+path] = keys
		}
	}
	return m
}

func objectLists() mergeKeys {
	return mergeKeys{"metadata/finalizers": nil, "metadata/ownerReferences": {"uid"}}
}

func podTemplateLists() mergeKeys {
	pod := mergeKeys{
		"containers": {"name"}, "initContainers": {"name"}, "ephemeralContainers": {"name"}, "volumes": {"name"},
		"imagePullSecrets": {"name"}, "hostAliases": {"ip"},
		"topologySpreadConstraints": {"topologyKey", "whenUnsatisfiable"},
	}
	pod.with("containers/,initContainers/,ephemeralContainers/",
		mergeKeys{"env": {"name"}, "volumeMounts": {"mountPath"}, "volumeDevices": {"devicePath"}})
	pod.with("containers/,initContainers/", mergeKeys{"ports": {"containerPort", "protocol"}})
	pod.with("volumes/ephemeral/volumeClaimTemplate/", objectLists())
	return objectLists().with("spec/", pod)
}

// commonKinds are the built-in kinds that patches change most, by API version, with their lists besides objectLists.
var commonKinds = map[string]map[string]func() mergeKeys{
	"v1": {
		"ConfigMap": nil, "Secret": nil, "Namespace": nil, "PersistentVolumeClaim": nil,
		"Service":        func() mergeKeys { return mergeKeys{"spec/ports": {"port", "protocol"}} },
		"ServiceAccount": func() mergeKeys { return mergeKeys{"secrets": {"name"}} },
	},
	"apps/v1": {"Deployment": workloadLists, "StatefulSet": workloadLists, "DaemonSet": workloadLists},
	"batch/v1": {"Job": workloadLists, "CronJob": func() mergeKeys {
		return mergeKeys{}.with("spec/jobTemplate/", workloadLists().with("", objectLists()))
	}},

	"rbac.authorization.k8s.io/v1": {"Role": nil, "ClusterRole": nil, "RoleBinding": nil, "ClusterRoleBinding": nil},
	"admissionregistration.k8s.io/v1": {
		"ValidatingWebhookConfiguration": webhookLists, "MutatingWebhookConfiguration": webhookLists,
	},
	"apiextensions.k8s.io/v1": {"CustomResourceDefinition": nil},
	"networking.k8s.io/v1":    {"Ingress": nil, "NetworkPolicy": nil},
}

func workloadLists() mergeKeys { return mergeKeys{}.with("spec/template/", podTemplateLists()) }

func webhookLists() mergeKeys { return mergeKeys{"webhooks": {"name"}} }

// IsCommonKind reports whether CommonSchema has a kind.
func IsCommonKind(apiVersion, kind string) bool {
	_, known := commonKinds[apiVersion][kind]
	return known
}

// CommonSchema says how the lists of common kinds merge, outside of status. kustomize's
// whole schema says the same of them, but takes longer to load than most builds take.
func CommonSchema() spec.Definitions {
	definitions := spec.Definitions{}
	for apiVersion, kinds := range commonKinds {
		group, version := resid.ParseGroupVersion(apiVersion)
		for kind, own := range kinds {
			lists := objectLists()
			if own != nil {
				maps.Copy(lists, own())
			}
			schema := lists.schema("")
			describes := map[string]any{"group": group, "version": version, "kind": kind}
			schema.Extensions = spec.Extensions{"x-kubernetes-group-version-kind": []any{describes}}
			definitions[apiVersion+" "+kind] = schema
		}
	}
	return definitions
}

// schema describes the map that the paths with a prefix lead into.
func (m mergeKeys) schema(prefix string) (schema spec.Schema) {
	schema.Properties = map[string]spec.Schema{}
	for path := range m {
		rest, isBelow := strings.CutPrefix(path, prefix)
		name, _, _ := strings.Cut(rest, "/")
		if _, isDone := schema.Properties[name]; isDone || !isBelow {
			continue
		}
		field := m.schema(prefix + name + "/")
		if keys, isList := m[prefix+name]; isList {
			field = *spec.ArrayProperty(new(field))
			field.Extensions = spec.Extensions{"x-kubernetes-patch-strategy": "merge"}
			if len(keys) > 0 {
				field.Extensions["x-kubernetes-patch-merge-key"] = keys[0]
				field.Extensions["x-kubernetes-list-map-keys"] = slice.Map(keys, func(key string) any { return key })
			}
		}
		schema.Properties[name] = field
	}
	return schema
}
