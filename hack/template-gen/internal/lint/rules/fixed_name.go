package rules

import (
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
	hasClusterName := func(o *project.Object) bool { return usesClusterName(o.ID.Name) }
	// If the Cluster's own name is fixed, the template is for one cluster in a namespace.
	if len(t.Clusters()) > 0 && !slices.ContainsFunc(t.Clusters(), hasClusterName) || !slices.ContainsFunc(t.Objects, hasClusterName) {
		return nil
	}
	for _, o := range t.Objects {
		if o.ID.Name == "" || placeholder.Has(o.ID.Name) || usesClusterName(o.ID.Namespace) {
			continue
		}
		if at := firstClusterValue(o); at != nil {
			found = append(found, finding.At(o.Pos(manifest.Path{"metadata", "name"}),
				"the %s %q has a fixed name and holds one cluster's values, so a second cluster in the namespace overwrites it",
				o.ID.Kind, o.ID.Name).
				Then("put %s in the name, here and in the references to it", placeholder.For(vars.ClusterName)).Marking(o.ID.Name).
				Noting(o.Pos(at), "%s has the cluster's name", at))
		}
	}
	return found
}

func usesClusterName(text string) bool {
	return strings.Contains(text, vars.ClusterName) &&
		slices.ContainsFunc(placeholder.Uses(text), func(use *placeholder.Use) bool { return use.Name == vars.ClusterName })
}

// firstClusterValue returns the path of a value with the cluster's name, or nil.
// A label does no harm when it changes, and one cluster's credentials serve as well as another's.
func firstClusterValue(o *project.Object) (found manifest.Path) {
	manifest.Walk(o.Node, func(at manifest.Path, node *yaml.Node) {
		isHarmless := len(at) < 2 || at[0] == "metadata" || project.EndsInAny(at[len(at)-2], []string{"credentialsref", "identityref"})
		if found == nil && !isHarmless && usesClusterName(node.Value) {
			found = slices.Clone(at)
		}
	})
	return found
}
