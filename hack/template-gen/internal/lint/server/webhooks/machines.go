package webhooks

import (
	"slices"
	"strings"
	"time"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func autoscalerBounds(owner partial.Field) (least, most partial.Field) {
	annotations := owner.Get("metadata", "annotations")
	return annotations.Get(capi.AutoscalerMinAnnotation), annotations.Get(capi.AutoscalerMaxAnnotation)
}

func validateMachine(o *Object) {
	labels := o.Get("metadata", "labels")
	isInPool := !labels.Get(capi.PoolNameLabel).IsMissing() || o.Get("metadata", "ownerReferences").IsSet()
	if !isInPool {
		o.needBootstrap(o.Get("spec"))
	}
	o.spec("clusterName").Must(partial.LabelValue)
	o.spec("version").Must(version)
	checkTaints(o.spec("taints"), labels.Get(capi.ControlPlaneLabel).IsMissing())
}

func (o *Object) needBootstrap(machine partial.Field) {
	bootstrap := machine.Get("bootstrap")
	hasNeither := bootstrap.Get("configRef").IsEmpty() && bootstrap.Get("dataSecretName").IsMissing()
	if o.HasSchema && machine.Value != nil && hasNeither {
		partial.Either(bootstrap, machine).Refuse("has neither bootstrap.configRef nor bootstrap.dataSecretName").
			Then("add one of the two")
	}
}

// checkMachineTemplate checks what a MachineDeployment, a MachineSet and a MachinePool share.
func (o *Object) checkMachineTemplate() {
	machine := o.spec("template.spec")
	if o.HasSchema && machine.IsMissing() {
		partial.Either(o.spec("template"), o.Get("spec")).Refuse("does not describe its Machines").
			Then("add template.spec")
	}
	o.needBootstrap(machine)
	machine.Get("version").Must(version)
	o.spec("clusterName").Must(partial.LabelValue)
	if partial.Differ(o.spec("clusterName").Value, machine.Get("clusterName").Value) {
		machine.Get("clusterName").Refuse("differs from spec.clusterName").Then("give both the name of the Cluster")
	}
	o.spec("template.metadata").CheckLabelsAndAnnotations()
	least, most := autoscalerBounds(o.Field)
	if o.spec("replicas").IsMissing() && least.Value != nil && most.Value != nil {
		least.Must(wholeNumber)
		most.Must(wholeNumber)
	}
}

func validatePool(o *Object) {
	o.checkMachineTemplate()
	if taints := o.spec("template.spec.taints"); taints.IsSet() {
		taints.Refuse("is not supported in a MachinePool").Then("remove taints, or set them in the bootstrap config")
	}
}

func validateSet(o *Object) {
	o.checkMachineTemplate()
	o.spec("selector").CheckSelector()
	o.spec("selector").MustSelect(o.spec("template.metadata.labels"))
	o.checkNaming(o.Get("spec"), "machineSet")
	checkTaints(o.spec("template.spec.taints"), true)
	checkSkippedPreflights(o.Get("metadata", "annotations", capi.SkipPreflightAnnotation))
}

var preflightChecks = []string{
	"All", "KubeadmVersionSkew", "KubernetesVersionSkew", "ControlPlaneIsStable", "ControlPlaneVersionSkew",
}

func checkSkippedPreflights(annotation partial.Field) {
	text, _ := annotation.Text()
	exists := func(check string) bool { return slices.Contains(preflightChecks, strings.TrimSpace(check)) }
	if text != "" && !slice.All(strings.Split(text, ","), exists) {
		annotation.Refuse("names a check that does not exist").Then("use " + partial.Alternatives(preflightChecks))
	}
}

func validateDeployment(o *Object) {
	validateSet(o)
	o.checkNameIsLabel()
	o.checkRollout(o.Get("spec"))
	o.below(o.Get("spec"), capi.Remediation).Get("maxInFlight").Must(percentage)
}

// checkNameIsLabel checks the length of a name that Cluster API copies into labels.
func (o *Object) checkNameIsLabel() {
	name := o.Get("metadata", "name")
	if partial.Name.Allows(name.Value) && !partial.LabelValue.Allows(name.Value) {
		name.Refuse("is longer than 63 characters, and Cluster API puts it in a label").Then("shorten the name")
	}
}

func (o *Object) checkRollout(deployment partial.Field) {
	update := o.below(deployment, capi.Rollout).Get("rollingUpdate")
	surge, unavailable := update.Get("maxSurge"), update.Get("maxUnavailable")
	surge.Must(percentage)
	unavailable.Must(percentage)
	if surge.Value == int64(0) && unavailable.Value == int64(0) {
		surge.Refuse("is 0, and so is maxUnavailable").Then("raise one of the two; maxUnavailable is 0 unless set")
	}
}

func validateHealthCheck(o *Object) {
	selector := o.spec("selector")
	o.needSelector("selector")
	o.spec("clusterName").Must(partial.LabelValue)
	cluster := selector.Get("matchLabels", capi.ClusterNameLabel)
	if partial.Differ(cluster.Value, o.spec("clusterName").Value) {
		cluster.Refuse("differs from spec.clusterName").Then("give both the name of the Cluster")
	}
	o.checkHealthLimits(o.Get("spec"))
}

// needSelector checks a selector below spec that must be there, and must not select everything.
func (o *Object) needSelector(key string) {
	selector := o.spec(key)
	selector.CheckSelector()
	if o.HasSchema && selector.IsMissing() {
		o.Get("spec").Refuse("has no %s", key).Then("add " + key + " with matchLabels")
	}
	if selector.Value != nil && selector.SelectsAll() {
		selector.Refuse("is empty, which Cluster API does not allow").Then("add matchLabels or matchExpressions")
	}
}

func (o *Object) checkHealthLimits(check partial.Field) {
	const shortest = 30
	timeout := o.below(check, capi.NodeStartupTimeout)
	seconds, _ := timeout.Int()
	if text, isKnown := timeout.Text(); isKnown && o.Version.HasTextDurations {
		parsed, _ := time.ParseDuration(text) // checkDurations reports the error
		seconds = int64(parsed.Seconds())
	}
	if seconds != 0 && seconds < shortest {
		timeout.Refuse("is less than 30 seconds").Then("use 30 seconds or more, or 0 to switch it off")
	}
	o.below(check, capi.MaxUnhealthy).Must(percentage)
}

func validateDrainRule(o *Object) {
	if order := o.spec("drain.order"); order.Value != nil && o.spec("drain.behavior").Is("Skip", "WaitCompleted") {
		order.Refuse("is only allowed with the behavior Drain").Then("remove order")
	}
	for _, item := range slices.Concat(o.spec("machines").Items(), o.spec("pods").Items()) {
		for _, selector := range item.Entries() {
			selector.CheckSelector()
		}
	}
}
