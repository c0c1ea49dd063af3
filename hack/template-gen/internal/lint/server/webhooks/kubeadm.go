package webhooks

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

func validateConfig(o *Object) { checkKubeadm(o.Get("spec")) }

func validateConfigTemplate(o *Object) {
	o.spec("template.metadata").CheckLabelsAndAnnotations()
	checkKubeadm(o.spec("template.spec"))
}

func checkKubeadm(config partial.Field) {
	files := config.Get("files").Items()
	partial.NeedUnique(files, "path")
	for _, file := range files {
		file.Exclude("content", "contentFrom")
	}
	for _, user := range config.Get("users").Items() {
		user.Exclude("passwd", "passwdFrom")
	}
	for _, token := range config.Get("initConfiguration", "bootstrapTokens").Items() {
		token.Get("token").MustIfSet(bootstrapToken)
	}
	dotted(config, "joinConfiguration.discovery.file.kubeConfig.user").Exclude("authProvider", "exec")
	for _, partition := range config.Get("diskSetup", "partitions").Items() {
		var sum int64
		for _, part := range partition.Get("diskLayout").Items() {
			share, _ := part.Get("percentage").Int()
			sum += share
		}
		if sum > 100 {
			partition.Get("diskLayout").Refuse("adds up to more than 100 percent").Then("lower the percentages")
		}
	}
	switch format, ignition := config.Get("format"), config.Get("ignition"); {
	case format.Is("ignition"):
		checkIgnition(config)
	case format.IsNot("ignition") && ignition.IsSet():
		ignition.Refuse("is only allowed with the format ignition").Then("add format: ignition beside it, or remove it")
	}
}

func checkIgnition(config partial.Field) {
	refuseIf := func(isUsed bool, field partial.Field) {
		if isUsed {
			field.Refuse("is not supported with the format ignition").Then("remove it, or use the format cloud-config")
		}
	}
	refuseIf(config.Get("bootCommands").IsSet(), config.Get("bootCommands"))
	for _, user := range config.Get("users").Items() {
		refuseIf(user.Get("inactive").Value == true, user.Get("inactive"))
	}
	for _, file := range config.Get("files").Items() {
		refuseIf(file.Get("encoding").Is("gzip", "gzip+base64"), file.Get("encoding"))
	}
	for _, partition := range config.Get("diskSetup", "partitions").Items() {
		refuseIf(partition.Get("tableType").IsNot("", "gpt"), partition.Get("tableType"))
	}
	for _, filesystem := range config.Get("diskSetup", "filesystems").Items() {
		refuseIf(filesystem.Get("replaceFS").IsSet(), filesystem.Get("replaceFS"))
		refuseIf(filesystem.Get("partition").IsSet(), filesystem.Get("partition"))
	}
}

func validateControlPlane(o *Object) {
	o.spec("version").Must(version)
	replicas := o.spec("replicas")
	count, isKnown := replicas.Int()
	switch {
	case !isKnown:
	case count <= 0:
		replicas.Refuse("is less than 1").Then("use 1 or more")
	case count%2 == 0 && o.spec("kubeadmConfigSpec.clusterConfiguration.etcd.external").IsEmpty():
		replicas.Refuse("is even, which needs an external etcd").Then("use an odd number, such as 1 or 3")
	}
	reference := o.below(o.Get("spec"), capi.ControlPlaneMachines)
	switch {
	case !o.HasSchema:
	case reference.IsMissing():
		partial.Either(o.spec("machineTemplate.spec"), o.spec("machineTemplate"), o.Get("spec")).
			Refuse("add "+reference.Path.String(), "names no template for the machines")
	case o.Version.HasObjectRefs:
		reference.Need("apiVersion", "kind", "name")
		apiVersion, _ := reference.Get("apiVersion").Text()
		if apiVersion != "" && strings.Count(apiVersion, "/") != 1 {
			reference.Get("apiVersion").Refuse("has no API group").Then("write GROUP/VERSION")
		}
	}
	o.checkControlPlane(o.Get("spec"))
}

func validateControlPlaneTemplate(o *Object) {
	o.spec("template.metadata").CheckLabelsAndAnnotations()
	o.checkControlPlane(o.spec("template.spec"))
}

// checkControlPlane checks what a KubeadmControlPlane and its template share.
func (o *Object) checkControlPlane(spec partial.Field) {
	config := spec.Get("kubeadmConfigSpec")
	checkKubeadm(config)
	spec.Get("machineTemplate", "metadata").CheckLabelsAndAnnotations()
	checkTaints(o.below(spec, capi.ControlPlaneTaints), false)
	o.checkNaming(spec, "kubeadmControlPlane")

	cluster := config.Get("clusterConfiguration")
	cluster.Get("dns", "imageTag").Must(versionTag)
	cluster.Get("etcd", "local", "imageTag").Must(imageTag)
	cluster.Get("etcd").Exclude("local", "external")

	checkSameTimeout(config)
	strategy := o.below(spec, capi.ControlPlaneRollout)
	if strategy.IsSet() { // without a strategy, the webhook skips both checks
		checkSurge(strategy.Get("rollingUpdate", "maxSurge"), spec.Get("replicas"))
		checkValidity(cluster, o.below(spec, capi.ControlPlaneRollBefore).Get("certificatesExpiryDays"))
	}
}

func checkSameTimeout(config partial.Field) {
	const key = "controlPlaneComponentHealthCheckSeconds"
	first := config.Get("initConfiguration", "timeouts", key)
	later := config.Get("joinConfiguration", "timeouts", key)
	isKnown := func(timeout partial.Field) bool {
		_, isInt := timeout.Int()
		return isInt || timeout.IsMissing()
	}
	if isKnown(first) && isKnown(later) && first.Value != later.Value {
		partial.Either(first, later).Refuse("differs between initConfiguration and joinConfiguration").
			Then("set both to the same value")
	}
}

func checkSurge(surge, replicas partial.Field) {
	if surge.Value == nil || partial.HasUnknown(surge.Value) {
		return
	}
	number, _ := strconv.Atoi(fmt.Sprint(surge.Value)) // the webhook reads a percentage as 0 too
	count, isKnown := replicas.Int()
	switch {
	case number == 0 && isKnown && count < 3:
		surge.Refuse("is 0, which needs at least 3 replicas").Then("use 1, or raise replicas to 3")
	case number != 0 && number != 1:
		surge.Refuse("is not an allowed value").Then("use 0 or 1")
	}
}

func checkValidity(cluster, renewal partial.Field) {
	const defaultCADays = 3650
	validity, ca := cluster.Get("certificateValidityPeriodDays"), cluster.Get("caCertificateValidityPeriodDays")
	days, _ := validity.Int()
	caDays, _ := ca.Int()
	if !partial.HasUnknown(ca.Value) && days > cmp.Or(caDays, defaultCADays) {
		validity.Refuse("is longer than the validity of the CA's certificate").
			Then("lower it, or raise caCertificateValidityPeriodDays, which is 3650 unless set")
	}
	if before, _ := renewal.Int(); days != 0 && before >= days {
		renewal.Refuse("is not less than certificateValidityPeriodDays").Then("lower certificatesExpiryDays")
	}
}
