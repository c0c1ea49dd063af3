package capi

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Field is a field whose path differs between API versions.
type Field int

// The fields. The comment says where the path starts.
const (
	ClassName              Field = iota // a Cluster's topology
	ClassNamespace                      // a Cluster's topology
	TemplateReference                   // a class's infrastructure, controlPlane or machineInfrastructure
	InfrastructureNaming                // a class's spec
	Naming                              // a class's controlPlane, or a worker class
	WorkerBootstrap                     // a worker class
	WorkerInfrastructure                // a worker class
	WorkerMetadata                      // a worker class
	WorkerRemediation                   // a worker of a class or a topology
	HealthCheck                         // the control plane or a worker of a class or a topology
	HealthCheckEnabled                  // a health check of a topology
	NodeStartupTimeout                  // a health check
	MaxUnhealthy                        // a health check
	GenerateExtension                   // a patch's external
	ValidateExtension                   // a patch's external
	MachineNaming                       // the spec of a MachineDeployment, a MachineSet or a KubeadmControlPlane
	Rollout                             // a MachineDeployment's spec, or a worker of a class or a topology
	Remediation                         // a MachineDeployment's spec
	NodeDeletionTimeout                 // a Machine's spec
	ControlPlaneMachines                // a control plane's spec
	ControlPlaneTaints                  // a KubeadmControlPlane's spec
	ControlPlaneRollout                 // a KubeadmControlPlane's spec
	ControlPlaneRollBefore              // a KubeadmControlPlane's spec
	fieldCount
)

// Version is an API version of Cluster API's own kinds, which is also the name of a provider contract.
type Version struct {
	Name string

	HasTextDurations bool // such as timeout: 10m, and not timeoutSeconds: 600
	HasObjectRefs    bool // a reference has an apiVersion and a namespace, and its CRD requires none of its fields
	HasIPFamily      bool // a class's patches can read builtin.cluster.network.ipFamily
	KeepsEmptyFields bool // its Go types write many absent maps as {}

	paths [fieldCount]string
}

// Versions has a row for each version that the tool knows, the oldest first.
var Versions = []*Version{
	{
		Name:             "v1beta1",
		HasTextDurations: true, HasObjectRefs: true, HasIPFamily: true, KeepsEmptyFields: true,
		paths: [fieldCount]string{
			ClassName:              "class",
			ClassNamespace:         "classNamespace",
			TemplateReference:      "ref",
			InfrastructureNaming:   "infrastructureNamingStrategy",
			Naming:                 "namingStrategy",
			WorkerBootstrap:        "template.bootstrap.ref",
			WorkerInfrastructure:   "template.infrastructure.ref",
			WorkerMetadata:         "template.metadata",
			WorkerRemediation:      "strategy.remediation",
			HealthCheck:            "machineHealthCheck",
			HealthCheckEnabled:     "enable",
			NodeStartupTimeout:     "nodeStartupTimeout",
			MaxUnhealthy:           "maxUnhealthy",
			GenerateExtension:      "generateExtension",
			ValidateExtension:      "validateExtension",
			MachineNaming:          "machineNamingStrategy",
			Rollout:                "strategy",
			Remediation:            "strategy.remediation",
			NodeDeletionTimeout:    "nodeDeletionTimeout",
			ControlPlaneMachines:   "machineTemplate.infrastructureRef",
			ControlPlaneTaints:     "machineTemplate.taints",
			ControlPlaneRollout:    "rolloutStrategy",
			ControlPlaneRollBefore: "rolloutBefore",
		},
	},
	{
		Name: "v1beta2",
		paths: [fieldCount]string{
			ClassName:              "classRef.name",
			ClassNamespace:         "classRef.namespace",
			TemplateReference:      "templateRef",
			InfrastructureNaming:   "infrastructure.naming",
			Naming:                 "naming",
			WorkerBootstrap:        "bootstrap.templateRef",
			WorkerInfrastructure:   "infrastructure.templateRef",
			WorkerMetadata:         "metadata",
			WorkerRemediation:      "healthCheck.remediation",
			HealthCheck:            "healthCheck",
			HealthCheckEnabled:     "enabled",
			NodeStartupTimeout:     "checks.nodeStartupTimeoutSeconds",
			MaxUnhealthy:           "remediation.triggerIf.unhealthyLessThanOrEqualTo",
			GenerateExtension:      "generatePatchesExtension",
			ValidateExtension:      "validateTopologyExtension",
			MachineNaming:          "machineNaming",
			Rollout:                "rollout.strategy",
			Remediation:            "remediation",
			NodeDeletionTimeout:    "deletion.nodeDeletionTimeoutSeconds",
			ControlPlaneMachines:   "machineTemplate.spec.infrastructureRef",
			ControlPlaneTaints:     "machineTemplate.spec.taints",
			ControlPlaneRollout:    "rollout.strategy",
			ControlPlaneRollBefore: "rollout.before",
		},
	},
}

// Newest returns the version that Cluster API's webhooks and controllers work in.
func Newest() *Version { return Versions[len(Versions)-1] }

// Known returns the version of an apiVersion, with or without its group, or nil if the table lacks it.
func Known(apiVersion string) *Version {
	name := apiVersion[strings.LastIndexByte(apiVersion, '/')+1:]
	return slice.Find(Versions, func(version *Version) bool { return version.Name == name })
}

// VersionOf returns the version in which to read an object: its own if that is known, or else the newest.
func VersionOf(object manifest.Object) *Version {
	if version := Known(object.APIVersion); version != nil {
		return version
	}
	return Newest()
}

// Path returns the path that a field has in this version.
func (v *Version) Path(field Field) manifest.Path { return strings.Split(v.paths[field], ".") }

// Find returns the path of a field below a node. If the field is only set under the name that it has
// in another version, it returns that path, so that a half-converted object gets one error and not many.
func (v *Version) Find(field Field, node *yaml.Node) manifest.Path {
	for _, version := range slices.Concat([]*Version{v}, Versions) {
		if path := version.Path(field); !manifest.IsNull(path.In(node)) {
			return path
		}
	}
	return v.Path(field)
}
