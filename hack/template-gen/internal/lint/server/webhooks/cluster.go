package webhooks

import (
	"slices"
	"strconv"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

func validateCluster(o *Object) {
	o.checkNameIsLabel()
	topology := o.spec("topology")
	lacksReferences := o.spec("infrastructureRef").IsEmpty() && o.spec("controlPlaneRef").IsEmpty()
	if o.HasSchema && topology.IsEmpty() && lacksReferences {
		o.Get("spec").Refuse("has no infrastructureRef, controlPlaneRef or topology").Then("add one of them")
	}
	pods, services := o.spec("clusterNetwork.pods.cidrBlocks"), o.spec("clusterNetwork.services.cidrBlocks")
	for _, block := range slices.Concat(pods.Items(), services.Items()) {
		block.Must(addressRange)
	}
	if !topology.IsSet() {
		return
	}
	topology.Get("version").Must(version)
	o.checkParts(topology)
	deployments := topology.Get("workers", "machineDeployments").Items()
	partial.NeedUnique(deployments, "name")
	partial.NeedUnique(topology.Get("workers", "machinePools").Items(), "name")
	for _, deployment := range deployments {
		least, most := autoscalerBounds(deployment)
		isAutoscaled := least.Value != nil || most.Value != nil
		if replicas := deployment.Get("replicas"); replicas.Value != nil && isAutoscaled {
			replicas.Refuse("is not allowed beside the autoscaler's annotations").
				Then("remove replicas, or the annotations")
		}
	}
	concurrency := o.Get("metadata", "annotations", capi.UpgradeConcurrencyAnnotation)
	if text, isKnown := concurrency.Text(); isKnown {
		if number, _ := strconv.Atoi(text); number < 1 {
			concurrency.Refuse("is not a whole number of at least 1").Then(wholeNumber.Next)
		}
	}
}

func validateClass(o *Object) { o.checkParts(o.Get("spec")) }

// checkParts checks the control plane and the workers of a ClusterClass or of a Cluster's topology.
func (o *Object) checkParts(parent partial.Field) {
	deployments := parent.Get("workers", "machineDeployments").Items()
	pools := parent.Get("workers", "machinePools").Items()
	for _, part := range slices.Concat([]partial.Field{parent.Get("controlPlane")}, deployments, pools) {
		partial.Either(part.Get("metadata"), part.Get("template", "metadata")).CheckLabelsAndAnnotations()
		checkTaints(part.Get("taints"), false)
		o.checkHealthLimits(o.below(part, capi.HealthCheck))
	}
	for _, deployment := range deployments {
		o.checkRollout(deployment)
		o.below(deployment, capi.WorkerRemediation).Get("maxInFlight").Must(percentage)
	}
}

func validateResourceSet(o *Object) { o.needSelector("clusterSelector") }

func validateExtension(o *Object) {
	o.Get("metadata", "name").Must(partial.ShortName)
	o.spec("namespaceSelector").CheckSelector()
	client := o.spec("clientConfig")
	client.Exclude("url", "service")
	if client.Value != nil && client.Get("url").IsEmpty() && client.Get("service").IsEmpty() {
		client.Refuse("has neither url nor service").Then("add one of the two")
	}
}
