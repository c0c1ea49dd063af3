package topology

import (
	"strconv"
	"strings"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
)

// The checks of a class leave out what its CRD enforces, such as required fields. The schema rule reports those.

func (c *Class) checkReferences() {
	for _, s := range c.slots() {
		if field := s.Path[len(s.Path)-1]; field == "ref" && isV1beta2(s.Object) {
			c.checked.add(s.Place, "the reference is written as in v1beta1, but the ClusterClass is v1beta2").
				then("rename ref to templateRef; in a worker class, also move bootstrap and infrastructure out of template")
		} else if field == "templateRef" && isV1beta1(s.Object) {
			c.checked.add(s.Place, "the reference is written as in v1beta2, but the ClusterClass is v1beta1").
				then("rename templateRef to ref; in a worker class, also move bootstrap and infrastructure under template")
		}
		kind, apiVersion := s.get("kind"), s.get("apiVersion")
		if name, isTemplate := strings.CutSuffix(kind.text(), "Template"); kind.isSet() && !c.has(name) && (!isTemplate || name == "") {
			c.checked.add(kind.Place, "a ClusterClass refers only to templates, and %q is not the kind of a template", kind.text()).
				then("use a kind that ends in Template")
		}
		if !c.has(apiVersion.text()) && strings.Count(apiVersion.text(), "/") > 1 {
			c.checked.add(apiVersion.Place, "%q is not an API version", apiVersion.text()).then("write it as GROUP/VERSION")
		}
	}
	if controlPlane := c.spec.get("controlPlane"); hasHealthCheck(controlPlane) && !c.hasControlPlaneMachines() {
		c.checked.add(healthCheckOf(controlPlane).Place, "the control plane has a health check, but no machines to check").
			then("add spec.controlPlane.machineInfrastructure, or remove the health check")
	}
}

func (c *Class) hasControlPlaneMachines() bool {
	return c.spec.get("controlPlane", "machineInfrastructure").isSet()
}

func (c *Class) checkWorkerClasses() {
	for _, kind := range workerKinds {
		checkUnique(&c.checked, c.workers(kind), "class", "worker class")
	}
}

func checkUnique(result *Result, list part, field, what string) {
	first := map[string]Place{}
	for _, item := range list.items() {
		name := item.get(field)
		if earlier, isRepeated := first[name.text()]; isRepeated {
			result.add(name.Place, "the %s %q is listed twice", what, name.text()).noting(earlier, "the first one is here").then("rename or remove one of the two")
		} else if name.text() != "" {
			first[name.text()] = name.Place
		}
	}
}

func (c *Class) checkNaming() {
	c.checkNameTemplate(c.spec.either("infrastructureNamingStrategy.template", "infrastructure.naming.template"), workerKind{})
	c.checkNameTemplate(namingOf(c.spec.get("controlPlane")), workerKind{})
	for _, kind := range workerKinds {
		for _, class := range c.workers(kind).items() {
			c.checkNameTemplate(namingOf(class), kind)
		}
	}
}

func (c *Class) checkNameTemplate(naming part, kind workerKind) {
	if naming.text() == "" {
		return
	}
	name, failure := c.generateName(naming, kind, "cluster", "workers")
	available := ".cluster.name and .random"
	if kind.builtin != "" {
		available = "." + kind.builtin + ".topologyName, " + available
	}
	if failure != nil {
		c.checked.add(naming.Place, "the naming template fails: %s", failure.reason).then("correct it; it can use %s, and none of Sprig's functions", available)
	} else if name != nil && len(validation.IsDNS1123Subdomain(sample(c.mask(name.Value)))) > 0 {
		c.checked.add(naming.Place, "the naming template gives %q, which is not a valid name", name.Value).
			then("use only lower-case letters, digits, - and ., with a letter or digit at each end")
	}
}

func (c *Class) checkVersions() {
	var previous *semver.Version
	for _, item := range c.spec.get("kubernetesVersions").items() {
		version, err := semver.ParseTolerant(item.text())
		switch {
		case c.has(item.text()):
			previous = nil
			continue
		case err != nil:
			c.checked.add(item.Place, "%q is not a semantic version", item.text()).then("write it like v1.34.0")
			continue
		case previous == nil:
		case version.LT(*previous) || version.String() == previous.String():
			c.checked.add(item.Place, "%s is not newer than the version before it", item.text()).then("list the versions from oldest to newest, each once")
		case version.Minor != previous.Minor && version.Minor != previous.Minor+1:
			c.checked.add(item.Place, "the versions skip from v%s to %s", previous, item.text()).then("list at least one version of each minor release in between")
		}
		previous = &version
	}
}

func (c *Class) checkVariables() {
	variables := c.spec.get("variables")
	checkUnique(&c.checked, variables, "name", "variable")
	for _, variable := range variables.items() {
		switch name := variable.get("name"); {
		case name.text() == builtinName:
			c.checked.add(name.Place, "the variable name %q is reserved", builtinName).then("rename the variable")
		case strings.Contains(sample(c.mask(name.text())), "."):
			c.checked.add(name.Place, "the variable name %q has a dot, which patches use to reach a field", name.text()).then("rename the variable")
		}
		if schema := schemaOf(variable); schema.isSet() && !c.isUnknown(schema.node) {
			for _, fault := range server.NewSchema(schema.node).Faults() {
				c.checked.addFromServer(schema.Place, "the schema of the variable "+strconv.Quote(variable.text("name")), fault)
			}
		}
	}
}

func schemaOf(variable part) part { return variable.get("schema", "openAPIV3Schema") }
