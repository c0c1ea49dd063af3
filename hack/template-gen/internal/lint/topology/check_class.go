package topology

import (
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// The checks of a class leave out what its CRD enforces, such as required fields. The schema rule reports those.

func (c *Class) checkReferences() {
	for _, ref := range c.templateRefs() {
		if field := ref.Path[len(ref.Path)-1]; field == "ref" && isV1beta2(ref.Object) {
			c.ownResult.add(ref.Place, "ref is a field of v1beta1, but the ClusterClass is v1beta2").
				then("rename ref to templateRef; in a worker class, also move bootstrap and infrastructure out of template")
		} else if field == "templateRef" && isV1beta1(ref.Object) {
			c.ownResult.add(ref.Place, "templateRef is a field of v1beta2, but the ClusterClass is v1beta1").
				then("rename templateRef to ref; in a worker class, also move bootstrap and infrastructure under template")
		}
		for _, field := range []string{"apiVersion", "kind", "name"} { // v1beta1's CRD does not require them
			if isV1beta1(ref.Object) && ref.text(field) == "" && !c.isUnknown(ref.node) && !c.hasUnknownKey(ref.node) {
				c.ownResult.add(ref.Place, "the reference to a template has no %s", field).then("add %s", field)
			}
		}
		kind, apiVersion := ref.get("kind"), ref.get("apiVersion")
		if name, isTemplate := strings.CutSuffix(kind.text(), "Template"); kind.isSet() && !c.hasPlaceholder(name) && (!isTemplate || name == "") {
			c.ownResult.add(kind.Place, "a ClusterClass refers only to templates, and %q is not the kind of a template", kind.text()).
				then("use a kind that ends in Template")
		}
		if !c.hasPlaceholder(apiVersion.text()) && strings.Count(apiVersion.text(), "/") > 1 {
			c.ownResult.add(apiVersion.Place, "%q is not an API version", apiVersion.text()).then("write it as GROUP/VERSION")
		} else if c.lacksVersion(ref) {
			c.ownResult.add(apiVersion.Place, "the CRD of %s has no version %s", kind.text(), apiVersion.text()).then("use the template's own apiVersion")
		}
	}
}

// lacksVersion reports whether the CRD of a template in the file is listed, but not in the version that a reference asks for.
func (c *Class) lacksVersion(ref templateRef) bool {
	apiVersion, kind := ref.text("apiVersion"), ref.text("kind")
	return !c.hasPlaceholder(apiVersion) && c.env.Server.SchemaOf(apiVersion, kind) == nil && slices.ContainsFunc(c.env.Objects, func(o manifest.Object) bool {
		return o.ID.Kind == kind && strings.HasPrefix(apiVersion, o.ID.Group+"/") && c.env.Server.SchemaOf(o.APIVersion, kind) != nil
	})
}

// checkRequiredTemplates does for a v1beta1 class what the CRD does for a v1beta2 class. So it too needs the CRD to be listed.
func (c *Class) checkRequiredTemplates() {
	class := c.spec.Object
	if !isV1beta1(class) || c.env.Server.SchemaOf(class.APIVersion, class.ID.Kind) == nil || !c.spec.isSet() {
		return
	}
	for _, field := range []string{"infrastructure", "controlPlane"} {
		if !c.spec.get(field).isSet() && !c.hasUnknownKey(c.spec.node) {
			c.ownResult.add(c.spec.Place, "the ClusterClass has no template for its %s", field).then("add spec.%s.ref", field)
		}
	}
}

func (c *Class) checkControlPlaneHealthCheck() {
	if controlPlane := c.spec.get("controlPlane"); hasHealthCheck(controlPlane) && !c.hasControlPlaneMachines() {
		c.ownResult.add(healthCheckOf(controlPlane).Place, "the control plane has a health check, but no machines to check").
			then("add spec.controlPlane.machineInfrastructure, or remove the health check")
	}
}

func (c *Class) hasControlPlaneMachines() bool {
	return c.spec.get("controlPlane", "machineInfrastructure").isSet()
}

func (c *Class) checkWorkerClasses() {
	for _, kind := range workerKinds {
		checkUnique(&c.ownResult, c.workers(kind), "class", "worker class")
	}
}

func checkUnique(result *Result, list located, field, what string) {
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
	c.checkNameTemplate(c.spec.versioned("infrastructureNamingStrategy.template", "infrastructure.naming.template"), workerKind{})
	c.checkNameTemplate(namingOf(c.spec.get("controlPlane")), workerKind{})
	for _, kind := range workerKinds {
		for _, class := range c.workers(kind).items() {
			c.checkNameTemplate(namingOf(class), kind)
		}
	}
}

func (c *Class) checkNameTemplate(naming located, kind workerKind) {
	if naming.text() == "" {
		return
	}
	name, failure := c.generateName(naming, kind, "cluster", "workers")
	available := ".cluster.name and .random"
	if kind.builtin != "" {
		available = "." + kind.builtin + ".topologyName, " + available
	}
	if failure != nil {
		c.ownResult.add(naming.Place, "the naming template fails: %s", failure.Reason).then("correct it; it can use %s, and none of Sprig's functions", available)
	} else if name != nil && len(validation.IsDNS1123Subdomain(c.asName(name.Value))) > 0 {
		c.ownResult.add(naming.Place, "the naming template gives %q, which is not a valid name", name.Value).
			then("use only lower-case letters, digits, - and ., with a letter or digit at each end")
	}
}

func (c *Class) checkVersions() {
	var previous *semver.Version
	for _, item := range c.spec.get("kubernetesVersions").items() {
		version, err := semver.ParseTolerant(item.text())
		switch {
		case c.hasPlaceholder(item.text()):
			previous = nil
			continue
		case err != nil:
			c.ownResult.add(item.Place, "%q is not a semantic version", item.text()).then("write it like v1.34.0")
			continue
		case previous == nil:
		case version.LT(*previous) || version.String() == previous.String():
			c.ownResult.add(item.Place, "%s is not newer than the version before it", item.text()).then("list the versions from oldest to newest, each once")
		case version.Minor != previous.Minor && version.Minor != previous.Minor+1:
			c.ownResult.add(item.Place, "the versions skip from v%s to %s", previous, item.text()).then("list at least one version of each minor release in between")
		}
		previous = &version
	}
}
