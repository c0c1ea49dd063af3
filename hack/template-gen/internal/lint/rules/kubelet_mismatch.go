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

var sharedFlags = []sharedFlag{{name: kube.CloudProvider}, {name: "provider-id", field: "providerID", hasOtherSource: true}}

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
	first, later := f.givenIn(controlPlane, kubeadm.Init), f.givenIn(controlPlane, kubeadm.Join)
	switch {
	case !first.IsSet() && !later.IsSet():
		return f.onlyOnWorkers(controlPlane, workers)
	case f.isMissing(controlPlane, kubeadm.Join):
		found = append(found, f.report(controlPlane, kubeadm.Join, first, "the first control plane node",
			"those that join it"))
	case f.isMissing(controlPlane, kubeadm.Init):
		found = append(found, f.report(controlPlane, kubeadm.Init, later, "the control plane nodes that join",
			"the first one"))
	}
	if !first.IsSet() {
		first = later
	}
	for _, worker := range workers {
		name := worker.Object.ID.Kind + " " + strconv.Quote(worker.Object.ID.Name)
		switch {
		case !f.isMissing(worker, kubeadm.Join):
		case worker.Get(kubeadm.Join).IsSet() || !f.hasOtherSource:
			found = append(found, f.report(worker, kubeadm.Join, first, "the control plane", "the workers of the "+name))
		default:
			worker.Object.Template.Skip(project.Skip{
				What: f.name + " in the " + name,
				Why:  "it has no joinConfiguration to compare with the control plane's",
				Help: "give the workers the flag too, unless a controller sets it on their nodes",
			})
		}
	}
	return found
}

func (f sharedFlag) onlyOnWorkers(controlPlane *kubeadm.Config, workers []*kubeadm.Config) []*finding.Finding {
	for _, worker := range workers {
		given := f.givenIn(worker, kubeadm.Join)
		if given.IsSet() && !f.hasOtherSource && f.isMissing(controlPlane, kubeadm.Init) {
			return []*finding.Finding{f.report(controlPlane, kubeadm.Init, given, "the workers", "the control plane").
				Then("add it to nodeRegistration.kubeletExtraArgs in both %s and %s", kubeadm.Init, kubeadm.Join)}
		}
	}
	return nil
}

// givenIn returns the flag's name as it is written. It is absent if the kubelet gets no value for it.
func (f sharedFlag) givenIn(config *kubeadm.Config, section string) kubeadm.Value {
	arg := config.KubeletArgs(section).Find(f.name)
	if arg.Value.IsSet() && arg.Value.Text() == "" {
		return kubeadm.Value{}
	}
	return arg.Name
}

// isMissing reports whether a kubelet surely lacks the flag.
func (f sharedFlag) isMissing(config *kubeadm.Config, section string) bool {
	if !config.IsComplete || f.givenIn(config, section).IsSet() || config.KubeletArgs(section).IsOpen() {
		return false
	}
	return !slices.ContainsFunc(config.Texts(), f.mayComeFrom)
}

// mayComeFrom reports whether a script or a file may give the kubelet the flag.
// In a workload's manifest, it is for another program.
func (f sharedFlag) mayComeFrom(text kubeadm.Value) bool {
	has := func(word string) bool { return word != "" && strings.Contains(text.Text(), word) }
	isWorkload := has("containers:") && !has("#!") && !has("KUBELET_")
	return !isWorkload && (has("--"+f.name) || has(f.name+":") || has(f.field))
}

func (f sharedFlag) report(config *kubeadm.Config, section string, given kubeadm.Value, have, lack string) *finding.Finding {
	at := config.Value
	for _, key := range []string{section, "nodeRegistration", "kubeletExtraArgs"} {
		if at.Get(key).IsSet() {
			at = at.Get(key)
		}
	}
	return finding.At(at.Pos(""), "the kubelet gets %s on %s, but not on %s", f.name, have, lack).
		Then("add it to %s.nodeRegistration.kubeletExtraArgs", section).Noting(given.Pos(f.name), "it is set here")
}
