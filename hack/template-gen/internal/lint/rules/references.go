package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// namePath leads to an object's name.
var namePath = manifest.Path{"metadata", "name"}

// reference is a field that names another object.
type reference struct {
	capi.Reference
	from              *project.Object
	group, kind, name string

	// isChosenByUser is set if the name has a variable that is in no object's name, and so may name an existing object.
	isChosenByUser bool
}

func referencesIn(t *project.Template) (references []reference) {
	inNames := variablesInNames(t)
	isInNoName := func(u *placeholder.Use) bool { return !inNames[u.Name] }
	for _, from := range t.Objects {
		for _, found := range capi.References(from.Manifest()) {
			to := found.Target()
			if to.Kind == "" || to.Name == "" || isElsewhere(from.ID.Namespace, to.Namespace) {
				continue
			}
			references = append(references, reference{
				Reference: found, from: from, group: to.Group, kind: to.Kind, name: to.Name,
				isChosenByUser: slices.ContainsFunc(placeholder.Uses(to.Name), isInNoName),
			})
		}
	}
	return references
}

// pos returns the source of one of the reference's own fields.
func (r reference) pos(field string) finding.Pos { return r.from.Pos(r.Path.Key(field)) }

// String starts a message about the reference.
func (r reference) String() string {
	return fmt.Sprintf("%s names the %s %q", r.Field(), r.kind, r.name)
}

// isElsewhere reports whether a reference names another namespace than its object's own.
// An object without a namespace gets the user's, which differs from any fixed namespace but default.
func isElsewhere(own, named string) bool {
	isFixed := func(namespace string) bool { return namespace != "" && !placeholder.Has(namespace) }
	return isFixed(named) && own != named && (named != "default" || isFixed(own))
}

// comesWithCluster reports whether a whole template must hold the object. What a
// provider's own kinds refer to is not known, and a remediation template is often shared.
func (r reference) comesWithCluster() bool {
	isContract := r.from.ID.Group == capi.Group ||
		r.from.ID.Group == capi.ControlPlaneGroup && strings.HasPrefix(r.Field(), "infrastructure")
	isPlaceholder := placeholder.Has(r.kind) || r.kind == strings.ToUpper(r.kind) // such as REPLACEME in a base
	return isContract && !r.IsRemediation() && !isPlaceholder && !r.isChosenByUser
}

// variablesInNames returns the variables that the objects' names use.
func variablesInNames(t *project.Template) map[string]bool {
	names := map[string]bool{}
	for _, o := range t.Objects {
		for _, u := range placeholder.Uses(o.ID.Name) {
			names[u.Name] = true
		}
	}
	return names
}

// mayBeNamedByUser reports whether an object's name has a variable that the reference lacks, and that users
// can set so that the two agree.
func (r reference) mayBeNamedByUser(o *project.Object) bool {
	isFree := func(u *placeholder.Use) bool { return u.Name != vars.ClusterName && !strings.Contains(r.name, u.Name) }
	return slices.ContainsFunc(placeholder.Uses(o.ID.Name), isFree) && project.MayBeNamed(o.ID.Name, r.name)
}

// mayName reports whether some values of the variables make an object the one that the reference names.
func (r reference) mayName(o *project.Object) bool {
	return project.MayBeNamed(r.kind, o.ID.Kind) && (hasVariableMetadata(o) || project.MayBeNamed(r.name, o.ID.Name))
}

func hasVariableMetadata(o *project.Object) bool {
	return placeholder.Has(manifest.Text(o.Node, "metadata"))
}
