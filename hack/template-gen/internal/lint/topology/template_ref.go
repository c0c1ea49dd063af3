package topology

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// templateRef is a reference to a template, with the role that the class gives the template.
type templateRef struct {
	located
	info capi.TemplateRef
}

func templateRefsOf(class manifest.Object) []templateRef {
	return slice.Map(capi.TemplateRefs(class), func(ref capi.TemplateRef) templateRef {
		return templateRef{located{Place{Object: class, Path: ref.Path}, ref.Node}, ref}
	})
}

func (c *Class) refsWhere(keep func(capi.TemplateRef) bool) []templateRef {
	return slice.Filter(c.refs, func(ref templateRef) bool { return keep(ref.info) })
}

// refsIn returns the references in one part of the class, such as a worker class.
func (c *Class) refsIn(part located) []templateRef {
	return c.refsWhere(func(ref capi.TemplateRef) bool {
		return len(ref.Path) > len(part.Path) && slices.Equal(ref.Path[:len(part.Path)], part.Path)
	})
}

// controlPlaneRef returns one of the control plane's two references. It is absent if the class lacks it.
func (c *Class) controlPlaneRef(role capi.Role) templateRef {
	return slice.Find(c.refs, func(ref templateRef) bool { return ref.info.Role == role })
}

// templateOf returns the template that a reference names, or else why it cannot be patched here.
func (c *Class) templateOf(ref templateRef) (template manifest.Object, whyNot string) {
	group, _, _ := strings.Cut(ref.text("apiVersion"), "/")
	namespace := c.spec.Object.ID.Namespace
	whyNot = "the template is not in the same file as its ClusterClass"
	for _, o := range c.env.Objects {
		isElsewhere := namespace != "" && o.ID.Namespace != "" && !c.mayEqual(namespace, o.ID.Namespace)
		hasKind := o.ID.Kind == ref.text("kind") && o.ID.Group == group
		switch {
		case !hasKind || isElsewhere || !c.sameName(o.ID.Name, ref.text("name")):
		case c.sameName(o.APIVersion, ref.text("apiVersion")):
			return o, ""
		default:
			whyNot = "the ClusterClass asks for the template in another API version, " +
				"and only its provider can convert it"
		}
	}
	return manifest.Object{}, whyNot
}
