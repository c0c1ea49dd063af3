package topology

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology/valuetemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Environment is what a class needs from the rest of the project.
type Environment struct {
	Server  *server.Server
	Objects []manifest.Object // those that may be the class's templates

	// SameName compares two names that may hold placeholders. Leave it nil if the
	// variables have been filled in, so that ${ is ordinary text.
	SameName func(a, b string) bool
}

// Class is a ClusterClass of either API version. It is not safe for concurrent use.
type Class struct {
	placeholders
	env  Environment
	spec located

	isUnreadable  bool // see unknownStructure
	goTemplates   map[*yaml.Node]*valuetemplate.Template
	hasOwnProblem map[*yaml.Node]bool // the operations and conditions that have a problem whatever the Cluster
	ownResult     Result              // what the class's own checks found
}

// NewClass reads a ClusterClass and checks it as its webhook does.
func NewClass(object manifest.Object, env Environment) *Class {
	c := &Class{
		placeholders:  placeholders{filled: env.SameName == nil},
		env:           env,
		spec:          rootOf(object).get("spec"),
		goTemplates:   map[*yaml.Node]*valuetemplate.Template{},
		hasOwnProblem: map[*yaml.Node]bool{},
	}
	if at := c.unknownStructure(); at != nil {
		c.isUnreadable = true
		c.ownResult.skip("the ClusterClass "+strconv.Quote(object.ID.Name), "a variable stands for all of its "+at.String())
		return c
	}
	c.checkReferences()
	c.checkRequiredTemplates()
	c.checkControlPlaneHealthCheck()
	c.checkWorkerClasses()
	c.checkNaming()
	c.checkVersions()
	c.checkVariables()
	c.checkPatches()
	return c
}

// structurePath matches the paths of the objects and lists that give a class its templates and its variables.
var structurePath = regexp.MustCompile(`^spec(/(controlPlane|infrastructure|machineInfrastructure|workers|machineDeployments|machinePools|template|bootstrap|` +
	`variables|schema|openAPIV3Schema|items|additionalProperties|properties(/[^/]+)?|\d+))*$`)

// unknownStructure returns the path of such an object or list if a placeholder stands for it, or else nil. Too little is then known to check anything.
func (c *Class) unknownStructure() (found manifest.Path) {
	manifest.Walk(c.spec.Object.Node, func(path manifest.Path, node *yaml.Node) {
		if found == nil && c.isUnknown(node) && structurePath.MatchString(strings.Join(path, "/")) {
			found = slices.Clone(path)
		}
	})
	return found
}

const coreGroup = "cluster.x-k8s.io"

// Reference is the class that a Cluster names. Its name is empty for a Cluster without a topology, and for any other object.
type Reference struct{ Name, Namespace string }

// ClassOf reads the class's name and namespace from a Cluster of either API version.
func ClassOf(cluster manifest.Object) Reference {
	if cluster.ID.Kind != "Cluster" || cluster.ID.Group != coreGroup {
		return Reference{}
	}
	topology := rootOf(cluster).get("spec", "topology")
	return Reference{
		Name:      cmp.Or(topology.text("classRef", "name"), topology.text("class")),
		Namespace: cmp.Or(topology.text("classRef", "namespace"), topology.text("classNamespace")),
	}
}

// ClassField returns the place where a Cluster names its class.
func ClassField(cluster manifest.Object) Place {
	return rootOf(cluster).get("spec", "topology").versioned("class", "classRef").Place
}

// workerKind is MachineDeployments or MachinePools, as each part of the API names it.
type workerKind struct{ list, selector, builtin, nameLabel string }

var (
	deployments = workerKind{"machineDeployments", "machineDeploymentClass", "machineDeployment", "topology.cluster.x-k8s.io/deployment-name"}
	pools       = workerKind{"machinePools", "machinePoolClass", "machinePool", "topology.cluster.x-k8s.io/pool-name"}
	workerKinds = []workerKind{deployments, pools}
)

func (c *Class) workers(kind workerKind) located { return c.spec.get("workers", kind.list) }

func (c *Class) sameName(a, b string) bool { return a == b || !c.filled && c.env.SameName(a, b) }

// itemNamed finds the item of a list whose field has a name. Failing that, mayExist
// says whether a placeholder could still make one of them match.
func (c *Class) itemNamed(list located, field, name string) (item located, mayExist bool) {
	for _, item := range list.items() {
		if c.sameName(item.text(field), name) {
			return item, true
		}
		mayExist = mayExist || c.mayEqual(item.text(field), name) || c.isUnknown(item.node)
	}
	return located{}, mayExist || c.isUnknown(list.node)
}

// discoversVariables reports whether an extension adds variables that the class does not list.
func (c *Class) discoversVariables() bool {
	return slices.ContainsFunc(c.spec.get("patches").items(), func(patch located) bool {
		return patch.get("external", "discoverVariablesExtension").isSet()
	})
}

// hasHealthCheck reports whether a control plane or a worker defines a health check, apart from enabling it.
func hasHealthCheck(owner located) bool {
	for key, value := range manifest.Fields(healthCheckOf(owner).node) {
		if key.Value != "enable" && key.Value != "enabled" && !manifest.IsNull(value) && !isEmpty(value) {
			return true
		}
	}
	return false
}

func healthCheckOf(owner located) located {
	return owner.versioned("machineHealthCheck", "healthCheck")
}
