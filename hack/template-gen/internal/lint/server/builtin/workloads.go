package builtin

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// checkWorkload checks a Deployment, DaemonSet, ReplicaSet or StatefulSet.
func checkWorkload(object partial.Field) {
	spec := object.Get("spec")
	selector, template := spec.Get("selector"), spec.Get("template")
	selector.MustSelect(template.Get("metadata", "labels"))
	if !selector.IsMissing() && selector.SelectsAll() {
		selector.Refuse("is empty").Then("add matchLabels with the labels of the template")
	}
	rolling := spec.Get("strategy", "rollingUpdate")
	if spec.Get("strategy", "type").Is("Recreate") && rolling.Value != nil {
		rolling.Refuse("is not allowed with the type Recreate").Then("remove rollingUpdate")
	}
	if policy := template.Get("spec", "restartPolicy"); policy.IsNot("", "Always") {
		policy.Refuse("must be Always").Then("remove restartPolicy, or use a Job")
	}
	checkPod(template.Get("spec"), new(spec.Get("volumeClaimTemplates")))
}

func checkJob(object partial.Field) {
	template := object.Get("spec", "template")
	if pod := template.Get("spec"); pod.IsSet() && pod.Get("restartPolicy").IsNot("OnFailure", "Never") {
		pod.Refuse("has the restartPolicy Always, which is the default and is not allowed in a Job").
			Then("set restartPolicy to OnFailure or Never")
	}
	checkPod(template.Get("spec"), nil)
}

func checkCronJob(object partial.Field) {
	const fieldsOfSchedule = 5
	schedule := object.Get("spec", "schedule")
	text, isKnown := schedule.Text()
	if isKnown && !strings.HasPrefix(text, "@") && len(strings.Fields(text)) != fieldsOfSchedule {
		schedule.Refuse("is not a valid schedule").Then(`write five fields, such as "0 3 * * *"`)
	}
	checkJob(object.Get("spec", "jobTemplate"))
}

// checkPod checks a pod's spec. A StatefulSet's claims are volumes too.
func checkPod(pod partial.Field, claims *partial.Field) {
	volumes := pod.Get("volumes").Items()
	partial.NeedUnique(volumes, "name")
	names := []any{pod.Get("volumes").Value} // which may be a variable for the whole list
	for _, volume := range volumes {
		if fields, _ := volume.Value.(map[string]any); len(fields) > 2 {
			volume.Refuse("has more than one source").
				Then("remove all but one; a patch removes a field by setting it to null")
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
		checkMounts(container.Get("volumeMounts").Items(), names)
	}
}

func checkMounts(mounts []partial.Field, volumes []any) {
	partial.NeedUnique(mounts, "mountPath")
	for _, mount := range mounts {
		name := mount.Get("name")
		if name.IsSet() && slice.All(volumes, func(volume any) bool { return partial.Differ(volume, name.Value) }) {
			name.Refuse("names a volume that the pod does not have").Then("add the volume, or correct the name")
		}
	}
}

func checkContainer(container partial.Field) {
	partial.NeedUnique(container.Get("ports").Items(), "name")
	for _, variable := range container.Get("env").Items() {
		variable.Exclude("value", "valueFrom")
	}
	security := container.Get("securityContext")
	privileged := security.Get("privileged")
	if privileged.Value == true && security.Get("allowPrivilegeEscalation").Value == false {
		privileged.Refuse("is not allowed beside allowPrivilegeEscalation: false").Then("remove one of the two")
	}
	for _, probe := range []string{"livenessProbe", "startupProbe"} {
		threshold := container.Get(probe, "successThreshold")
		if number, _ := threshold.Int(); number > 1 {
			threshold.Refuse("must be 1").Then("remove successThreshold")
		}
	}
	checkResources(container.Get("resources", "requests"), container.Get("resources", "limits"))
}

func checkResources(requests, limits partial.Field) {
	limits.KeysMust(resourceName)
	requests.KeysMust(resourceName)
	for name, request := range requests.Entries() {
		asked, badRequest := resource.ParseQuantity(fmt.Sprint(request.Value))
		limit, badLimit := resource.ParseQuantity(fmt.Sprint(limits.Get(name).Value))
		if badRequest == nil && badLimit == nil && asked.Cmp(limit) > 0 {
			request.Refuse("is more than its limit").Then("lower the request, or raise the limit")
		}
	}
}

func checkToleration(toleration partial.Field) {
	if toleration.Get("operator").Is("Exists") && toleration.Get("value").IsSet() {
		toleration.Get("value").Refuse("is not allowed with the operator Exists").
			Then("remove value, or use the operator Equal")
	}
	if toleration.Get("key").IsEmpty() && toleration.Get("operator").IsNot("Exists") {
		toleration.Refuse("has no key").Then("add a key, or set the operator to Exists")
	}
	seconds := toleration.Get("tolerationSeconds")
	if seconds.IsSet() && toleration.Get("effect").IsNot("NoExecute") {
		seconds.Refuse("is only allowed with the effect NoExecute").
			Then("remove tolerationSeconds, or set the effect to NoExecute")
	}
}

func checkFileMode(mode partial.Field) {
	if number, _ := mode.Int(); number < 0 || number > int64(fs.ModePerm) {
		mode.Refuse("is not a file mode from 0 to 0777").Then("write an octal number with a 0 in front, such as 0644")
	}
}
