package builtin

import (
	"fmt"
	"math"
	"reflect"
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

	{"ContainerPort.containerPort NetworkPolicyPort.port ServicePort.port", portNumber},
	{"GRPCAction.port HTTPGetAction.port TCPSocketAction.port", portNumber},
	{"ContainerPort.hostPort ServiceBackendPort.number ServicePort.nodePort ServicePort.targetPort", portOrZero},
	{"ConfigMapVolumeSource.defaultMode ProjectedVolumeSource.defaultMode", checkFileMode},
	{"SecretVolumeSource.defaultMode KeyToPath.mode", checkFileMode},
	{"DeploymentSpec.replicas ReplicaSetSpec.replicas StatefulSetSpec.replicas", notNegative},
	{"PodSecurityContext.fsGroup PodSecurityContext.runAsGroup PodSecurityContext.runAsUser", notNegative},
	{"SecurityContext.runAsGroup SecurityContext.runAsUser", notNegative},
	{"Probe.failureThreshold Probe.successThreshold", notNegative},
	{"Probe.initialDelaySeconds Probe.periodSeconds Probe.timeoutSeconds", notNegative},
	{"PreferredSchedulingTerm.weight WeightedPodAffinityTerm.weight", between(1, 100)},
	{"MutatingWebhook.timeoutSeconds ValidatingWebhook.timeoutSeconds", between(1, 30)},

	{"ConfigMapKeySelector.name SecretKeySelector.name", must(partial.Name)},
	{"PodSpec.priorityClassName PodSpec.serviceAccountName", must(partial.Name)},
	{"ConfigMapKeySelector.key SecretKeySelector.key", must(dataKey)},
	{"Container.name ServicePort.name Volume.name", must(partial.ShortName)},
	{"ContainerPort.name NetworkPolicyPort.port ServicePort.targetPort", must(partial.PortName)},
	{"HTTPGetAction.port TCPSocketAction.port", must(partial.PortName)},
	{"NodeSelectorRequirement.key PodAffinityTerm.topologyKey Toleration.key", must(partial.LabelKey)},
	{"RoleRef.name", must(partial.PathName)},
	{"ObjectFieldSelector.fieldPath", must(podField)},
	{"KeyToPath.path VolumeMount.subPath", must(relativePath)},
	{"ServiceReference.path", must(absolutePath)},
	{"MutatingWebhook.name ValidatingWebhook.name", must(webhookName)},
}

var (
	portNumber  = between(1, math.MaxUint16)
	portOrZero  = between(0, math.MaxUint16)
	notNegative = between(0, math.MaxInt32)

	absolutePath = partial.Matching("an absolute path", "start the path with /", `^/`)
	relativePath = partial.Matching("a relative path", "remove the / at the start", `^[^/]`)
	webhookName  = partial.Matching("a valid name",
		"write a lower-case domain of three or more parts, such as check.example.com",
		`^[-a-z0-9]+(\.[-a-z0-9]+){2,}$`)
	resourceName = partial.Matching("a known resource",
		"use cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME",
		`^(cpu|memory|ephemeral-storage|hugepages-.*|.*/.*)$`)
	podField = partial.Matching("a field that a pod can read",
		"use a field such as metadata.name, metadata.namespace, spec.nodeName or status.podIP",
		`^(metadata\.(name|namespace|uid|(labels|annotations)(\['.*'\])?)|`+
			`spec\.(nodeName|host|serviceAccountName)|status\.(host|pod)IPs?)$`)
)

// checkParts applies partChecks to a value of a Go type, and to everything in it.
func checkParts(goType reflect.Type, value partial.Field) {
	_, isObject := value.Value.(map[string]any)
	switch {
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

func must(format partial.Format) func(partial.Field) {
	return func(field partial.Field) { field.MustIfSet(format) }
}

func between(least, most int64) func(partial.Field) {
	return func(field partial.Field) {
		if number, isKnown := field.Int(); isKnown && (number < least || number > most) {
			field.Refuse("is out of range").Then(fmt.Sprintf("use a number from %d to %d", least, most))
		}
	}
}

func exactlyOne(keys ...string) func(partial.Field) {
	return func(field partial.Field) {
		given := slice.Without(keys, func(key string) bool { return field.Get(key).Value == nil })
		if len(given) > 1 {
			field.Refuse("has both %s and %s", given[0], given[1]).
				Then("remove one of the two; a patch removes a field by setting it to null")
		}
		if slice.All(keys, func(key string) bool { return field.Get(key).IsMissing() }) {
			field.Refuse("needs %s", partial.Alternatives(keys)).Then("add one of them")
		}
	}
}
