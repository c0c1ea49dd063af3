// Package webhooks does to an object what Cluster API's admission webhooks do on create
// and on update, as of Cluster API v1.14, for each API version in package capi. Every feature gate
// counts as on. What needs a Cluster's ClusterClass is in package topology.
package webhooks

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

// Kind is one of Cluster API's own kinds, with its webhooks.
type Kind struct {
	capi.Kind
	defaults func(*Object)
	validate func(*Object)
}

// Kinds lists Cluster API's own kinds.
var Kinds = []Kind{
	{capi.Cluster, defaultCluster, validateCluster},
	{capi.ClusterClass, nil, validateClass},
	{capi.Machine, defaultMachine, validateMachine},
	{capi.MachineDeployment, defaultDeployment, validateDeployment},
	{capi.MachineDrainRule, nil, validateDrainRule},
	{capi.MachineHealthCheck, defaultHealthCheck, validateHealthCheck},
	{capi.MachinePool, defaultPool, validatePool},
	{capi.MachineSet, defaultSet, validateSet},
	{capi.ClusterResourceSet, defaultResourceSet, validateResourceSet},
	{capi.ClusterResourceSetBinding, nil, nil},
	{capi.KubeadmConfig, nil, validateConfig},
	{capi.KubeadmConfigTemplate, nil, validateConfigTemplate},
	{capi.KubeadmControlPlane, defaultControlPlane, validateControlPlane},
	{capi.KubeadmControlPlaneTemplate, nil, validateControlPlaneTemplate},
	{capi.IPAddress, nil, nil},
	{capi.IPAddressClaim, nil, nil},
	{capi.ExtensionConfig, nil, validateExtension},
}

// Object is an object on its way through the webhooks.
type Object struct {
	partial.Field
	Version *capi.Version
	// HasSchema is set if the object's CRD is known. Without it a misspelt
	// field looks like a missing one, so no field is reported as missing.
	HasSchema bool

	isChanged, mayBeChanged bool
}

// Default fills in what the kind's defaulting webhook does. It reports whether
// that changed the object, and whether it would for some value of a variable.
func (k *Kind) Default(o *Object) (isChanged, mayBeChanged bool) {
	if k.defaults != nil && o.Get("spec").Value != nil {
		k.defaults(o)
	}
	return o.isChanged, o.mayBeChanged
}

// Validate reports what the kind's validating webhook refuses.
func (k *Kind) Validate(o *Object) {
	switch spec := o.Get("spec"); {
	case k.validate != nil && spec.Value != nil:
		k.validate(o)
		if o.Version.HasTextDurations {
			checkDurations(spec)
		}
	case k.defaults != nil && o.HasSchema: // each kind with defaults needs something in its spec
		o.Need("spec")
	}
}

func (o *Object) spec(path string) partial.Field { return dotted(o.Get("spec"), path) }

func dotted(from partial.Field, path string) partial.Field {
	return from.Get(strings.Split(path, ".")...)
}

// below returns a field whose path depends on the object's version.
func (o *Object) below(from partial.Field, field capi.Field) partial.Field {
	return from.Get(o.Version.Path(field)...)
}
