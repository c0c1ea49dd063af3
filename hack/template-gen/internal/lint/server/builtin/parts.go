package builtin

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// partChecks lists the checks that hold wherever a Go type, or one of its fields, is used.
var partChecks = []struct {
	places string // each is Type or Type.field
	check  func(partial.Field)
}{
	{"Container", checkContainer},
	{"HTTPIngressPath", checkIngressPath},
	{"LabelSelector", partial.Field.CheckSelector},
	{"PodSpec.nodeSelector ServiceSpec.selector", partial.Field.CheckLabels},
	{"PodTemplateSpec.metadata", partial.Field.CheckLabelsAndAnnotations},
	{"Toleration", checkToleration},

	{"EnvFromSource", exactlyOne("configMapRef", "secretRef")},
	{"EnvVarSource", exactlyOne("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef")},
	{"IngressBackend", exactlyOne("service", "resource")},
	{"LifecycleHandler", exactlyOne("exec", "httpGet", "tcpSocket", "sleep")},
	{"Probe", exactlyOne("exec", "httpGet", "tcpSocket", "grpc")},
	{"WebhookClientConfig", exactlyOne("url", "service")},

	{"ContainerPort.containerPort GRPCAction.port HTTPGetAction.port NetworkPolicyPort.port ServicePort.port TCPSocketAction.port", between(1, math.MaxUint16)},
	{"ContainerPort.hostPort ServiceBackendPort.number ServicePort.nodePort ServicePort.targetPort", between(0, math.MaxUint16)},
	{"ConfigMapVolumeSource.defaultMode KeyToPath.mode ProjectedVolumeSource.defaultMode SecretVolumeSource.defaultMode", checkFileMode},
	{"DeploymentSpec.replicas ReplicaSetSpec.replicas StatefulSetSpec.replicas", between(0, math.MaxInt32)},
	{"PodSecurityContext.fsGroup PodSecurityContext.runAsGroup PodSecurityContext.runAsUser SecurityContext.runAsGroup SecurityContext.runAsUser", between(0, math.MaxInt32)},
	{"Probe.failureThreshold Probe.initialDelaySeconds Probe.periodSeconds Probe.successThreshold Probe.timeoutSeconds", between(0, math.MaxInt32)},
	{"PreferredSchedulingTerm.weight WeightedPodAffinityTerm.weight", between(1, 100)},
	{"MutatingWebhook.timeoutSeconds ValidatingWebhook.timeoutSeconds", between(1, 30)},

	{"ConfigMapKeySelector.name SecretKeySelector.name PodSpec.priorityClassName PodSpec.serviceAccountName", must(partial.Name)},
	{"ConfigMapKeySelector.key SecretKeySelector.key", must(dataKey)},
	{"Container.name ServicePort.name Volume.name", must(partial.ShortName)},
	{"ContainerPort.name HTTPGetAction.port NetworkPolicyPort.port ServicePort.targetPort TCPSocketAction.port", must(partial.PortName)},
	{"NodeSelectorRequirement.key PodAffinityTerm.topologyKey Toleration.key", must(partial.LabelKey)},
	{"RoleRef.name", must(partial.PathName)},
	{"ObjectFieldSelector.fieldPath", must(podField)},
	{"KeyToPath.path VolumeMount.subPath", must(relativePath)},
	{"ServiceReference.path", must(absolutePath)},
	{"MutatingWebhook.name ValidatingWebhook.name", must(webhookName)},
}

var (
	absolutePath = matching("an absolute path", "start the path with /", `^/`)
	relativePath = matching("a relative path", "remove the / at the start", `^[^/]`)
	webhookName  = matching("a valid name", "write a lower-case domain of three or more parts, such as check.example.com", `^[-a-z0-9]+(\.[-a-z0-9]+){2,}$`)
	resourceName = matching("a known resource", "use cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME", `^(cpu|memory|ephemeral-storage|hugepages-.*|.*/.*)$`)
	podField     = matching("a field that a pod can read", "use a field such as metadata.name, metadata.namespace, spec.nodeName or status.podIP",
		`^(metadata\.(name|namespace|uid|(labels|annotations)(\['.*'\])?)|spec\.(nodeName|host|serviceAccountName)|status\.(host|pod)IPs?)$`)
)

// checkParts applies partChecks to a value of a Go type, and to everything in it.
func checkParts(goType reflect.Type, value partial.Field) {
	switch _, isObject := value.Value.(map[string]any); {
	case goType.Kind() == reflect.Pointer:
		checkParts(goType.Elem(), value)
	case goType.Kind() == reflect.Slice:
		for _, item := range value.Items() {
			checkParts(goType.Elem(), item)
		}
	case goType.Name() == "MetricIdentifier": // the API server does not check a metric's selector
	case goType.Kind() == reflect.Struct && isObject:
		checkPlace(goType.Name(), value)
		fields := jsonFields(goType)
		for name, part := range value.Entries() {
			if fields[name] != nil && name != "status" && part.Value != nil {
				checkPlace(goType.Name()+"."+name, part)
				checkParts(fields[name], part)
			}
		}
	}
}

var checksByPlace = sync.OnceValue(func() map[string][]func(partial.Field) {
	checks := map[string][]func(partial.Field){}
	for _, each := range partChecks {
		for place := range strings.FieldsSeq(each.places) {
			checks[place] = append(checks[place], each.check)
		}
	}
	return checks
})

func checkPlace(place string, value partial.Field) {
	for _, check := range checksByPlace()[place] {
		check(value)
	}
}

func matching(name, next, pattern string) partial.Format {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return partial.Format{Name: name, Next: next, Outline: pattern, Valid: func(text string) bool { return compiled().MatchString(text) }}
}

func must(format partial.Format) func(partial.Field) {
	return func(field partial.Field) { field.MustIfSet(format) }
}

func between(least, most int64) func(partial.Field) {
	return func(field partial.Field) {
		if number, isKnown := field.Int(); isKnown && (number < least || number > most) {
			field.Refuse(fmt.Sprintf("use a number from %d to %d", least, most), "is out of range")
		}
	}
}

func exactlyOne(keys ...string) func(partial.Field) {
	return func(field partial.Field) {
		given := slice.Without(keys, func(key string) bool { return field.Get(key).Value == nil })
		if len(given) > 1 {
			field.Refuse("remove one of the two; a patch removes a field by setting it to null", "has both %s and %s", given[0], given[1])
		}
		if slice.All(keys, func(key string) bool { return field.Get(key).IsMissing() }) {
			field.Refuse("add one of them", "needs %s", partial.Alternatives(keys))
		}
	}
}
