package webhooks

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

var (
	version = partial.Format{
		Name: "a valid version", Next: "write all three numbers, such as v1.34.0",
		Outline: `^v?\d+\.\d+\.\d+([-+][-+.0-9A-Za-z]+)?$`,
		Valid: func(text string) bool {
			_, err := semver.Parse(strings.TrimPrefix(text, "v"))
			return err == nil || text == ""
		},
	}
	imageTag   = partial.Matching("a valid image tag", "use only letters, digits, -, _ and .", `^[-\w.]*$`)
	versionTag = partial.Format{
		Name: "an image tag that is a version", Next: "write a version such as v1.12.1, with _ in place of +",
		Outline: `^v?\d[-\w.]*$`,
		Valid: func(text string) bool {
			_, err := semver.ParseTolerant(strings.ReplaceAll(text, "_", "+"))
			return text == "" || err == nil && imageTag.Valid(text)
		},
	}
	addressRange = partial.Format{
		Name: "a valid CIDR block", Next: "write an address and a prefix length, such as 10.0.0.0/16",
		Outline: `^[0-9a-fA-F:.]+/\d+$`,
		Valid: func(text string) bool {
			_, _, err := net.ParseCIDR(text)
			return err == nil
		},
	}
	percentage = partial.Format{
		Name: "a number or a percentage", Next: "write a number without quotes, or a percentage such as 20%",
		Outline: `^[-+]?\d+%?$`,
		Valid: func(text string) bool {
			_, err := intstr.GetScaledValueFromIntOrPercent(new(intstr.FromString(text)), 0, false)
			return err == nil
		},
	}
	duration = partial.Format{
		Name: "a valid duration", Next: "write a number and a unit, such as 10m", Outline: `^[-+0-9.a-zµ]+$`,
		Valid: partial.Parses(time.ParseDuration),
	}
	bootstrapToken = partial.Matching("a valid bootstrap token",
		"write 6 and 16 lower-case letters or digits, with a dot between them", `^[a-z0-9]{6}\.[a-z0-9]{16}$`)
	wholeNumber = partial.Format{
		Name: "a whole number", Next: `write a number in quotes, such as "3"`, Outline: `^[-+]?\d+$`,
		Valid: partial.Parses(func(text string) (int64, error) { return strconv.ParseInt(text, 10, 32) }),
	}
)

// durationFields are plain strings in the CRDs of v1beta1, and must parse when the object is converted.
var durationFields = []string{
	"nodeDrainTimeout", "nodeVolumeDetachTimeout", "nodeDeletionTimeout", "nodeStartupTimeout",
	"timeout", "timeoutForControlPlane", "ttl", "retryPeriod", "minHealthyPeriod",
}

// freeFields hold keys and values of the user's choice.
var freeFields = []string{"metadata", "matchLabels", "variables", "patches", "extraArgs", "kubeletExtraArgs", "config"}

func checkDurations(parent partial.Field) {
	for _, item := range parent.Items() {
		checkDurations(item)
	}
	for key, field := range parent.Entries() {
		if slices.Contains(durationFields, key) {
			field.Must(duration)
		} else if !slices.Contains(freeFields, key) {
			checkDurations(field)
		}
	}
}

// checkNaming checks the Go template from which the Machines of an owner get their names.
func (o *Object) checkNaming(spec partial.Field, owner string) {
	field := o.below(spec, capi.MachineNaming).Get("template")
	text, _ := field.Text()
	if text == "" {
		return
	}
	named := map[string]string{"name": "a"}
	var name strings.Builder
	parsed, err := template.New("").Option("missingkey=error").Parse(text)
	if err == nil {
		err = parsed.Execute(&name, map[string]any{"cluster": named, owner: named, "random": "abcde"})
	}
	const keptLength = 58 // of a longer name; random letters follow
	shortened := name.String()
	if len(shortened) > keptLength {
		shortened = shortened[:keptLength] + "a"
	}
	switch {
	case !strings.Contains(text, "{{ .random }}"):
		field.Refuse("lacks {{ .random }}").Then("add {{ .random }}, with exactly those spaces")
	case err != nil:
		field.Refuse("is not a Go template that Cluster API can run").
			Then("use only .cluster.name, ." + owner + ".name and .random")
	case !partial.Name.Valid(shortened):
		field.Refuse("gives names that are not valid").Then(partial.Name.Next)
	}
}

func checkTaints(taints partial.Field, isWorker bool) {
	for _, taint := range taints.Items() {
		key := taint.Get("key")
		key.Must(partial.LabelKey)
		text, _ := key.Text()
		switch {
		case key.Is(capi.UninitializedTaint, capi.OutdatedTaint, "node-role.kubernetes.io/master"),
			strings.HasPrefix(text, "node.kubernetes.io/") && text != "node.kubernetes.io/out-of-service",
			strings.HasPrefix(text, "node.cloudprovider.kubernetes.io/"):
			key.Refuse("is reserved for Kubernetes or Cluster API").Then("use a key with your own domain")
		case isWorker && key.Is("node-role.kubernetes.io/control-plane"):
			key.Refuse("is only allowed on control plane Machines").Then("remove the taint")
		}
	}
}
