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
// patches leave it: once for any Cluster, and once for each Cluster of the template.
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
		if capi.KindOf(o.Object.Object).KubeadmPath() != nil && !isPatched {
			plain = append(plain, asWritten(o))
		}
	}
	return append(clusters, plain)
}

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
	isOfPool := false
	for _, owner := range o.Template.Objects {
		machine := manifest.Get(owner.Node, "spec", "template", "spec")
		if owner.Is(capi.Machine) {
			machine = manifest.Get(owner.Node, "spec")
		}
		ref := manifest.Get(machine, "bootstrap", "configRef")
		if slices.Contains(o.Template.Named(manifest.Text(ref, "kind"), manifest.Text(ref, "name")), o) {
			versions = append(versions, manifest.Get(machine, "version"))
			isOfPool = isOfPool || owner.Is(capi.MachinePool)
		}
	}
	c := newConfig(o, o.Node, ClusterVersions(o.Template))
	if len(versions) > 0 {
		c.Versions = versionsFor(o.Template, versions...)
	}
	if isOfPool {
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
	isKubeadm := func(o *project.Object) bool { return capi.KindOf(o.Object.Object).KubeadmPath() != nil }
	if !slices.ContainsFunc(class.Template.Objects, isKubeadm) {
		return nil
	}
	var cluster *manifest.Object
	if subject != class {
		cluster = &subject.Object.Object
	}
	patches := read(class, subject)
	objects := append([]*project.Object{subject}, class.Template.Objects...)
	if !patches.ReadsVersion() {
		return []Cluster{configsOf(patches.KubeadmOutcomes(cluster, ""), objects, versions)}
	}
	for _, minor := range versions.Minors {
		outcomes := patches.KubeadmOutcomes(cluster, "v"+minor.String()+".0")
		clusters = append(clusters, configsOf(outcomes, objects, Versions{kube.Versions{minor}, versions.IsAssumed}))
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
