package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// The fields that refer to an object which comes with the cluster. An identity or a
// Secret is expected to exist already, so identityRef and the like are not here.
var (
	referenceFields      = []string{"infrastructureRef", "controlPlaneRef", "configRef", "infrastructureTemplate", "remediationTemplate", "templateRef"}
	classReferenceFields = append([]string{"ref"}, referenceFields...)
)

// reference is a field that names another object.
type reference struct {
	from              *project.Object
	path              manifest.Path
	group, kind, name string

	// isChosenByUser is set if the name has a variable that is in no object's name, and so may name an existing object.
	isChosenByUser bool
}

func (r reference) field() string { return r.path[len(r.path)-1] }

func (r reference) isRemediation() bool {
	return slices.ContainsFunc(r.path, func(key string) bool { return strings.HasPrefix(key, "remediation") })
}

func referencesIn(t *project.Template) (references []reference) {
	inNames := variablesInNames(t)
	for _, from := range t.Objects {
		if !from.IsClusterAPI() {
			continue
		}
		fields := referenceFields
		if from.ID.Kind == "ClusterClass" {
			fields = classReferenceFields
		}
		manifest.Walk(from.Node, func(at manifest.Path, node *yaml.Node) {
			if len(at) < 2 || at[0] != "spec" || !slices.Contains(fields, at[len(at)-1]) || isPlainData(at) {
				return
			}
			r := reference{from: from, path: slices.Clone(at), group: manifest.Text(node, "apiGroup"), kind: manifest.Text(node, "kind"), name: manifest.Text(node, "name")}
			name, _ := vars.Scan("", r.name) // the uses that parse are enough
			r.isChosenByUser = slices.ContainsFunc(name.Uses, func(u *placeholder.Use) bool { return !inNames[u.Name] })
			if group, _, hasGroup := strings.Cut(manifest.Text(node, "apiVersion"), "/"); hasGroup {
				r.group = group
			}
			if r.kind != "" && r.name != "" && !isElsewhere(from.ID.Namespace, manifest.Text(node, "namespace")) {
				references = append(references, r)
			}
		})
	}
	return references
}

// isPlainData reports whether a path leads into data that an object only carries, such as a patch's value.
func isPlainData(at manifest.Path) bool {
	return slices.Contains(at, "jsonPatches") || slices.Contains(at, "variables") || at[1] == "resources"
}

// isElsewhere reports whether a reference names another namespace than its object's own.
// An object without one gets the user's namespace, so a fixed one is then another too.
func isElsewhere(own, named string) bool {
	return named != "" && !project.HasVariable(named) && own != named && (named != "default" || own != "" && !project.HasVariable(own))
}

// comesWithCluster reports whether a whole template must hold the object. What a
// provider's own kinds refer to is not known, and a remediation template is often shared.
func (r reference) comesWithCluster() bool {
	isContract := r.from.ID.Group == capi.Group || r.from.ID.Group == controlPlaneGroup && strings.HasPrefix(r.field(), "infrastructure")
	isPlaceholder := project.HasVariable(r.kind) || r.kind == strings.ToUpper(r.kind) // such as REPLACEME in a base
	return isContract && !r.isRemediation() && !isPlaceholder && !r.isChosenByUser
}

// variablesInNames returns the variables that the objects' names use.
func variablesInNames(t *project.Template) map[string]bool {
	names := map[string]bool{}
	for _, o := range t.Objects {
		text, _ := vars.Scan("", o.ID.Name) // the uses that parse are enough
		for _, u := range text.Uses {
			names[u.Name] = true
		}
	}
	return names
}

const controlPlaneGroup = "controlplane." + capi.Group

// mayBeNamedByUser reports whether an object's name has a variable that the reference lacks, and that users can set so that the two agree.
func (r reference) mayBeNamedByUser(o *project.Object) bool {
	name, _ := vars.Scan("", o.ID.Name) // the uses that parse are enough
	isFree := func(u *placeholder.Use) bool { return u.Name != vars.ClusterName && !strings.Contains(r.name, u.Name) }
	return slices.ContainsFunc(name.Uses, isFree) && project.MayBeAmong(o.ID.Name, []string{r.name})
}

// mayName reports whether some values of the variables make an object the one that the reference names.
func (r reference) mayName(o *project.Object) bool {
	return project.MayBeAmong(r.kind, []string{o.ID.Kind}) && (hasVariableMetadata(o) || project.MayBeAmong(r.name, []string{o.ID.Name}))
}

func hasVariableMetadata(o *project.Object) bool {
	return project.HasVariable(manifest.Text(o.Node, "metadata"))
}
