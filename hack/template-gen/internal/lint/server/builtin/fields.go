package builtin

import (
	"encoding/base64"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
)

// These tables add to the Go types what Kubernetes checks in code.

// Formats are the texts that Go types parse themselves, by the format that SchemaOf gives them.
var Formats = map[string]partial.Format{
	"go-bytes": {
		Name:    "valid base64",
		Next:    "encode the value in base64, or in a Secret put it under stringData",
		Outline: `^[A-Za-z0-9+/=\r\n]*$`,
		Valid:   partial.Parses(base64.StdEncoding.DecodeString),
	},
	"go-quantity": {
		Name:    "a valid quantity",
		Next:    "write a number with an optional unit, such as 100m or 2Gi",
		Outline: `^\s*[-+0-9.]*[eEinumkKMGTP]*[-+0-9]*\s*$`,
		Valid:   func(text string) bool { return partial.Parses(resource.ParseQuantity)(strings.TrimSpace(text)) },
	},
	"go-time": {
		Name:    "a valid time",
		Next:    "write a time such as 2030-01-31T12:00:00Z",
		Outline: `^[-+0-9:.TZ]+$`,
		Valid:   partial.Parses(func(text string) (time.Time, error) { return time.Parse(time.RFC3339, text) }),
	},
}

// enums lists the values of Go's string types. An empty value stands for the default.
var enums = map[string]string{
	"ConcurrencyPolicy":             "Allow Forbid Replace",
	"DNSPolicy":                     "ClusterFirst ClusterFirstWithHostNet Default None",
	"DaemonSetUpdateStrategyType":   "RollingUpdate OnDelete",
	"DeploymentStrategyType":        "RollingUpdate Recreate",
	"FailurePolicyType":             "Ignore Fail",
	"HostPathType":                  "Directory DirectoryOrCreate File FileOrCreate Socket CharDevice BlockDevice",
	"MatchPolicyType":               "Exact Equivalent",
	"MountPropagationMode":          "None HostToContainer Bidirectional",
	"NodeSelectorOperator":          "In NotIn Exists DoesNotExist Gt Lt",
	"OperationType":                 "* CREATE UPDATE DELETE CONNECT",
	"PathType":                      "Exact Prefix ImplementationSpecific",
	"PersistentVolumeAccessMode":    "ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod",
	"PersistentVolumeReclaimPolicy": "Delete Retain Recycle",
	"PodManagementPolicyType":       "OrderedReady Parallel",
	"PolicyType":                    "Ingress Egress",
	"Protocol":                      "TCP UDP SCTP",
	"PullPolicy":                    "Always Never IfNotPresent",
	"RestartPolicy":                 "Always OnFailure Never",
	"SeccompProfileType":            "RuntimeDefault Localhost Unconfined",
	"ServiceAffinity":               "ClientIP None",
	"ServiceExternalTrafficPolicy":  "Cluster Local",
	"ServiceType":                   "ClusterIP NodePort LoadBalancer ExternalName",
	"SideEffectClass":               "None NoneOnDryRun",
	"StatefulSetUpdateStrategyType": "RollingUpdate OnDelete",
	"TaintEffect":                   "NoSchedule PreferNoSchedule NoExecute",
	"TerminationMessagePolicy":      "File FallbackToLogsOnError",
	"TolerationOperator":            "Exists Equal Lt Gt",
	"URIScheme":                     "HTTP HTTPS",
	"UnsatisfiableConstraintAction": "DoNotSchedule ScheduleAnyway",
	"VolumeBindingMode":             "Immediate WaitForFirstConsumer",
}

// required lists, by Go type, the fields that must be set and that no default fills in.
var required = map[string]string{
	"APIService":                        "spec",
	"apiServiceBackend":                 "name namespace",
	"apiServiceSpec":                    "version groupPriorityMinimum versionPriority",
	"AggregationRule":                   "clusterRoleSelectors",
	"ClusterRoleBinding":                "roleRef",
	"ConfigMapEnvSource":                "name",
	"ConfigMapKeySelector":              "name key",
	"ConfigMapVolumeSource":             "name",
	"Container":                         "name image",
	"ContainerPort":                     "containerPort",
	"CronJob":                           "spec",
	"CronJobSpec":                       "schedule jobTemplate",
	"CrossVersionObjectReference":       "kind name",
	"DaemonSet":                         "spec",
	"DaemonSetSpec":                     "selector template",
	"Deployment":                        "spec",
	"DeploymentSpec":                    "selector template",
	"EnvVar":                            "name",
	"ExecAction":                        "command",
	"HTTPGetAction":                     "port",
	"HTTPIngressPath":                   "pathType backend",
	"HTTPIngressRuleValue":              "paths",
	"HorizontalPodAutoscalerSpec":       "scaleTargetRef maxReplicas",
	"HostPathVolumeSource":              "path",
	"Ingress":                           "spec",
	"IngressServiceBackend":             "name port",
	"Job":                               "spec",
	"JobSpec":                           "template",
	"JobTemplateSpec":                   "spec",
	"KeyToPath":                         "key path",
	"LabelSelectorRequirement":          "key operator",
	"MutatingWebhook":                   "name clientConfig sideEffects admissionReviewVersions",
	"NodeSelectorRequirement":           "key operator",
	"ObjectFieldSelector":               "fieldPath",
	"OwnerReference":                    "apiVersion kind name uid",
	"PersistentVolumeClaimVolumeSource": "claimName",
	"Pod":                               "spec",
	"PodAffinityTerm":                   "topologyKey",
	"PodSpec":                           "containers",
	"PodTemplateSpec":                   "spec",
	"PolicyRule":                        "verbs",
	"ReplicaSet":                        "spec",
	"ReplicaSetSpec":                    "selector template",
	"RoleBinding":                       "roleRef",
	"RoleRef":                           "kind name",
	"RuleWithOperations":                "operations apiGroups apiVersions resources",
	"RuntimeClass":                      "handler",
	"SeccompProfile":                    "type",
	"SecretEnvSource":                   "name",
	"SecretKeySelector":                 "name key",
	"SecretVolumeSource":                "secretName",
	"ServicePort":                       "port",
	"ServiceReference":                  "name namespace",
	"StatefulSet":                       "spec",
	"StatefulSetSpec":                   "selector template",
	"StorageClass":                      "provisioner",
	"Subject":                           "kind name",
	"TCPSocketAction":                   "port",
	"ValidatingWebhook":                 "name clientConfig sideEffects admissionReviewVersions",
	"Volume":                            "name",
	"VolumeMount":                       "name mountPath",
}
