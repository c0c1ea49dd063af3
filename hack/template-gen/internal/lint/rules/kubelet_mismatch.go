package rules

import (
	"strconv"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/kubeadm"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const kubeletMismatchRule = "kubelet-mismatch"

var _ = register(Rule{
	Name:        kubeletMismatchRule,
	Severity:    finding.Warning,
	Description: "A kubelet's `cloud-provider` or `provider-id` that only some nodes of a cluster get",
	each:        kubeletMismatches,
})

// sharedFlag is a flag that every kubelet of a cluster needs if one does. Its field in the kubelet's config file does as well.
type sharedFlag struct{ name, field string }

var sharedFlags = []sharedFlag{{"cloud-provider", "cloud-provider"}, {"provider-id", "providerID"}}

func kubeletMismatches(t *project.Template) (found []*finding.Finding) {
	for _, cluster := range kubeadmClusters(t) {
		var controlPlanes, workers []*kubeadm.Config
		for _, config := range cluster {
			switch config.Role {
			case kubeadm.ControlPlane:
				controlPlanes = append(controlPlanes, config)
			case kubeadm.Worker:
				workers = append(workers, config)
			}
		}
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
	first, later := controlPlane.KubeletArgs(kubeadm.Init).Find(f.name), controlPlane.KubeletArgs(kubeadm.Join).Find(f.name)
	switch {
	case !first.IsSet() && !later.IsSet():
		return nil
	case f.isMissing(controlPlane, kubeadm.Join):
		found = append(found, f.report(controlPlane, kubeadm.Join, first, "the first control plane node", "those that join it"))
	case f.isMissing(controlPlane, kubeadm.Init):
		found = append(found, f.report(controlPlane, kubeadm.Init, later, "the control plane nodes that join", "the first one"))
	}
	if !first.IsSet() {
		first = later
	}
	for _, worker := range workers {
		name := worker.Object.ID.Kind + " " + strconv.Quote(worker.Object.ID.Name)
		switch {
		case !f.isMissing(worker, kubeadm.Join):
		case worker.Get(kubeadm.Join).IsSet():
			found = append(found, f.report(worker, kubeadm.Join, first, "the control plane", "the workers of the "+name))
		default:
			worker.Object.Template.Skip(project.Skip{
				Rule: kubeletMismatchRule, What: "the kubelet of the " + name, Why: "it has no joinConfiguration to compare with the control plane's",
			})
		}
	}
	return found
}

// isMissing reports whether a kubelet surely lacks the flag. A script or a file may give it too.
func (f sharedFlag) isMissing(config *kubeadm.Config, section string) bool {
	args := config.KubeletArgs(section)
	return config.IsComplete && !args.Find(f.name).IsSet() && !args.IsOpen() && !config.Mentions("--"+f.name) && !config.Mentions(f.field)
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
