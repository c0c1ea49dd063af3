package topology

import (
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

// The checks of a class leave out what its CRD enforces, such as required fields. The schema rule reports those.

func (c *Class) checkReferences() {
	for _, ref := range c.refs {
		c.checkReferenceField(ref)
		c.checkReferenceIsComplete(ref)
		c.checkReferenceType(ref)
	}
}

// checkReferenceIsComplete is for the older API version, whose CRD requires no field of a reference.
func (c *Class) checkReferenceIsComplete(ref templateRef) {
	if !ref.apiVersion().HasObjectRefs || c.isUnknown(ref.node) || c.hasUnknownKey(ref.node) {
		return
	}
	for _, field := range []string{"apiVersion", "kind", "name"} {
		if ref.text(field) == "" {
			c.problemAt(ref.located, "the reference to a template has no %s", field).Then("add %s", field)
		}
	}
}

func (c *Class) checkReferenceType(ref templateRef) {
	kind, apiVersion := ref.get("kind"), ref.get("apiVersion")
	name, isTemplate := strings.CutSuffix(kind.text(), "Template")
	if kind.isSet() && !c.hasPlaceholder(name) && (!isTemplate || name == "") {
		c.problemAt(kind, "a ClusterClass refers only to templates, and %q is not the kind of a template", kind.text()).
			Then("use a kind that ends in Template")
	}
	switch {
	case c.hasPlaceholder(apiVersion.text()):
	case strings.Count(apiVersion.text(), "/") > 1:
		c.problemAt(apiVersion, "%q is not an API version", apiVersion.text()).Then("write it as GROUP/VERSION")
	case c.lacksVersion(ref):
		c.problemAt(apiVersion, "the CRD of %s has no version %s", kind.text(), apiVersion.text()).
			Then("use the template's own apiVersion")
	}
}

// checkReferenceField reports a reference under the key that it has in another API version.
func (c *Class) checkReferenceField(ref templateRef) {
	own := capi.Known(ref.Object.APIVersion)
	keyIn := func(version *capi.Version) string { return version.Path(capi.TemplateReference).String() }
	key := ref.info.Field()
	if own == nil || key == keyIn(own) {
		return
	}
	for _, other := range capi.Versions {
		if key == keyIn(other) {
			bootstrap, infrastructure := own.Path(capi.WorkerBootstrap), own.Path(capi.WorkerInfrastructure)
			c.problemAt(ref.located, "%s is a field of %s, but the ClusterClass is %s", key, other.Name, own.Name).
				Then("rename %s to %s; a worker class has %s and %s", key, keyIn(own), bootstrap, infrastructure)
			return
		}
	}
}

// lacksVersion reports whether lint has the CRD of a template, and that CRD lacks the version in the reference.
func (c *Class) lacksVersion(ref templateRef) bool {
	apiVersion, kind := ref.text("apiVersion"), ref.text("kind")
	hasCRD := func(o manifest.Object) bool {
		return o.ID.Kind == kind && strings.HasPrefix(apiVersion, o.ID.Group+"/") && c.schemaFor(o) != nil
	}
	return c.env.Server.SchemaOf(apiVersion, kind) == nil && slices.ContainsFunc(c.env.Objects, hasCRD)
}

// checkRequiredTemplates is for the older API version, whose CRD does not require the two templates.
// Without that CRD, a misspelt field would look like a missing one, so nothing is reported then.
func (c *Class) checkRequiredTemplates() {
	class := c.spec.Object
	if !capi.VersionOf(class).HasObjectRefs || c.schemaFor(class) == nil || !c.spec.isSet() {
		return
	}
	for _, field := range []string{"infrastructure", "controlPlane"} {
		if !c.spec.get(field).isSet() && !c.hasUnknownKey(c.spec.node) {
			c.problemAt(c.spec, "the ClusterClass has no template for its %s", field).Then("add spec.%s.ref", field)
		}
	}
}

func (c *Class) checkControlPlaneHealthCheck() {
	controlPlane := c.spec.get("controlPlane")
	if hasHealthCheck(controlPlane) && !c.hasControlPlaneMachines() {
		c.problemAt(healthCheckOf(controlPlane), "the control plane has a health check, but no machines to check").
			Then("add spec.controlPlane.machineInfrastructure, or remove the health check")
	}
}

func (c *Class) hasControlPlaneMachines() bool {
	return c.spec.get("controlPlane", "machineInfrastructure").isSet()
}

func (c *Class) checkWorkerClasses() {
	for _, kind := range capi.WorkerKinds {
		checkUnique(&c.ownResult, c.workers(kind), "class", "worker class")
	}
}

func checkUnique(result *Result, list located, field, what string) {
	first := map[string]Place{}
	for _, item := range list.items() {
		name := item.get(field)
		if earlier, isRepeated := first[name.text()]; isRepeated {
			result.add(name.Place, "the %s %q is listed twice", what, name.text()).
				Noting(result.posOf(earlier), "the first one is here").Then("rename or remove one of the two")
		} else if name.text() != "" {
			first[name.text()] = name.Place
		}
	}
}

func (c *Class) checkNaming() {
	c.checkNameTemplate(c.spec.versioned(capi.InfrastructureNaming).get("template"), capi.WorkerKind{})
	c.checkNameTemplate(namingOf(c.spec.get("controlPlane")), capi.WorkerKind{})
	for _, kind := range capi.WorkerKinds {
		for _, class := range c.workers(kind).items() {
			c.checkNameTemplate(namingOf(class), kind)
		}
	}
}

func (c *Class) checkNameTemplate(naming located, kind capi.WorkerKind) {
	if naming.text() == "" {
		return
	}
	name, failure := c.generateName(naming, c.namingData(kind, "cluster", "workers"))
	available := ".cluster.name and .random"
	if kind.Builtin != "" {
		available = "." + kind.Builtin + ".topologyName, " + available
	}
	switch {
	case failure != nil:
		c.problemAt(naming, "the naming template fails: %s", failure.Reason).
			Then("correct it; it can use %s, and none of Sprig's functions", available)
	case name != nil && !partial.Name.Valid(c.asName(name.Value)):
		c.problemAt(naming, "the naming template gives %q, which is not a valid name", name.Value).
			Then("use only lower-case letters, digits, - and ., with a letter or digit at each end")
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
			c.problemAt(item, "%q is not a semantic version", item.text()).Then("write it like v1.34.0")
			continue
		case previous == nil:
		case version.LT(*previous) || version.String() == previous.String():
			c.problemAt(item, "%s is not newer than the version before it", item.text()).
				Then("list the versions from oldest to newest, each once")
		case version.Minor != previous.Minor && version.Minor != previous.Minor+1:
			c.problemAt(item, "the versions skip from v%s to %s", previous, item.text()).
				Then("list at least one version of each minor release in between")
		}
		previous = &version
	}
}
