// Package capi holds the facts about Cluster API that several commands need: its groups,
// kinds and labels, the fields that refer to other objects, the templates that a class's
// patch selects, and what differs between its API versions.
package capi

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// The API groups.
const (
	Group               = "cluster.x-k8s.io"
	AddonsGroup         = "addons." + Group
	BootstrapGroup      = "bootstrap." + Group
	ClusterctlGroup     = "clusterctl." + Group
	ControlPlaneGroup   = "controlplane." + Group
	InfrastructureGroup = "infrastructure." + Group
	IPAMGroup           = "ipam." + Group
	RuntimeGroup        = "runtime." + Group
)

// IsFamily reports whether an API group, or the domain of a label, is Cluster API's or a provider's.
func IsFamily(group string) bool { return group == Group || strings.HasSuffix(group, "."+Group) }

// IsInSameDomain reports whether a group ends as Cluster API's does, as those of other Kubernetes projects do too.
func IsInSameDomain(group string) bool { return strings.HasSuffix(group, "x-k8s.io") }

// Kind is a kind of object, in any version.
type Kind struct{ Group, Name string }

// KindOf returns the kind of an object.
func KindOf(object manifest.Object) Kind { return Kind{object.ID.Group, object.ID.Kind} }

// Is reports whether an object is of this kind.
func (k Kind) Is(object manifest.Object) bool { return KindOf(object) == k }

// Cluster API's own kinds.
var (
	Cluster                     = Kind{Group, "Cluster"}
	ClusterClass                = Kind{Group, "ClusterClass"}
	Machine                     = Kind{Group, "Machine"}
	MachineDeployment           = Kind{Group, "MachineDeployment"}
	MachineDrainRule            = Kind{Group, "MachineDrainRule"}
	MachineHealthCheck          = Kind{Group, "MachineHealthCheck"}
	MachinePool                 = Kind{Group, "MachinePool"}
	MachineSet                  = Kind{Group, "MachineSet"}
	ClusterResourceSet          = Kind{AddonsGroup, "ClusterResourceSet"}
	ClusterResourceSetBinding   = Kind{AddonsGroup, "ClusterResourceSetBinding"}
	HelmChartProxy              = Kind{AddonsGroup, "HelmChartProxy"}
	KubeadmConfig               = Kind{BootstrapGroup, "KubeadmConfig"}
	KubeadmConfigTemplate       = Kind{BootstrapGroup, "KubeadmConfigTemplate"}
	KubeadmControlPlane         = Kind{ControlPlaneGroup, "KubeadmControlPlane"}
	KubeadmControlPlaneTemplate = Kind{ControlPlaneGroup, "KubeadmControlPlaneTemplate"}
	IPAddress                   = Kind{IPAMGroup, "IPAddress"}
	IPAddressClaim              = Kind{IPAMGroup, "IPAddressClaim"}
	ExtensionConfig             = Kind{RuntimeGroup, "ExtensionConfig"}
)

// KubeadmPath returns where a kind has its kubeadm config, or nil if it has none.
func (k Kind) KubeadmPath() manifest.Path {
	switch k {
	case KubeadmConfig:
		return manifest.Path{"spec"}
	case KubeadmConfigTemplate:
		return manifest.Path{"spec", "template", "spec"}
	case KubeadmControlPlane:
		return manifest.Path{"spec", "kubeadmConfigSpec"}
	case KubeadmControlPlaneTemplate:
		return manifest.Path{"spec", "template", "spec", "kubeadmConfigSpec"}
	}
	return nil
}

// The labels.
const (
	ClusterNameLabel        = Group + "/cluster-name"
	ControlPlaneLabel       = Group + "/control-plane"
	DeploymentNameLabel     = Group + "/deployment-name"
	PoolNameLabel           = Group + "/pool-name"
	ProviderLabel           = Group + "/provider"
	SetNameLabel            = Group + "/set-name"
	TopologyOwnedLabel      = "topology." + Group + "/owned"
	TopologyDeploymentLabel = "topology." + Group + "/deployment-name"
	TopologyPoolLabel       = "topology." + Group + "/pool-name"
)

// The annotations.
const (
	AutoscalerMinAnnotation      = Group + "/cluster-api-autoscaler-node-group-min-size"
	AutoscalerMaxAnnotation      = Group + "/cluster-api-autoscaler-node-group-max-size"
	ClonedFromKindAnnotation     = Group + "/cloned-from-groupkind"
	ClonedFromNameAnnotation     = Group + "/cloned-from-name"
	SkipCoreDNSAnnotation        = ControlPlaneGroup + "/skip-coredns"
	UnsafeClassAnnotation        = "unsafe.topology." + Group + "/disable-update-class-name-check"
	UnsafeVersionAnnotation      = "unsafe.topology." + Group + "/disable-update-version-check"
	SkipPreflightAnnotation      = "machineset." + Group + "/skip-preflight-checks"
	UpgradeConcurrencyAnnotation = "topology." + Group + "/upgrade-concurrency"
)

// The taints that Cluster API sets on a Node.
const (
	OutdatedTaint      = "node." + Group + "/outdated-revision"
	UninitializedTaint = "node." + Group + "/uninitialized"
)

// ResourceSetSecretType is the type of a Secret that a ClusterResourceSet applies.
const ResourceSetSecretType = AddonsGroup + "/resource-set"
