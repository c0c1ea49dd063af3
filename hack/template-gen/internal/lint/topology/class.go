package topology

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Class is a ClusterClass of either API version. It is not safe for concurrent use.
type Class struct {
	placeholders
	setting Setting
	spec    part

	programs map[*yaml.Node]*program
	faulty   map[*yaml.Node]bool // the operations and conditions that have a problem whatever the Cluster
	checked  Result              // what the class's own checks found
}

// NewClass reads a ClusterClass and checks it as its webhook does.
func NewClass(object manifest.Object, setting Setting) *Class {
	c := &Class{
		placeholders: placeholders{filled: setting.SameName == nil},
		setting:      setting,
		spec:         whole(object).get("spec"),
		programs:     map[*yaml.Node]*program{},
		faulty:       map[*yaml.Node]bool{},
	}
	c.checkReferences()
	c.checkWorkerClasses()
	c.checkNaming()
	c.checkVersions()
	c.checkVariables()
	c.checkPatches()
	return c
}

const coreGroup = "cluster.x-k8s.io"

// Reference is the class that a Cluster names. Its name is empty for a Cluster without a topology, and for any other object.
type Reference struct{ Name, Namespace string }

// ClassOf reads the class's name and namespace from a Cluster of either API version.
func ClassOf(cluster manifest.Object) Reference {
	if cluster.ID.Kind != "Cluster" || cluster.ID.Group != coreGroup {
		return Reference{}
	}
	topology := whole(cluster).get("spec", "topology")
	return Reference{
		Name:      cmp.Or(topology.text("classRef", "name"), topology.text("class")),
		Namespace: cmp.Or(topology.text("classRef", "namespace"), topology.text("classNamespace")),
	}
}

// workerKind is MachineDeployments or MachinePools, as each part of the API spells it.
type workerKind struct{ list, selector, builtin, nameLabel string }

var (
	deployments = workerKind{"machineDeployments", "machineDeploymentClass", "machineDeployment", "topology.cluster.x-k8s.io/deployment-name"}
	pools       = workerKind{"machinePools", "machinePoolClass", "machinePool", "topology.cluster.x-k8s.io/pool-name"}
	workerKinds = []workerKind{deployments, pools}
)

func (c *Class) workers(kind workerKind) part { return c.spec.get("workers", kind.list) }

// slot is a reference to a template, and the role that the class gives the template.
type slot struct {
	part
	role        string // as v1beta2 names the field, such as "bootstrap"
	selector    string // the field of matchResources that selects it
	workerClass string
	isObject    bool // the controller makes an object of the template, and not another template
}

func (c *Class) infrastructureSlot() slot {
	return slot{part: c.spec.get("infrastructure").either("ref", "templateRef"), role: "infrastructure", selector: "infrastructureCluster", isObject: true}
}

func (c *Class) controlPlaneSlot() slot {
	return slot{part: c.spec.get("controlPlane").either("ref", "templateRef"), role: "controlPlane", selector: "controlPlane", isObject: true}
}

func (c *Class) controlPlaneMachineSlot() slot {
	ref := c.spec.get("controlPlane", "machineInfrastructure").either("ref", "templateRef")
	return slot{part: ref, role: "controlPlane.machineInfrastructure", selector: "controlPlane"}
}

func workerSlots(kind workerKind, class part) (slots []slot) {
	for _, role := range []string{"bootstrap", "infrastructure"} {
		ref := class.either("template."+role+".ref", role+".templateRef")
		slots = append(slots, slot{ref, role, kind.selector, class.text("class"), kind == pools})
	}
	return slots
}

// slots returns every reference that is set.
func (c *Class) slots() []slot {
	slots := []slot{c.infrastructureSlot(), c.controlPlaneSlot(), c.controlPlaneMachineSlot()}
	for _, kind := range workerKinds {
		for _, class := range c.workers(kind).items() {
			slots = append(slots, workerSlots(kind, class)...)
		}
	}
	return slices.DeleteFunc(slots, func(s slot) bool { return !s.isSet() })
}

func (c *Class) sameName(a, b string) bool { return a == b || !c.filled && c.setting.SameName(a, b) }

// templateOf returns the template that a reference names, or else why it cannot be patched here.
func (c *Class) templateOf(s slot) (template manifest.Object, whyNot string) {
	group, _, _ := strings.Cut(s.text("apiVersion"), "/")
	namespace := c.spec.Object.ID.Namespace
	whyNot = "the template is not in the same file as its ClusterClass"
	for _, o := range c.setting.Objects {
		isElsewhere := namespace != "" && o.ID.Namespace != "" && !c.mayEqual(namespace, o.ID.Namespace)
		switch {
		case o.ID.Kind != s.text("kind") || o.ID.Group != group || isElsewhere || !c.sameName(o.ID.Name, s.text("name")):
		case c.sameName(o.APIVersion, s.text("apiVersion")):
			return o, ""
		default:
			whyNot = "the ClusterClass asks for the template in another API version, and only its provider can convert it"
		}
	}
	return manifest.Object{}, whyNot
}

// itemNamed finds the item of a list whose field has a name. Failing that, mayExist
// says whether a placeholder could still make one of them match.
func (c *Class) itemNamed(list part, field, name string) (item part, mayExist bool) {
	for _, item := range list.items() {
		if c.sameName(item.text(field), name) {
			return item, true
		}
		mayExist = mayExist || c.mayEqual(item.text(field), name) || c.isUnknown(item.node)
	}
	return part{}, mayExist || c.isUnknown(list.node)
}

// discoversVariables reports whether an extension adds variables that the class does not list.
func (c *Class) discoversVariables() bool {
	return slices.ContainsFunc(c.spec.get("patches").items(), func(patch part) bool {
		return patch.get("external", "discoverVariablesExtension").isSet()
	})
}

// hasHealthCheck reports whether a control plane or a worker defines a health check, apart from enabling it.
func hasHealthCheck(owner part) bool {
	for key, value := range manifest.Fields(healthCheckOf(owner).node) {
		if key.Value != "enable" && key.Value != "enabled" && !manifest.IsNull(value) && !isEmpty(value) {
			return true
		}
	}
	return false
}

func healthCheckOf(owner part) part { return owner.either("machineHealthCheck", "healthCheck") }
