package builtin

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
)

// checkWorkload checks a Deployment, DaemonSet, ReplicaSet or StatefulSet.
func checkWorkload(object partial.Field) {
	spec := object.Get("spec")
	selector, template := spec.Get("selector"), spec.Get("template")
	selector.CheckSelector()
	selector.MustSelect(template.Get("metadata", "labels"))
	if !selector.IsMissing() && selector.SelectsAll() {
		selector.Refuse("add matchLabels with the labels of the template", "is empty")
	}
	if replicas, _ := spec.Get("replicas").Int(); replicas < 0 {
		spec.Get("replicas").Refuse("use 0 or more", "is negative")
	}
	if strategy := spec.Get("strategy"); strategy.Get("type").Is("Recreate") && strategy.Get("rollingUpdate").Value != nil {
		strategy.Get("rollingUpdate").Refuse("remove rollingUpdate", "is not allowed with the type Recreate")
	}
	if policy := template.Get("spec", "restartPolicy"); policy.IsNot("", "Always") {
		policy.Refuse("remove restartPolicy, or use a Job", "must be Always")
	}
	template.Get("metadata").CheckLabelsAndAnnotations()
	checkPod(template.Get("spec"), new(spec.Get("volumeClaimTemplates")))
}

func checkJob(object partial.Field) {
	template := object.Get("spec", "template")
	if pod := template.Get("spec"); pod.IsSet() && pod.Get("restartPolicy").IsNot("OnFailure", "Never") {
		pod.Refuse("set restartPolicy to OnFailure or Never", "has the restartPolicy Always, which is the default and is not allowed in a Job")
	}
	template.Get("metadata").CheckLabelsAndAnnotations()
	checkPod(template.Get("spec"), nil)
}

func checkCronJob(object partial.Field) {
	const fieldsOfSchedule = 5
	schedule := object.Get("spec", "schedule")
	if text, isKnown := schedule.Text(); isKnown && !strings.HasPrefix(text, "@") && len(strings.Fields(text)) != fieldsOfSchedule {
		schedule.Refuse(`write five fields, such as "0 3 * * *"`, "is not a valid schedule")
	}
	checkJob(object.Get("spec", "jobTemplate"))
}

// checkPod checks a pod's spec. A StatefulSet's claims are volumes too.
func checkPod(pod partial.Field, claims *partial.Field) {
	pod.Get("nodeSelector").CheckLabels()
	pod.Get("serviceAccountName").MustIfSet(partial.Name)
	pod.Get("priorityClassName").MustIfSet(partial.Name)
	for _, toleration := range pod.Get("tolerations").Items() {
		toleration.Get("key").MustIfSet(partial.LabelKey)
		if toleration.Get("operator").Is("Exists") && toleration.Get("value").IsSet() {
			toleration.Get("value").Refuse("remove value, or use the operator Equal", "is not allowed with the operator Exists")
		}
		if toleration.Get("key").IsEmpty() && toleration.Get("operator").IsNot("Exists") {
			toleration.Refuse("add a key, or set the operator to Exists", "has no key")
		}
	}
	volumes := pod.Get("volumes").Items()
	partial.NeedUnique(volumes, "name")
	names := []any{pod.Get("volumes").Value} // which may be a variable for the whole list
	for _, volume := range volumes {
		volume.Get("name").Must(partial.ShortName)
		if fields, _ := volume.Value.(map[string]any); len(fields) > 2 {
			volume.Refuse("remove all but one; a patch removes a field by setting it to null", "has more than one source")
		}
		names = append(names, volume.Value, volume.Get("name").Value)
	}
	if claims != nil {
		names = append(names, claims.Value)
		for _, claim := range claims.Items() {
			names = append(names, claim.Get("metadata", "name").Value)
		}
	}
	names = slices.DeleteFunc(names, func(name any) bool {
		_, isText := name.(string)
		_, isUnknown := name.(partial.Unknown)
		return !isText && !isUnknown
	})
	containers := slices.Concat(pod.Get("initContainers").Items(), pod.Get("containers").Items())
	partial.NeedUnique(containers, "name")
	for _, container := range containers {
		checkContainer(container)
		checkMounts(container.Get("volumeMounts").Items(), names)
	}
}

func checkMounts(mounts []partial.Field, volumes []any) {
	partial.NeedUnique(mounts, "mountPath")
	for _, mount := range mounts {
		name := mount.Get("name")
		if name.IsSet() && !slices.ContainsFunc(volumes, func(volume any) bool { return !partial.Differ(volume, name.Value) }) {
			name.Refuse("add the volume, or correct the name", "names a volume that the pod does not have")
		}
	}
}

func checkContainer(container partial.Field) {
	container.Get("name").Must(partial.ShortName)
	ports := container.Get("ports").Items()
	partial.NeedUnique(ports, "name")
	for _, port := range ports {
		checkPort(port.Get("containerPort"))
		port.Get("name").MustIfSet(partial.PortName)
	}
	for _, variable := range container.Get("env").Items() {
		variable.Exclude("value", "valueFrom")
		for _, source := range []string{"configMapKeyRef", "secretKeyRef"} {
			variable.Get("valueFrom", source, "name").MustIfSet(partial.Name)
			variable.Get("valueFrom", source, "key").MustIfSet(dataKey)
		}
		if source := variable.Get("valueFrom"); source.Value != nil && source.IsEmpty() {
			source.Refuse("add a source such as secretKeyRef, or remove valueFrom", "is empty")
		}
	}
	if security := container.Get("securityContext"); security.Get("privileged").Value == true && security.Get("allowPrivilegeEscalation").Value == false {
		security.Get("privileged").Refuse("remove one of the two", "is not allowed beside allowPrivilegeEscalation: false")
	}
	for _, name := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		checkProbe(container.Get(name))
	}
	for name, request := range container.Get("resources", "requests").Entries() {
		asked, badRequest := resource.ParseQuantity(fmt.Sprint(request.Value))
		limit, badLimit := resource.ParseQuantity(fmt.Sprint(container.Get("resources", "limits", name).Value))
		if badRequest == nil && badLimit == nil && asked.Cmp(limit) > 0 {
			request.Refuse("lower the request, or raise the limit", "is more than its limit")
		}
	}
}

func checkProbe(probe partial.Field) {
	given, missing := 0, 0
	handlers := []string{"exec", "httpGet", "tcpSocket", "grpc"}
	for _, name := range handlers {
		if handler := probe.Get(name); handler.IsMissing() {
			missing++
		} else if handler.Value != nil {
			given++
			checkPort(handler.Get("port"))
		}
	}
	if probe.Value != nil && (given > 1 || missing == len(handlers)) {
		probe.Refuse("keep exactly one of them", "must have exactly %s", partial.Alternatives(handlers))
	}
}

// checkPort checks a port's number, or its name where the schema allows one.
func checkPort(port partial.Field) {
	const highest = 65535
	if number, isKnown := port.Int(); isKnown && (number < 1 || number > highest) {
		port.Refuse("use a number from 1 to 65535", "is not a valid port")
	}
	if _, isName := port.Text(); isName {
		port.Must(partial.PortName)
	}
}
