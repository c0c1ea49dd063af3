package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/kube"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/kubeadm"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

var _ = register(Rule{
	Name:        "kubelet-mismatch",
	Severity:    finding.Warning,
	Description: "A kubelet's `cloud-provider` or `provider-id` that only some nodes of a cluster get",
	each:        kubeletMismatches,
})

// sharedFlag is a flag that every kubelet of a cluster needs if one does.
type sharedFlag struct {
	name  string
	field string // in the kubelet's config file, if it has one
	// hasOtherSource is set if a controller may give a node the same value, so that a machine can do without the flag.
	hasOtherSource bool
}

var sharedFlags = []sharedFlag{
	{name: kube.CloudProvider},
	{name: "provider-id", field: "providerID", hasOtherSource: true},
}

// nodes are the machines that get one section of a config.
type nodes struct {
	config  *kubeadm.Config
	section string // kubeadm.Init or kubeadm.Join
	name    string // for a message
}

func kubeletMismatches(t *project.Template) (found []*finding.Finding) {
	for _, cluster := range kubeadm.Clusters(t) {
		controlPlanes, workers := cluster.WithRole(kubeadm.ControlPlane), cluster.WithRole(kubeadm.Worker)
		if len(controlPlanes) > 1 { // the workers may belong to any of them
			workers = nil
		}
		for _, controlPlane := range controlPlanes {
			for _, flag := range sharedFlags {
				found = append(found, flag.mismatches(controlPlane, workers)...)
			}
		}
	}
	return found
}

func (f sharedFlag) mismatches(controlPlane *kubeadm.Config, workers []*kubeadm.Config) (found []*finding.Finding) {
	first := nodes{controlPlane, kubeadm.Init, "the first control plane node"}
	later := nodes{controlPlane, kubeadm.Join, "the control plane nodes that join"}
	has, other := first, later
	if !f.givenTo(first).IsSet() {
		has, other = later, first
	}
	if !f.givenTo(has).IsSet() {
		return f.onlyOnWorkers(controlPlane, workers)
	}
	if f.isMissing(other) {
		found = append(found, f.report(has, other))
	}
	has.name = "the control plane"
	for _, config := range workers {
		name := config.Object.ID.Kind + " " + strconv.Quote(config.Object.ID.Name)
		worker := nodes{config, kubeadm.Join, "the workers of the " + name}
		switch {
		case !f.isMissing(worker):
		case config.Get(kubeadm.Join).IsSet() || !f.hasOtherSource:
			found = append(found, f.report(has, worker))
		default:
			config.Object.Template.Skip(project.Skip{
				What: f.name + " in the " + name,
				Why:  "it has no joinConfiguration to compare with the control plane's",
				Help: "give the workers the flag too, unless a controller sets it on their nodes",
			})
		}
	}
	return found
}

func (f sharedFlag) onlyOnWorkers(config *kubeadm.Config, workers []*kubeadm.Config) []*finding.Finding {
	controlPlane := nodes{config, kubeadm.Init, "the control plane"}
	for _, each := range workers {
		worker := nodes{each, kubeadm.Join, "the workers"}
		if f.givenTo(worker).IsSet() && !f.hasOtherSource && f.isMissing(controlPlane) {
			return []*finding.Finding{f.report(worker, controlPlane).
				Then("add it to nodeRegistration.kubeletExtraArgs in both %s and %s", kubeadm.Init, kubeadm.Join)}
		}
	}
	return nil
}

// givenTo returns the flag's name as it is written. It is absent if the kubelet gets no value for the flag.
func (f sharedFlag) givenTo(n nodes) kubeadm.Value {
	arg := n.config.KubeletArgs(n.section).Find(f.name)
	if arg.Value.IsSet() && arg.Value.Text() == "" {
		return kubeadm.Value{}
	}
	return arg.Name
}

// isMissing reports whether a kubelet surely lacks the flag.
func (f sharedFlag) isMissing(n nodes) bool {
	if !n.config.IsComplete || f.givenTo(n).IsSet() || n.config.KubeletArgs(n.section).IsOpen() {
		return false
	}
	return !slices.ContainsFunc(n.config.Texts(), f.mayComeFrom)
}

// mayComeFrom reports whether a script or a file may give the kubelet the flag.
// In a workload's manifest, a flag of that name is for another program.
func (f sharedFlag) mayComeFrom(text kubeadm.Value) bool {
	has := func(word string) bool { return word != "" && strings.Contains(text.Text(), word) }
	isWorkload := has("containers:") && !has("#!") && !has("KUBELET_")
	return !isWorkload && (has("--"+f.name) || has(f.name+":") || has(f.field))
}

func (f sharedFlag) report(has, lacks nodes) *finding.Finding {
	at := lacks.config.Value
	for _, key := range []string{lacks.section, "nodeRegistration", "kubeletExtraArgs"} {
		if at.Get(key).IsSet() {
			at = at.Get(key)
		}
	}
	return finding.At(at.Pos(""), "the kubelet gets %s on %s, but not on %s", f.name, has.name, lacks.name).
		Then("add it to %s.nodeRegistration.kubeletExtraArgs", lacks.section).
		Noting(f.givenTo(has).Pos(f.name), "it is set here")
}
