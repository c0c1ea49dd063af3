package rules

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// wrongClusterNames finds the objects that would wait for ever for a Cluster that their template does not have.
func wrongClusterNames(t *project.Template) (found []*finding.Finding) {
	clusters := t.Clusters()
	for _, o := range t.Objects {
		at := manifest.Path{"spec", "clusterName"}
		name := manifest.Text(o.Node, at...)
		if name == "" || !o.IsClusterAPI() {
			continue
		}
		candidates := slice.Filter(clusters, func(cluster *project.Object) bool {
			own, other := o.ID.Namespace, cluster.ID.Namespace
			return cluster.ID.Name != "" && (own == "" || other == "" || placeholder.Same(own, other))
		})
		isNamed := func(cluster *project.Object) bool { return mayBeSame(cluster.ID.Name, name) }
		if len(candidates) == 0 || slices.ContainsFunc(candidates, isNamed) {
			continue
		}
		verdict, _ := o.Verdict() // the report has the error
		if slices.ContainsFunc(verdict.Problems, func(p server.Problem) bool { return slices.Equal(p.Path, at) }) {
			continue
		}
		cluster := candidates[0]
		problem := finding.At(o.Pos(at), "%s names the Cluster %q, which the template does not have",
			project.FieldName(o.Manifest(), at), name).
			Then("write %s", cluster.ID.Name).Marking(name).
			Noting(cluster.Pos(namePath), "the template's Cluster is %q", cluster.ID.Name)
		// In a provider's kind, the field may be the cloud's name for the cluster.
		// That is suspect only if users cannot change it.
		if o.ID.Group == capi.Group {
			found = append(found, problem)
		} else if !placeholder.Has(name) && placeholder.Has(cluster.ID.Name) {
			found = append(found, problem.AsWarning())
		}
	}
	return found
}

// mayBeSame reports whether users can fill in two names to be the same, without choosing the cluster's name to fit.
func mayBeSame(a, b string) bool {
	return placeholder.Same(a, b) || !partial.Differ(partial.OfText(a), partial.OfText(b))
}
