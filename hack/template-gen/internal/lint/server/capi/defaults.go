// Package capi does to an object what Cluster API's admission webhooks do on create,
// as of Cluster API v1.14, for the API versions v1beta1 and v1beta2. Every feature
// gate counts as on. What needs a Cluster's ClusterClass is in package topology.
package capi

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
)

// Group is Cluster API's own API group. Those of its other parts and of providers end in it.
const Group = "cluster.x-k8s.io"

const clusterNameLabel = Group + "/cluster-name"

// IsFamily reports whether an API group is Cluster API's or a provider's.
func IsFamily(group string) bool { return group == Group || strings.HasSuffix(group, "."+Group) }

// Kind is one of Cluster API's own kinds.
type Kind struct {
	Group, Name string
	defaults    func(*Object)
	validate    func(*Object)
}

// Kinds lists Cluster API's own kinds.
var Kinds = []Kind{
	{Group, "Cluster", defaultCluster, validateCluster},
	{Group, "ClusterClass", nil, validateClass},
	{Group, "Machine", defaultMachine, validateMachine},
	{Group, "MachineDeployment", defaultDeployment, validateDeployment},
	{Group, "MachineDrainRule", nil, validateDrainRule},
	{Group, "MachineHealthCheck", defaultHealthCheck, validateHealthCheck},
	{Group, "MachinePool", defaultPool, validatePool},
	{Group, "MachineSet", defaultSet, validateSet},
	{"addons." + Group, "ClusterResourceSet", defaultResourceSet, validateResourceSet},
	{"addons." + Group, "ClusterResourceSetBinding", nil, nil},
	{"bootstrap." + Group, "KubeadmConfig", nil, validateConfig},
	{"bootstrap." + Group, "KubeadmConfigTemplate", nil, validateConfigTemplate},
	{"controlplane." + Group, "KubeadmControlPlane", defaultControlPlane, validateControlPlane},
	{"controlplane." + Group, "KubeadmControlPlaneTemplate", nil, validateControlPlaneTemplate},
	{"ipam." + Group, "IPAddress", nil, nil},
	{"ipam." + Group, "IPAddressClaim", nil, nil},
	{"runtime." + Group, "ExtensionConfig", nil, validateExtension},
}

// Object is an object on its way through the webhooks.
type Object struct {
	partial.Field
	IsV1Beta1 bool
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
	if k.validate != nil && o.Get("spec").Value != nil {
		k.validate(o)
		if o.IsV1Beta1 {
			checkDurations(o.Get("spec"))
		}
	} else if k.defaults != nil && o.HasSchema { // each of these needs something in its spec
		o.Need("spec")
	}
}

// set and fill take a dotted path below spec.
func (o *Object) set(path string, value any) {
	o.isChanged = o.Get("spec").Set(value, strings.Split(path, ".")...) || o.isChanged
}

func (o *Object) fill(path string, value any) {
	if _, isText := value.(string); o.spec(path).IsMissing() || isText && o.spec(path).Is("") {
		o.set(path, value)
	}
}

func (o *Object) spec(path string) partial.Field { return dotted(o.Get("spec"), path) }

func dotted(from partial.Field, path string) partial.Field {
	return from.Get(strings.Split(path, ".")...)
}

// pick chooses between the names that a field has in v1beta1 and in v1beta2.
func (o *Object) pick(v1beta1, v1beta2 string) string {
	if o.IsV1Beta1 {
		return v1beta1
	}
	return v1beta2
}

func (o *Object) addV(path string) {
	if version, _ := o.spec(path).Text(); version != "" && !strings.HasPrefix(version, "v") {
		o.set(path, "v"+version)
	}
	if version, isUnknown := o.spec(path).Value.(partial.Unknown); isUnknown && version.MayMatch("^[0-9]") {
		o.mayBeChanged = true
	}
}

// label sets a label, below the object, to the value of another field.
func (o *Object) label(path, key string, from partial.Field) {
	if from.IsSet() {
		// Where a variable stands for all the labels, it is not likely to hold this one.
		keys := append(strings.Split(path, "."), key)
		o.isChanged = o.Set(from.Value, keys...) || o.Get(keys...).Value == nil || o.isChanged
	}
}

func (o *Object) labelWithCluster(path string) {
	o.label(path, clusterNameLabel, o.spec("clusterName"))
}

// selectOwnMachines gives an empty selector a label that the template gets too.
func (o *Object) selectOwnMachines(key string) {
	if o.spec("selector").SelectsAll() {
		// The true value is the object's name, which is checked on its own.
		name := partial.Field{Value: "name"}
		o.label("spec.selector.matchLabels", key, name)
		o.label("spec.template.metadata.labels", key, name)
	}
}

func (o *Object) fillDeletionTimeout(machine string) {
	if !o.IsV1Beta1 {
		o.fill(machine+"deletion.nodeDeletionTimeoutSeconds", int64(10))
	}
}

func defaultCluster(o *Object) { o.addV("topology.version") }

func defaultMachine(o *Object) {
	o.labelWithCluster("metadata.labels")
	o.addV("version")
	o.fillDeletionTimeout("")
}

func defaultSet(o *Object) {
	o.labelWithCluster("metadata.labels")
	o.selectOwnMachines(Group + "/set-name")
	o.addV("template.spec.version")
}

func defaultDeployment(o *Object) {
	o.labelWithCluster("metadata.labels")
	o.selectOwnMachines(Group + "/deployment-name")
	o.labelWithCluster("spec.selector.matchLabels")
	o.labelWithCluster("spec.template.metadata.labels")
	o.addV("template.spec.version")
	strategy := o.pick("strategy", "rollout.strategy")
	if o.fill(strategy+".type", "RollingUpdate"); o.spec(strategy + ".type").Is("RollingUpdate") {
		o.fill(strategy+".rollingUpdate.maxSurge", int64(1))
		o.fill(strategy+".rollingUpdate.maxUnavailable", int64(0))
	}
}

func defaultPool(o *Object) {
	o.labelWithCluster("metadata.labels")
	o.addV("template.spec.version")
	o.fillDeletionTimeout("template.spec.")
}

func defaultHealthCheck(o *Object) {
	o.labelWithCluster("metadata.labels")
	if !o.IsV1Beta1 {
		o.fill("checks.nodeStartupTimeoutSeconds", int64(600))
	}
}

func defaultResourceSet(o *Object) { o.fill("strategy", "ApplyOnce") }

func defaultControlPlane(o *Object) {
	o.fill("replicas", int64(1))
	o.addV("version")
	strategy := o.pick("rolloutStrategy", "rollout.strategy")
	if _, isText := o.spec(strategy + ".type").Text(); isText || o.spec(strategy+".type").IsMissing() { // it overwrites any other type
		o.set(strategy+".type", "RollingUpdate")
	}
	o.fill(strategy+".rollingUpdate.maxSurge", int64(1))
}
