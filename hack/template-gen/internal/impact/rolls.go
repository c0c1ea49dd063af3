package impact

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const planRollout = "Apply it at a time when a rollout is safe."

const (
	kubeadmConfig = "spec.kubeadmConfigSpec"
	initConfig    = kubeadmConfig + ".initConfiguration"
	joinConfig    = kubeadmConfig + ".joinConfiguration"
	dnsConfig     = kubeadmConfig + ".clusterConfiguration.dns"
	healthTimeout = ".timeouts.controlPlaneComponentHealthCheckSeconds"
)

// rollsMachines judges the objects that own machines. A Cluster with a class is left to judgeClasses.
func (c *change) rollsMachines(u *update) {
	name := describe(u.after.ID)
	switch kind := capi.KindOf(u.now); {
	case kind == capi.MachineDeployment && manifest.Text(u.now.Node, "spec", "rollout", "strategy", "type") == "OnDelete":
		c.changesOnDelete(u, deploymentRolls(u.stored))
	case kind == capi.MachineDeployment:
		c.say(Rolls, "The workers of %s are replaced, because of the change to %s.", name, theFields).
			advise(planRollout).about(c.fieldsOf(u, deploymentRolls(u.stored))...)
	case kind == capi.MachinePool:
		c.say(Rolls, "The workers of %s are upgraded, which usually replaces them, because of the change to %s.",
			name, theFields).
			advise(planRollout).about(c.fieldsOf(u, within(u.leaves, "spec.template.spec.version"))...)
	case kind.IsControlPlane():
		all, first := controlPlaneRolls(u.stored)
		c.say(Rolls, "The control plane's machines are replaced, because of the change to %s in %s.", theFields, name).
			advise(planRollout).about(c.fieldsOf(u, all)...)
		c.say(Rolls, "The control plane's first machine is replaced if it still runs, because of the change to %s in %s.",
			theFields, name).
			advise(planRollout).about(c.fieldsOf(u, first)...)
	}
}

// deploymentRolls returns the differences on which a MachineDeployment rolls. It takes all others in place.
func deploymentRolls(s stored) []diff.Leaf {
	const machine = "spec.template.spec."
	rolls := within(s.leaves, machine+"version", machine+"bootstrap", machine+"infrastructureRef", machine+"failureDomain")
	return append(rolls, askedRollouts(s)...)
}

func askedRollouts(s stored) []diff.Leaf {
	return slice.Filter(within(s.leaves, "spec.rollout.after"), func(leaf diff.Leaf) bool { return leaf.To != nil })
}

// controlPlaneRolls returns the differences that replace the machines of a control plane, or
// else those that replace only the one that ran kubeadm init. Of other providers, it knows the contract.
func controlPlaneRolls(s stored) (all, first []diff.Leaf) {
	all = within(s.leaves, "spec.version")
	if !capi.KubeadmControlPlane.Is(s.now) {
		return append(all, machineReferences(s)...), nil
	}
	config := outside(within(s.leaves, kubeadmConfig),
		dnsConfig, joinConfig+".discovery", initConfig+healthTimeout, joinConfig+healthTimeout,
		kubeadmConfig+".clusterConfiguration.controlPlaneEndpoint")
	all = slices.Concat(all, machineReferences(s), askedRollouts(s), outside(config, initConfig))
	switch {
	case len(all) > 0:
		return append(all, within(config, initConfig)...), nil
	case initMatchesJoin(s):
		return nil, nil
	}
	return nil, within(config, initConfig)
}

// machineReferences returns the differences in which template a control plane makes its machines from.
func machineReferences(s stored) (leaves []diff.Leaf) {
	for _, contract := range capi.Versions {
		reference := "spec." + contract.Path(capi.ControlPlaneMachines).String()
		leaves = append(leaves, within(s.leaves, reference+".name", reference+".kind", reference+".apiGroup")...)
	}
	return leaves
}

// initMatchesJoin reports whether the first machine counts as up to date because a joining one would be set up alike.
func initMatchesJoin(s stored) bool {
	at := func(object manifest.Object, dotted string) *yaml.Node {
		return manifest.Get(object.Node, strings.Split(dotted, ".")...)
	}
	for _, part := range []string{".nodeRegistration", ".patches", ".skipPhases", ".timeouts"} {
		for _, leaf := range diff.Leaves(at(s.old, initConfig+part), at(s.now, joinConfig+part)) {
			if part+"."+leaf.Path.String() != healthTimeout {
				return false
			}
		}
	}
	return manifest.Equal(at(s.old, initConfig+".localAPIEndpoint"), at(s.now, joinConfig+".controlPlane.localAPIEndpoint"))
}

// rollsInClass judges one template that the controller of a class would now want otherwise.
func (c *change) rollsInClass(run classRun, ref capi.TemplateRef, s stored) {
	const message = "The %s are replaced in %s, because of the change to %s in their %s."
	leaves := s.leaves
	if s.old.ID.Kind != s.now.ID.Kind {
		leaves = within(leaves, "kind")
	}
	switch {
	case ref.Role == capi.ControlPlane:
		all, first := controlPlaneRolls(s)
		c.say(Rolls, message, "control plane's machines", run.clusters, theFields, code(s.now.ID.Kind)).
			advise("%s", run.advice).about(run.fieldsOf(s, all)...)
		c.say(Rolls, "The control plane's first machine, if it still runs, is replaced in %s, because of the change to %s.",
			run.clusters, theFields).
			advise("%s", run.advice).about(run.fieldsOf(s, first)...)
	case ref.Role == capi.MachineInfrastructure:
		c.say(Rolls, message, "control plane's machines", run.clusters, theFields, code(s.now.ID.Kind)).
			advise("%s", run.advice).about(run.fieldsOf(s, leaves)...)
	case ref.Selector == capi.Deployments.Selector:
		c.say(Rolls, message, "workers of class "+code(ref.WorkerClass), run.clusters, theFields, code(s.now.ID.Kind)).
			advise("%s", run.advice).about(run.fieldsOf(s, leaves)...)
	}
}

// rollsByFailureDomain judges the workers of a class or of a topology, which are in a list at a path.
func (c *change) rollsByFailureDomain(s stored, list manifest.Path, key, clusters string) {
	for i, worker := range manifest.Items(list.In(s.now.Node)) {
		old := itemWith(list.In(s.old.Node), key, manifest.Text(worker, key))
		from, to := manifest.Text(old, "failureDomain"), manifest.Text(worker, "failureDomain")
		if old != nil && !c.variables.mayBeSameText(from, to) {
			c.say(Rolls, "The workers of %s %s are replaced in %s, because their failure domain changes.",
				key, code(manifest.Text(worker, key)), clusters).
				advise(planRollout).at(c.placeAt(s.now, list.Index(i).Key("failureDomain")))
		}
	}
}

// rollsByVersion judges the version of a topology, and reports whether that changes.
func (c *change) rollsByVersion(u *update) bool {
	leaves := within(u.leaves, "spec.topology.version")
	c.say(Rolls, "All machines of %s are replaced, because of the change to %s.", describe(u.after.ID), theFields).
		advise(planRollout).about(c.fieldsOf(u, leaves)...)
	return len(leaves) > 0
}

func (c *change) rollsByNewWorkers(lost, added []string, at place) {
	c.say(Rolls, "The topology has the workers %s in place of %s, so those are deleted all at once.",
		listOf(added), listOf(lost)).
		advise("In a running cluster, add the new workers before you remove the old ones.").at(at)
}
