package topology

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// templateRef is a reference to a template, and the role that the class gives the template.
type templateRef struct {
	located
	role          string // as v1beta2 names the field, such as "bootstrap"
	selector      string // the field of matchResources that selects it
	workerClass   string
	becomesObject bool // the controller creates a ToyCluster from a ToyClusterTemplate, and not a copy of the template
}

func (c *Class) infrastructureRef() templateRef {
	return templateRef{located: c.spec.get("infrastructure").versioned("ref", "templateRef"), role: "infrastructure", selector: "infrastructureCluster", becomesObject: true}
}

func (c *Class) controlPlaneRef() templateRef {
	return templateRef{located: c.spec.get("controlPlane").versioned("ref", "templateRef"), role: "controlPlane", selector: "controlPlane", becomesObject: true}
}

func (c *Class) controlPlaneMachineRef() templateRef {
	ref := c.spec.get("controlPlane", "machineInfrastructure").versioned("ref", "templateRef")
	return templateRef{located: ref, role: "controlPlane.machineInfrastructure", selector: "controlPlane"}
}

func workerRefs(kind workerKind, class located) (refs []templateRef) {
	for _, role := range []string{"bootstrap", "infrastructure"} {
		ref := class.versioned("template."+role+".ref", role+".templateRef")
		refs = append(refs, templateRef{ref, role, kind.selector, class.text("class"), kind == pools})
	}
	return refs
}

// templateRefs returns every reference that is set.
func (c *Class) templateRefs() []templateRef {
	refs := []templateRef{c.infrastructureRef(), c.controlPlaneRef(), c.controlPlaneMachineRef()}
	for _, kind := range workerKinds {
		for _, class := range c.workers(kind).items() {
			refs = append(refs, workerRefs(kind, class)...)
		}
	}
	return slices.DeleteFunc(refs, func(ref templateRef) bool { return !ref.isSet() })
}

// templateOf returns the template that a reference names, or else why it cannot be patched here.
func (c *Class) templateOf(ref templateRef) (template manifest.Object, whyNot string) {
	group, _, _ := strings.Cut(ref.text("apiVersion"), "/")
	namespace := c.spec.Object.ID.Namespace
	whyNot = "the template is not in the same file as its ClusterClass"
	for _, o := range c.env.Objects {
		isElsewhere := namespace != "" && o.ID.Namespace != "" && !c.mayEqual(namespace, o.ID.Namespace)
		switch {
		case o.ID.Kind != ref.text("kind") || o.ID.Group != group || isElsewhere || !c.sameName(o.ID.Name, ref.text("name")):
		case c.sameName(o.APIVersion, ref.text("apiVersion")):
			return o, ""
		default:
			whyNot = "the ClusterClass asks for the template in another API version, and only its provider can convert it"
		}
	}
	return manifest.Object{}, whyNot
}
