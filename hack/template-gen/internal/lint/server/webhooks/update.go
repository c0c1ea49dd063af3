package webhooks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
)

// update is two versions of an object.
type update struct {
	before, after manifest.Object
	problems      []partial.Problem
}

// CheckUpdate returns what the webhooks refuse when one version of an object replaces another. Both must be in
// the newest API version, and have passed DropDefaults. Each cause is a clause of its own. Texts that differ
// count as different values, even if they have variables.
func CheckUpdate(before, after manifest.Object) []partial.Problem {
	u := &update{before: before, after: after}
	switch capi.KindOf(after) {
	case capi.Machine, capi.MachineDeployment, capi.MachineHealthCheck, capi.MachinePool, capi.MachineSet:
		u.keep("spec.clusterName")
		u.keepSet("spec.template.spec.infrastructureRef")
	case capi.ClusterResourceSet:
		u.keep("spec.strategy", "spec.clusterSelector")
	case capi.KubeadmControlPlaneTemplate:
		u.checkControlPlaneTemplate()
	case capi.KubeadmControlPlane:
		u.checkControlPlane()
	case capi.Cluster:
		u.checkCluster()
	case capi.ClusterClass:
		u.checkClass()
	}
	return u.problems
}

func pathOf(dotted string) manifest.Path { return strings.Split(dotted, ".") }

func (u *update) values(field string) (old, now *yaml.Node) {
	return pathOf(field).In(u.before.Node), pathOf(field).In(u.after.Node)
}

func (u *update) refuse(at manifest.Path, format string, args ...any) {
	u.problems = append(u.problems, partial.Problem{Path: at, Cause: fmt.Sprintf(format, args...)})
}

// keep refuses any change to some fields.
func (u *update) keep(fields ...string) {
	for _, field := range fields {
		if !manifest.Equal(u.values(field)) {
			u.refuse(pathOf(field), "Cluster API lets no update change that")
		}
	}
}

// keepSet refuses the removal of some fields.
func (u *update) keepSet(fields ...string) {
	for _, field := range fields {
		if old, now := u.values(field); old != nil && now == nil {
			u.refuse(pathOf(field), "Cluster API lets no update remove all of %s", field)
		}
	}
}

func (u *update) checkControlPlane() {
	const kubeadm = "spec.kubeadmConfigSpec."
	const cluster = kubeadm + "clusterConfiguration"
	u.keep(cluster+".controlPlaneEndpoint", cluster+".certificatesDir", cluster+".caCertificateValidityPeriodDays")
	u.keepSet(cluster, kubeadm+"initConfiguration", kubeadm+"joinConfiguration")
	if old, now := u.values(cluster + ".etcd.external"); (old == nil) != (now == nil) {
		u.refuse(pathOf(cluster+".etcd"), "a control plane cannot move between local and external etcd")
	}
	u.checkVersionStep("spec.version")
	old, now, areKnown := u.versions(cluster + ".dns.imageTag")
	if areKnown && now.LT(old) && !u.isAnnotated(capi.SkipCoreDNSAnnotation) {
		u.refuse(pathOf(cluster+".dns.imageTag"), "CoreDNS cannot go back to an earlier version")
	}
}

// checkControlPlaneTemplate allows one change only: to remove the strategy that an earlier Cluster API filled in.
func (u *update) checkControlPlaneTemplate() {
	const spec = "spec.template.spec"
	old, now := u.values(spec + ".rollout.strategy")
	surge := manifest.Text(old, "rollingUpdate", "maxSurge")
	losesDefault := now == nil && manifest.Text(old, "type") == "RollingUpdate" && surge == "1"
	isOther := func(leaf diff.Leaf) bool { return !losesDefault || !leaf.IsWithin("rollout", "strategy") }
	if slices.ContainsFunc(diff.Leaves(u.values(spec)), isOther) {
		u.keep(spec)
	}
}

// versions reads a field of both objects as a version, without any suffix.
func (u *update) versions(field string) (old, now semver.Version, areKnown bool) {
	old, oldErr := semver.ParseTolerant(manifest.Text(u.before.Node, pathOf(field)...))
	now, newErr := semver.ParseTolerant(manifest.Text(u.after.Node, pathOf(field)...))
	old.Pre, now.Pre = nil, nil
	return old, now, oldErr == nil && newErr == nil
}

func (u *update) checkVersionStep(field string) {
	old, now, areKnown := u.versions(field)
	if areKnown && now.GE(semver.Version{Major: old.Major, Minor: old.Minor + 2}) {
		u.refuse(pathOf(field), "an upgrade cannot skip a minor version of Kubernetes")
	}
}

// CheckUpgrade is the part of CheckUpdate for a Cluster that depends on its class.
func CheckUpgrade(before, after, class manifest.Object) []partial.Problem {
	u := &update{before: before, after: after}
	spec := manifest.Get(class.Node, "spec")
	plansUpgrades := manifest.Get(spec, "kubernetesVersions") != nil || manifest.Get(spec, "upgrade") != nil
	if !plansUpgrades && !u.isAnnotated(capi.UnsafeVersionAnnotation) {
		u.checkVersionStep("spec.topology.version")
	}
	return u.problems
}

func (u *update) isAnnotated(key string) bool {
	return manifest.Get(u.after.Node, "metadata", "annotations", key) != nil
}

func (u *update) checkCluster() {
	const topology, version = "spec.topology", "spec.topology.version"
	old, now := u.values(topology)
	switch {
	case now == nil:
		u.keepSet(topology, "spec.infrastructureRef", "spec.controlPlaneRef")
	case old == nil && !u.isAnnotated(capi.UnsafeClassAnnotation):
		u.refuse(pathOf(topology), "a Cluster that exists cannot be given a ClusterClass")
	}
	from, to, areKnown := u.versions(version)
	if areKnown && to.LT(from) && !u.isAnnotated(capi.UnsafeVersionAnnotation) {
		u.refuse(pathOf(version), "a topology cannot go back to an earlier version of Kubernetes")
	}
}

// checkClass refuses another kind of template in any role but bootstrap.
func (u *update) checkClass() {
	const cause = "a ClusterClass cannot switch to another kind of template"
	old, now := capi.TemplateRefs(u.before), capi.TemplateRefs(u.after)
	for _, ref := range now {
		i := slices.IndexFunc(old, ref.HasRoleOf)
		if i >= 0 && ref.Role != capi.Bootstrap && ref.Kind() != old[i].Kind() {
			u.refuse(ref.Path, cause)
		}
	}
	isForMachines := func(ref capi.TemplateRef) bool { return ref.Role == capi.MachineInfrastructure }
	if slices.ContainsFunc(old, isForMachines) != slices.ContainsFunc(now, isForMachines) {
		u.refuse(pathOf("spec.controlPlane.machineInfrastructure"),
			"a ClusterClass cannot gain or lose the machines of its control plane")
	}
}

// DropDefaults removes from an object in the newest API version the values
// that Cluster API does not tell from absent ones, and gives versions their v.
func DropDefaults(object manifest.Object) {
	drop := func(holder manifest.Path, field, byDefault string) {
		path := slices.Concat(holder, pathOf(field))
		if manifest.Text(object.Node, path...) == byDefault {
			manifest.Delete(path[:len(path)-1].In(object.Node), path[len(path)-1])
		}
	}
	kind := capi.KindOf(object)
	if kubeadm := kind.KubeadmPath(); kubeadm != nil {
		drop(kubeadm, "format", "cloud-config")
		drop(kubeadm, "initConfiguration.nodeRegistration.imagePullPolicy", "IfNotPresent")
		drop(kubeadm, "joinConfiguration.nodeRegistration.imagePullPolicy", "IfNotPresent")
	}
	if kind == capi.ClusterResourceSet {
		drop(nil, "spec.strategy", "ApplyOnce")
	}
	for _, field := range []string{"spec.version", "spec.template.spec.version", "spec.topology.version"} {
		version := pathOf(field).In(object.Node)
		if version != nil && strings.IndexAny(version.Value, "0123456789") == 0 {
			version.Tag, version.Value = "!!str", "v"+version.Value
		}
	}
}
