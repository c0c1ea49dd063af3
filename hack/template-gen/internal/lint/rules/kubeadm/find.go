package kubeadm

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/kube"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

// ClassReader reads a class in order to run it for a subject: the class itself, or a Cluster.
type ClassReader func(class, subject *project.Object) *topology.Class

// Find returns the configs of a template. One that a class uses is there only as the
// patches leave it: for any Cluster, for one that keeps the class's defaults, and for each Cluster of the template.
func Find(t *project.Template, read ClassReader) (clusters []Cluster) {
	for _, o := range t.Objects {
		switch {
		case o.HasGap():
		case o.Is(capi.ClusterClass):
			clusters = append(clusters, patched(read, o, o, versionsOfClass(o))...)
		case capi.ClassOf(o.Object.Object).Name != "":
			if classes := o.Classes(); len(classes) == 1 {
				clusters = append(clusters, patched(read, classes[0], o, versionsFor(t, topologyVersion(o)))...)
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
func Holds(o *project.Object) bool { return capi.KindOf(o.Object.Object).KubeadmPath() != nil }

func newConfig(o *project.Object, root *yaml.Node, versions Versions) *Config {
	c := &Config{Object: o, Versions: versions, IsComplete: !o.HasGap()}
	c.Value = Value{Node: root, config: c}.Get(capi.KindOf(o.Object.Object).KubeadmPath()...)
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
		if slices.Contains(o.Template.Named(manifest.Text(ref, "kind"), manifest.Text(ref, "name")), o) {
			versions = append(versions, manifest.Get(machine, "version"))
			isForWorkers = manifest.Get(owner.Node, "metadata", "labels", capi.ControlPlaneLabel) == nil
		}
	}
	c := newConfig(o, o.Node, ClusterVersions(o.Template))
	if len(versions) > 0 {
		c.Versions = versionsFor(o.Template, versions...)
	}
	if isForWorkers {
		c.Role = Worker
	}
	c.sourceOf = func(path manifest.Path) Source { return Source{o, path} }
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
func patched(read ClassReader, class, subject *project.Object, versions Versions) (clusters []Cluster) {
	if !slices.ContainsFunc(class.Template.Objects, Holds) {
		return nil
	}
	patches := read(class, subject)
	objects := append([]*project.Object{subject}, class.Template.Objects...)
	run := func(version string, versions Versions) {
		if subject != class {
			clusters = append(clusters, configsOf(patches.KubeadmOutcomes(&subject.Object.Object, version), objects, versions))
			return
		}
		clusters = append(clusters, configsOf(patches.KubeadmOutcomes(nil, version), objects, versions))
		clusters = append(clusters, configsOf(patches.KubeadmOutcomesByDefault(version), objects, versions))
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

// configsOf takes the objects that the outcomes were made from.
func configsOf(outcomes []topology.Outcome, objects []*project.Object, versions Versions) (configs Cluster) {
	find := func(wanted manifest.Object) *project.Object {
		return objects[slices.IndexFunc(objects, func(o *project.Object) bool { return o.Node == wanted.Node })]
	}
	for _, outcome := range outcomes {
		c := newConfig(find(outcome.Template), outcome.Patched, versions)
		c.IsComplete = c.IsComplete && outcome.IsComplete
		c.sourceOf = func(path manifest.Path) Source {
			place := outcome.PlaceOf(path)
			return Source{find(place.Object), place.Path}
		}
		configs = append(configs, c)
	}
	return configs
}
