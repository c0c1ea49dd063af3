package builtin

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
)

// Formats are the texts that Go types parse themselves, by the format that SchemaOf gives them.
var Formats = map[string]partial.Format{
	"go-bytes": {
		Name: "valid base64", Next: "encode the value in base64, or in a Secret put it under stringData", Outline: `^[A-Za-z0-9+/=\r\n]*$`,
		Valid: func(text string) bool { _, err := base64.StdEncoding.DecodeString(text); return err == nil },
	},
	"go-quantity": {
		Name: "a valid quantity", Next: "write a number with an optional unit, such as 100m or 2Gi", Outline: `^\s*[-+0-9.]*[eEinumkKMGTP]*[-+0-9]*\s*$`,
		Valid: func(text string) bool { _, err := resource.ParseQuantity(strings.TrimSpace(text)); return err == nil },
	},
	"go-time": {
		Name: "a valid time", Next: "write a time such as 2030-01-31T12:00:00Z", Outline: `^[-+0-9:.TZ]+$`,
		Valid: func(text string) bool { _, err := time.Parse(time.RFC3339, text); return err == nil },
	},
}

// required lists, by Go type, the fields that Kubernetes' validation demands and no default fills in.
var required = map[string][]string{
	"Container": {"name", "image"}, "ContainerPort": {"containerPort"}, "EnvVar": {"name"}, "PodSpec": {"containers"},
	"Volume": {"name"}, "VolumeMount": {"name", "mountPath"}, "HostPathVolumeSource": {"path"}, "KeyToPath": {"key", "path"},
	"SecretKeySelector": {"key"}, "ConfigMapKeySelector": {"key"}, "ObjectFieldSelector": {"fieldPath"},
	"HTTPGetAction": {"port"}, "TCPSocketAction": {"port"}, "ServicePort": {"port"},
	"LabelSelectorRequirement": {"key", "operator"}, "NodeSelectorRequirement": {"key", "operator"}, "PodAffinityTerm": {"topologyKey"},
	"OwnerReference": {"apiVersion", "kind", "name", "uid"},
	"Pod":            {"spec"}, "Deployment": {"spec"}, "DaemonSet": {"spec"}, "StatefulSet": {"spec"}, "ReplicaSet": {"spec"}, "Job": {"spec"}, "CronJob": {"spec"},
	"DeploymentSpec": {"selector", "template"}, "DaemonSetSpec": {"selector", "template"}, "StatefulSetSpec": {"selector", "template"},
	"ReplicaSetSpec": {"selector", "template"}, "JobSpec": {"template"}, "CronJobSpec": {"schedule", "jobTemplate"},
	"PodTemplateSpec": {"spec"}, "JobTemplateSpec": {"spec"},
	"RoleBinding": {"roleRef"}, "ClusterRoleBinding": {"roleRef"}, "RoleRef": {"kind", "name"}, "Subject": {"kind", "name"}, "PolicyRule": {"verbs"},
	"StorageClass": {"provisioner"}, "RuntimeClass": {"handler"}, "HTTPIngressPath": {"pathType", "backend"},
	"HorizontalPodAutoscalerSpec": {"scaleTargetRef", "maxReplicas"},
	"MutatingWebhook":             {"name", "clientConfig", "sideEffects", "admissionReviewVersions"},
	"ValidatingWebhook":           {"name", "clientConfig", "sideEffects", "admissionReviewVersions"},
}

// enums lists the values of Go's string types. An empty value stands for the default.
var enums = map[string]string{
	"PullPolicy":                    "Always Never IfNotPresent",
	"Protocol":                      "TCP UDP SCTP",
	"RestartPolicy":                 "Always OnFailure Never",
	"DNSPolicy":                     "ClusterFirst ClusterFirstWithHostNet Default None",
	"ServiceType":                   "ClusterIP NodePort LoadBalancer ExternalName",
	"TaintEffect":                   "NoSchedule PreferNoSchedule NoExecute",
	"TolerationOperator":            "Exists Equal Lt Gt",
	"NodeSelectorOperator":          "In NotIn Exists DoesNotExist Gt Lt",
	"URIScheme":                     "HTTP HTTPS",
	"HostPathType":                  "Directory DirectoryOrCreate File FileOrCreate Socket CharDevice BlockDevice",
	"MountPropagationMode":          "None HostToContainer Bidirectional",
	"PersistentVolumeAccessMode":    "ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod",
	"PersistentVolumeReclaimPolicy": "Delete Retain Recycle",
	"VolumeBindingMode":             "Immediate WaitForFirstConsumer",
	"DeploymentStrategyType":        "RollingUpdate Recreate",
	"DaemonSetUpdateStrategyType":   "RollingUpdate OnDelete",
	"ConcurrencyPolicy":             "Allow Forbid Replace",
	"PathType":                      "Exact Prefix ImplementationSpecific",
	"PolicyType":                    "Ingress Egress",
	"FailurePolicyType":             "Ignore Fail",
}

type props = apiextensions.JSONSchemaProps

// SchemaOf describes what strict decoding into a Go type accepts. A schema, unlike
// the decoder, finds every problem, gives its exact path, and copes with variables.
func SchemaOf(goType reflect.Type) *apiextensions.JSONSchemaProps {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	switch name := goType.Name(); {
	case name == "IntOrString":
		return &props{XIntOrString: true}
	case name == "Quantity":
		return &props{XIntOrString: true, Format: "go-quantity"}
	case name == "Time" || name == "MicroTime":
		return &props{Type: "string", Format: "go-time"}
	case name == "JSONSchemaProps", reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return &props{XPreserveUnknownFields: new(true)}
	}
	switch goType.Kind() {
	case reflect.Struct:
		return structSchema(goType)
	case reflect.Map:
		return &props{Type: "object", AdditionalProperties: &apiextensions.JSONSchemaPropsOrBool{Allows: true, Schema: elementSchema(goType)}}
	case reflect.Slice:
		if goType.Elem().Kind() == reflect.Uint8 {
			return &props{Type: "string", Format: "go-bytes"}
		}
		return &props{Type: "array", Items: &apiextensions.JSONSchemaPropsOrArray{Schema: elementSchema(goType)}}
	case reflect.String:
		schema := &props{Type: "string"}
		for value := range strings.FieldsSeq(enums[goType.Name()]) {
			schema.Enum = append(schema.Enum, value)
		}
		if schema.Enum != nil {
			schema.Enum = append(schema.Enum, "")
		}
		return schema
	case reflect.Bool:
		return &props{Type: "boolean"}
	case reflect.Int32:
		return &props{Type: "integer", Format: "int32"}
	case reflect.Float64:
		return &props{Type: "number"}
	default:
		return &props{Type: "integer"}
	}
}

// elementSchema allows null, which the decoder turns into the zero value, unless that would lack a field.
func elementSchema(goType reflect.Type) *props {
	schema := SchemaOf(goType.Elem())
	schema.Nullable = len(schema.Required) == 0
	return schema
}

func structSchema(goType reflect.Type) *props {
	schema := &props{Type: "object", Properties: map[string]props{}, Required: required[goType.Name()]}
	for field := range goType.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(schema.Properties, SchemaOf(field.Type).Properties)
		case name != "" && name != "-":
			property := SchemaOf(field.Type)
			if slices.Contains(schema.Required, name) { // in Go, an empty value is a missing one
				property.MinLength, property.MinItems = new(int64(1)), new(int64(1))
			}
			schema.Properties[name] = *property
		}
	}
	return schema
}
