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

const (
	planRollout = "Apply it at a time when a rollout is safe."
	checkRoom   = "Check that you have room for them."
)

const (
	kubeadmConfig = "spec.kubeadmConfigSpec"
	initConfig    = kubeadmConfig + ".initConfiguration"
	joinConfig    = kubeadmConfig + ".joinConfiguration"
	dnsConfig     = kubeadmConfig + ".clusterConfiguration.dns"
	healthTimeout = ".timeouts.controlPlaneComponentHealthCheckSeconds"
	machineSpec   = "spec.template.spec."
)

func (c *change) judgeDeployment(u *update) {
	// It takes all other differences in place.
	leaves := within(u.leaves,
		machineSpec+"version", machineSpec+"bootstrap", machineSpec+"infrastructureRef", machineSpec+"failureDomain")
	fields := c.fieldsOf(u, append(leaves, askedRollouts(u.stored)...))
	if manifest.Text(u.now.Node, "spec", "rollout", "strategy", "type") == "OnDelete" {
		c.say(Changes, "%s {changes|change} in %s. {Its|Their} strategy is `OnDelete`, so the running workers stay.",
			subject(u.after.ID), theFields).
			advise("Delete each Machine to replace it.").about(fields)
		return
	}
	c.say(Rolls, "The workers of %s are replaced, because of the change to %s.", subject(u.after.ID), theFields).
		advise(planRollout).about(fields)
}

func (c *change) judgePool(u *update) {
	c.say(Rolls, "The workers of %s are upgraded, which usually replaces them, because of the change to %s.",
		subject(u.after.ID), theFields).
		advise(planRollout).about(c.fieldsOf(u, within(u.leaves, machineSpec+"version")))
	others := within(u.leaves, machineSpec+"bootstrap", machineSpec+"infrastructureRef", "spec.failureDomains")
	c.leaveToProvider(u, others)
}

// judgeWorkerConfig is for a KubeadmConfigTemplate. One that a class uses is judged with the class.
func (c *change) judgeWorkerConfig(u *update) {
	if !isNamedBy(c.after.objects.OfKind(capi.MachineDeployment.Name), u.after.ID) {
		return
	}
	c.say(Changes, "%s {changes|change} in %s under the same name, so only new workers get that.",
		subject(u.after.ID), theFields).
		advise(inflected("To replace the running workers too, give {the|each} template a new name.")).
		about(c.fieldsOf(u, u.leaves))
}

func (c *change) judgeControlPlane(u *update) {
	name := subject(u.after.ID)
	all, first := controlPlaneRolls(u.stored)
	c.say(Rolls, "The control plane's machines are replaced, because of the change to %s in %s.", theFields, name).
		advise(planRollout).about(c.fieldsOf(u, all))
	c.say(Rolls, "The control plane's first machine is replaced if it still runs, because of the change to %s in %s.",
		theFields, name).
		advise(planRollout).about(c.fieldsOf(u, first))
	if len(all)+len(first) == 0 {
		unread := outside(within(u.leaves, initConfig), initConfig+healthTimeout)
		c.say(Changes, "%s {changes|change} in %s, which only a new cluster's first machine reads.", name, theFields).
			advise("To reach running clusters too, make the same change in `joinConfiguration`.").
			about(c.fieldsOf(u, unread))
	}
	c.say(Changes, "CoreDNS is updated in place, because of the change to %s.", theFields).
		advise("No machine is replaced for it.").about(c.fieldsOf(u, within(u.leaves, dnsConfig)))
	for _, leaf := range all {
		c.judgeImages(u, leaf, "The control plane's new machines run it.")
	}
	if !isCurrentAPI(u.now) {
		c.leaveToProvider(u, outside(within(u.leaves, "spec"), "spec.version", "spec.machineTemplate"))
	}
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
	endpoint := at(s.old, initConfig+".localAPIEndpoint")
	return manifest.Equal(endpoint, at(s.now, joinConfig+".controlPlane.localAPIEndpoint"))
}
