package webhooks

import (
	"slices"
	"strings"
	"time"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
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
	if o.HasSchema && machine.Value != nil && bootstrap.Get("configRef").IsEmpty() && bootstrap.Get("dataSecretName").IsMissing() {
		partial.Either(bootstrap, machine).Refuse("add one of the two", "has neither bootstrap.configRef nor bootstrap.dataSecretName")
	}
}

// checkMachineTemplate checks what a MachineDeployment, a MachineSet and a MachinePool share.
func (o *Object) checkMachineTemplate() {
	machine := o.spec("template.spec")
	if o.HasSchema && machine.IsMissing() {
		partial.Either(o.spec("template"), o.Get("spec")).Refuse("add template.spec", "does not describe its Machines")
	}
	o.needBootstrap(machine)
	machine.Get("version").Must(version)
	o.spec("clusterName").Must(partial.LabelValue)
	if partial.Differ(o.spec("clusterName").Value, machine.Get("clusterName").Value) {
		machine.Get("clusterName").Refuse("give both the name of the Cluster", "differs from spec.clusterName")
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
		taints.Refuse("remove taints, or set them in the bootstrap config", "is not supported in a MachinePool")
	}
}

func validateSet(o *Object) {
	o.checkMachineTemplate()
	o.spec("selector").CheckSelector()
	o.spec("selector").MustSelect(o.spec("template.metadata.labels"))
	o.checkNaming(o.Get("spec"), "machineSet")
	checkTaints(o.spec("template.spec.taints"), true)
	skipped := o.Get("metadata", "annotations", capi.SkipPreflightAnnotation)
	known := []string{"All", "KubeadmVersionSkew", "KubernetesVersionSkew", "ControlPlaneIsStable", "ControlPlaneVersionSkew"}
	isUnknown := func(check string) bool { return !slices.Contains(known, strings.TrimSpace(check)) }
	if text, _ := skipped.Text(); text != "" && slices.ContainsFunc(strings.Split(text, ","), isUnknown) {
		skipped.Refuse("use "+partial.Alternatives(known), "names a check that does not exist")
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
	if name := o.Get("metadata", "name"); partial.Name.Allows(name.Value) && !partial.LabelValue.Allows(name.Value) {
		name.Refuse("shorten the name", "is longer than 63 characters, and Cluster API puts it in a label")
	}
}

func (o *Object) checkRollout(deployment partial.Field) {
	update := o.below(deployment, capi.Rollout).Get("rollingUpdate")
	surge, unavailable := update.Get("maxSurge"), update.Get("maxUnavailable")
	surge.Must(percentage)
	unavailable.Must(percentage)
	if surge.Value == int64(0) && unavailable.Value == int64(0) {
		surge.Refuse("raise one of the two; maxUnavailable is 0 unless set", "is 0, and so is maxUnavailable")
	}
}

func validateHealthCheck(o *Object) {
	selector := o.spec("selector")
	o.checkNarrowSelector("selector")
	o.spec("clusterName").Must(partial.LabelValue)
	if cluster := selector.Get("matchLabels", capi.ClusterNameLabel); partial.Differ(cluster.Value, o.spec("clusterName").Value) {
		cluster.Refuse("give both the name of the Cluster", "differs from spec.clusterName")
	}
	o.checkHealthLimits(o.Get("spec"))
}

func (o *Object) checkNarrowSelector(key string) {
	selector := o.spec(key)
	selector.CheckSelector()
	if o.HasSchema && selector.IsMissing() {
		o.Get("spec").Refuse("add "+key+" with matchLabels", "has no %s", key)
	}
	if selector.Value != nil && selector.SelectsAll() {
		selector.Refuse("add matchLabels or matchExpressions", "is empty, which Cluster API does not allow")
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
		timeout.Refuse("use 30 seconds or more, or 0 to switch it off", "is less than 30 seconds")
	}
	o.below(check, capi.MaxUnhealthy).Must(percentage)
}

func validateDrainRule(o *Object) {
	if order := o.spec("drain.order"); order.Value != nil && o.spec("drain.behavior").Is("Skip", "WaitCompleted") {
		order.Refuse("remove order", "is only allowed with the behavior Drain")
	}
	for _, item := range slices.Concat(o.spec("machines").Items(), o.spec("pods").Items()) {
		for _, selector := range item.Entries() {
			selector.CheckSelector()
		}
	}
}
