package capi

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// ClassRef is the ClusterClass that a Cluster names.
type ClassRef struct {
	Name, Namespace string
	Path            manifest.Path // of the name, in the Cluster
}

// ClassOf returns the class of a Cluster. Its name is empty for a Cluster without a topology, and for any other object.
func ClassOf(cluster manifest.Object) ClassRef {
	if !Cluster.Is(cluster) {
		return ClassRef{}
	}
	version, at := VersionOf(cluster), manifest.Path{"spec", "topology"}
	topology := at.In(cluster.Node)
	name, namespace := version.Find(ClassName, topology), version.Find(ClassNamespace, topology)
	return ClassRef{manifest.Text(topology, name...), manifest.Text(topology, namespace...), slices.Concat(at, name)}
}

// ClassFile is the file that clusterctl reads a ClusterClass from, next to the cluster template.
func ClassFile(class string) string { return "clusterclass-" + class + ".yaml" }

// WorkerKind is MachineDeployments or MachinePools, as each part of the API names them.
type WorkerKind struct {
	List      string // the key under workers, in a class and in a topology
	Selector  string // the key under a patch's matchResources
	Builtin   string // the key under the variable builtin
	NameLabel string
}

// The kinds of workers.
var (
	Deployments = WorkerKind{
		List: "machineDeployments", Selector: "machineDeploymentClass",
		Builtin: "machineDeployment", NameLabel: TopologyDeploymentLabel,
	}
	Pools = WorkerKind{
		List: "machinePools", Selector: "machinePoolClass",
		Builtin: "machinePool", NameLabel: TopologyPoolLabel,
	}
	WorkerKinds = []WorkerKind{Deployments, Pools}
)

// Role is what a class uses a template for.
type Role string

// The roles. A worker class has a Bootstrap and an Infrastructure template.
const (
	Infrastructure        Role = "infrastructure"
	ControlPlane          Role = "controlPlane"
	MachineInfrastructure Role = "controlPlane.machineInfrastructure"
	Bootstrap             Role = "bootstrap"
)

// TemplateRef is a class's reference to a template.
type TemplateRef struct {
	Reference
	Role        Role
	Selector    string // the key under matchResources that selects it
	WorkerClass string
	// BecomesObject is set if the controller makes a ToyCluster of a ToyClusterTemplate, instead of copying it.
	BecomesObject bool
}

// Kind returns the kind of the template.
func (r TemplateRef) Kind() Kind { return Kind{r.Target().Group, r.Target().Kind} }

// HasRoleOf reports whether a reference of another class is for the same purpose.
func (r TemplateRef) HasRoleOf(other TemplateRef) bool {
	return r.Role == other.Role && r.Selector == other.Selector && r.WorkerClass == other.WorkerClass
}

// TemplateRefs returns the references that a class sets, in the order in which the controller patches their templates.
func TemplateRefs(class manifest.Object) (refs []TemplateRef) {
	add := func(owner manifest.Path, field Field, ref TemplateRef) {
		ref.Path = slices.Concat(owner, VersionOf(class).Find(field, owner.In(class.Node)))
		ref.Node = ref.Path.In(class.Node)
		if !manifest.IsNull(ref.Node) {
			refs = append(refs, ref)
		}
	}
	add(manifest.Path{"spec", "infrastructure"}, TemplateReference,
		TemplateRef{Role: Infrastructure, Selector: "infrastructureCluster", BecomesObject: true})
	add(manifest.Path{"spec", "controlPlane"}, TemplateReference,
		TemplateRef{Role: ControlPlane, Selector: "controlPlane", BecomesObject: true})
	add(manifest.Path{"spec", "controlPlane", "machineInfrastructure"}, TemplateReference,
		TemplateRef{Role: MachineInfrastructure, Selector: "controlPlane"})
	for _, kind := range WorkerKinds {
		list := manifest.Path{"spec", "workers", kind.List}
		for i, worker := range manifest.Items(list.In(class.Node)) {
			name := manifest.Text(worker, "class")
			ref := TemplateRef{Selector: kind.Selector, WorkerClass: name, BecomesObject: kind == Pools}
			ref.Role = Bootstrap
			add(list.Index(i), WorkerBootstrap, ref)
			ref.Role = Infrastructure
			add(list.Index(i), WorkerInfrastructure, ref)
		}
	}
	return refs
}

// Matcher answers what the selector of a class's patch selects.
type Matcher struct {
	Open placeholder.Syntax // the placeholders that the class may still hold
}

// Selects reports whether a selector picks the template of a reference.
func (m Matcher) Selects(selector *yaml.Node, ref TemplateRef) placeholder.Answer {
	resources := manifest.Get(selector, "matchResources")
	resource := manifest.Get(resources, ref.Selector)
	names := manifest.Get(resource, "names")
	picked := m.IsOn(resource)
	if slices.ContainsFunc([]*yaml.Node{selector, resources, names}, m.Open.MayBeAnything) {
		picked = placeholder.Maybe
	}
	for _, name := range manifest.Items(names) {
		picked = max(picked, m.MatchesClass(manifest.Text(name), ref.WorkerClass))
	}
	return min(picked, m.MatchesType(selector, ref))
}

// IsOn reads a flag under matchResources as Kubernetes does, for which True and yes are true as well.
func (m Matcher) IsOn(flag *yaml.Node) placeholder.Answer {
	switch {
	case manifest.IsTrue(flag):
		return placeholder.Yes
	case m.Open.MayBeAnything(flag):
		return placeholder.Maybe
	}
	return placeholder.No
}

// MatchesType compares the kind and the apiVersion of a selector with those of a reference.
func (m Matcher) MatchesType(selector *yaml.Node, ref TemplateRef) placeholder.Answer {
	equal := func(key string) placeholder.Answer {
		return m.Open.Equal(manifest.Text(selector, key), manifest.Text(ref.Node, key))
	}
	return min(equal("kind"), equal("apiVersion"))
}

// MatchesClass compares a worker class with a name that may start or end with *.
func (m Matcher) MatchesClass(pattern, class string) placeholder.Answer {
	suffix, isSuffix := strings.CutPrefix(pattern, "*")
	prefix, isPrefix := strings.CutSuffix(pattern, "*")
	switch {
	case isSuffix && strings.HasSuffix(class, suffix), isPrefix && strings.HasPrefix(class, prefix):
		return placeholder.Yes
	case (isSuffix || isPrefix) && m.Open.In(pattern+class):
		return placeholder.Maybe
	}
	return m.Open.Equal(pattern, class)
}
