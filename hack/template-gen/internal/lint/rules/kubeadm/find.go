package kubeadm

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/kube"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Clusters returns the configs of a template. A config that a class uses is there only as the
// patches leave it: for any Cluster, for one that keeps the class's defaults, and for each Cluster of the template.
var Clusters = project.Derived(find)

// Configs returns those of all Clusters.
func Configs(t *project.Template) []*Config { return slices.Concat(Clusters(t)...) }

func find(t *project.Template) (clusters []Cluster) {
	for _, o := range t.Objects {
		switch {
		case o.HasGap():
		case o.Is(capi.ClusterClass):
			clusters = append(clusters, patched(o, o, versionsOfClass(o))...)
		case capi.ClassOf(o.Manifest()).Name != "":
			if classes := o.Classes(); len(classes) == 1 {
				clusters = append(clusters, patched(classes[0], o, versionsFor(t, topologyVersion(o)))...)
			}
		}
	}
	ofClasses := slices.Concat(clusters...)
	var plain Cluster
	for _, o := range t.Objects {
		isPatched := slices.ContainsFunc(ofClasses, func(c *Config) bool { return c.Object == o })
		if Holds(o) && !isPatched {
			plain = append(plain, asWritten(o))
		}
	}
	return append(clusters, plain)
}

// Holds reports whether an object is of a kind that has a kubeadm config.
func Holds(o *project.Object) bool { return capi.KindOf(o.Manifest()).KubeadmPath() != nil }

// newConfig takes the whole object, as it is written or patched.
func newConfig(o *project.Object, whole Value, versions Versions) *Config {
	c := &Config{Object: o, Versions: versions, IsComplete: !o.HasGap()}
	c.Value = whole.Get(capi.KindOf(o.Manifest()).KubeadmPath()...)
	switch {
	case o.ID.Group == capi.ControlPlaneGroup:
		c.Role = ControlPlane
	case o.Is(capi.KubeadmConfigTemplate):
		c.Role = Worker
	}
	return c
}

func asWritten(o *project.Object) *Config {
	var versions []*yaml.Node
	if o.Is(capi.KubeadmControlPlane) {
		versions = append(versions, manifest.Get(o.Node, "spec", "version"))
	}
	isForWorkers := false
	for _, owner := range o.Template.Objects {
		machine := manifest.Get(owner.Node, "spec", "template", "spec")
		if owner.Is(capi.Machine) {
			machine = manifest.Get(owner.Node, "spec")
		}
		ref := manifest.Get(machine, "bootstrap", "configRef")
		if slices.Contains(o.Template.ReferredBy(ref), o) {
			versions = append(versions, manifest.Get(machine, "version"))
			isForWorkers = manifest.Get(owner.Node, "metadata", "labels", capi.ControlPlaneLabel) == nil
		}
	}
	c := newConfig(o, ValueOf(o), ClusterVersions(o.Template))
	if len(versions) > 0 {
		c.Versions = versionsFor(o.Template, versions...)
	}
	if isForWorkers {
		c.Role = Worker
	}
	return c
}

// versionsOfClass returns the versions that a class lists, or else those of the Clusters beside it.
func versionsOfClass(class *project.Object) Versions {
	if listed := manifest.Items(manifest.Get(class.Node, "spec", "kubernetesVersions")); len(listed) > 0 {
		return versionsFor(class.Template, listed...)
	}
	return ClusterVersions(class.Template)
}

// patched runs a class for a subject. If its patches read the version, it runs once for each.
func patched(class, subject *project.Object, versions Versions) (clusters []Cluster) {
	if !slices.ContainsFunc(class.Template.Objects, Holds) {
		return nil
	}
	patches := class.ReadClass(subject)
	run := func(version string, versions Versions) {
		for _, outcomes := range outcomesFor(patches, class, subject, version) {
			configOf := func(o topology.Outcome) *Config { return patchedConfig(o, class, subject, versions) }
			clusters = append(clusters, slice.Map(outcomes, configOf))
		}
	}
	if !patches.ReadsVersion() {
		run("", versions)
		return clusters
	}
	for _, minor := range versions.Minors {
		run("v"+minor.String()+".0", Versions{kube.Versions{minor}, versions.IsAssumed})
	}
	return clusters
}

// outcomesFor runs a class's patches for one Cluster. For the class itself it runs them twice:
// for any Cluster, and for a Cluster that keeps the defaults of the variables.
func outcomesFor(patches *topology.Class, class, subject *project.Object, version string) [][]topology.Outcome {
	if subject == class {
		return [][]topology.Outcome{patches.KubeadmOutcomes(nil, version), patches.KubeadmOutcomesByDefault(version)}
	}
	return [][]topology.Outcome{patches.KubeadmOutcomes(new(subject.Manifest()), version)}
}

func patchedConfig(outcome topology.Outcome, class, subject *project.Object, versions Versions) *Config {
	c := newConfig(class.ObjectAt(outcome.Template, subject), patchedValue(outcome, class, subject), versions)
	c.PatchedFor = subject
	c.IsComplete = c.IsComplete && outcome.IsComplete
	return c
}

func patchedValue(outcome topology.Outcome, class, subject *project.Object) Value {
	return Value{Node: outcome.Patched, sourceOf: func(path manifest.Path) *project.Value {
		place := outcome.PlaceOf(path)
		return class.ObjectAt(place.Object, subject).Value(place.Path)
	}}
}

// InfrastructureOf returns the infrastructure object that a Cluster names, or that its class makes from a template.
func InfrastructureOf(cluster *project.Object) []Value {
	if capi.ClassOf(cluster.Manifest()).Name == "" {
		return slice.Map(cluster.Template.ReferredBy(manifest.Get(cluster.Node, "spec", "infrastructureRef")), ValueOf)
	}
	classes := cluster.Classes()
	if len(classes) != 1 || cluster.HasGap() {
		return nil
	}
	outcomes := classes[0].ReadClass(cluster).InfrastructureOutcomes(cluster.Manifest())
	return slice.Map(outcomes, func(outcome topology.Outcome) Value {
		return patchedValue(outcome, classes[0], cluster).Get("spec", "template")
	})
}
