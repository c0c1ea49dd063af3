package lint

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// wrongClusterNames finds the objects that would wait for ever for a Cluster that their template does not have.
func wrongClusterNames(t *template) (found []*finding.Finding) {
	clusters := slices.DeleteFunc(slices.Clone(t.ofKind("Cluster")), func(o *object) bool { return !o.isCore("Cluster") || o.ID.Name == "" })
	for _, o := range t.objects {
		at := manifest.Path{"spec", "clusterName"}
		name := manifest.Text(o.Node, at...)
		neighbours := slices.DeleteFunc(slices.Clone(clusters), func(cluster *object) bool {
			return cluster.ID.Namespace != "" && o.ID.Namespace != "" && !sameName(cluster.ID.Namespace, o.ID.Namespace)
		})
		mayBeMeant := func(cluster *object) bool {
			return sameName(cluster.ID.Name, name) || !partial.Differ(partial.OfText(cluster.ID.Name), partial.OfText(name))
		}
		if o.ID.Group != clusterAPIGroup || name == "" || len(neighbours) == 0 || slices.ContainsFunc(neighbours, mayBeMeant) {
			continue
		}
		if verdict, _ := o.verdict(); slices.ContainsFunc(verdict.Problems, func(p server.Problem) bool { return slices.Equal(p.Path, at) }) {
			continue
		}
		cluster := neighbours[0]
		found = append(found, finding.At(o.pos(at), "%s names the Cluster %q, which the template does not have", fieldName(o, at), name).
			Then("write %s", cluster.ID.Name).Marking(name).
			Noting(cluster.pos(manifest.Path{"metadata", "name"}), "the template's Cluster is %q", cluster.ID.Name))
	}
	return found
}
