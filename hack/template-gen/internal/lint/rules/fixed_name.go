package rules

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

var _ = register(Rule{
	Name:        "fixed-name",
	Severity:    finding.Warning,
	Description: "An object with one cluster's values under a fixed name, which a second cluster overwrites",
	each:        fixedNames,
})

func fixedNames(t *project.Template) (found []*finding.Finding) {
	if !isForSeveralClusters(t) {
		return nil
	}
	own := clusterVariables(t)
	for _, o := range t.Objects {
		if !hasFixedName(o) {
			continue
		}
		at, variable := firstClusterValue(o, own)
		if at == nil {
			continue
		}
		const cause = "the %s %q has a fixed name and holds one cluster's values, " +
			"so a second cluster in the namespace overwrites it"
		problem := finding.At(o.Pos(namePath), cause, o.ID.Kind, o.ID.Name)
		problem.Then("put %s in the name, here and in the references to it", placeholder.For(vars.ClusterName))
		found = append(found, problem.Marking(o.ID.Name).Noting(o.Pos(at), "%s has %s", at, placeholder.For(variable)))
	}
	return found
}

// isForSeveralClusters goes by the Cluster's name, or by any object's if the template has no Cluster.
func isForSeveralClusters(t *project.Template) bool {
	objects := t.Clusters()
	if len(objects) == 0 {
		objects = t.Objects
	}
	isNamedAfterCluster := func(o *project.Object) bool { return usedIn(o.ID.Name, vars.ClusterName) != "" }
	return slices.ContainsFunc(objects, isNamedAfterCluster)
}

// hasFixedName reports whether all clusters of a namespace get the same object, unless users override a default.
func hasFixedName(o *project.Object) bool {
	if usedIn(o.ID.Name+o.ID.Namespace, vars.ClusterName) != "" {
		return false
	}
	name := strings.ReplaceAll(placeholder.WithDefaults(o.ID.Name), placeholder.For(vars.Namespace), "namespace")
	return name != "" && !placeholder.Has(name)
}

// clusterVariables returns the variables that no two clusters can share: the name, and the endpoint's address.
func clusterVariables(t *project.Template) []string {
	names := []string{vars.ClusterName}
	for _, o := range t.Objects {
		if host := manifest.Text(endpointHost.In(o.Node)); placeholder.Variable.IsAll(host) {
			names = append(names, placeholder.Uses(host)[0].Name)
		}
	}
	return names
}

// usedIn returns the first of some variables that a text uses, or "".
func usedIn(text string, variables ...string) string {
	for _, name := range variables {
		hasName := func(use *placeholder.Use) bool { return use.Name == name }
		if strings.Contains(text, name) && slices.ContainsFunc(placeholder.Uses(text), hasName) {
			return name
		}
	}
	return ""
}

// firstClusterValue returns the path of a key or a value with one of the variables, or nil.
// A label does no harm when it changes, and one cluster's credentials serve as well as another's.
func firstClusterValue(o *project.Object, variables []string) (found manifest.Path, variable string) {
	credentials := []string{"credentialsref", "identityref"}
	manifest.Walk(o.Node, func(at manifest.Path, node *yaml.Node) {
		if found != nil || len(at) < 2 || at[0] == "metadata" {
			return
		}
		variable = cmp.Or(usedIn(node.Value, variables...), usedIn(at[len(at)-1], variables...))
		if variable != "" && !project.EndsInAny(at[len(at)-2], credentials) {
			found = slices.Clone(at)
		}
	})
	return found, variable
}
