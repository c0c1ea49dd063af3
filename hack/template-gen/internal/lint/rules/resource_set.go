package rules

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const resourceSetRule = "resource-set"

var _ = register(Rule{
	Name:        resourceSetRule,
	Severity:    finding.Warning,
	Description: "A ClusterResourceSet that selects no Cluster of its template, or lists a missing ConfigMap",
	each:        unusableResourceSets,
})

func unusableResourceSets(t *project.Template) (found []*finding.Finding) {
	clusters := t.Clusters()
	for _, set := range t.OfKind("ClusterResourceSet") {
		switch {
		case !set.IsClusterAPI():
		case len(clusters) == 0:
			t.Skip(project.Skip{
				What: "the selector and the resources of the " + set.ID.String(),
				Why:  "its template has no Cluster",
				Help: "compare its selector with the labels of the Clusters that it is for",
			})
		default:
			found = slices.Concat(found, unselectedClusters(set, clusters), missingConfigMaps(set))
		}
	}
	return found
}

func unselectedClusters(set *project.Object, clusters []*project.Object) []*finding.Finding {
	var unmet manifest.Path
	for _, cluster := range slices.Backward(clusters) {
		unmet = unmetRequirement(set, cluster)
		if unmet == nil || isSwitchedOff(cluster, unmet) {
			return nil
		}
	}
	labels := clusters[0].Pos(manifest.Path{"metadata", "labels"})
	problem := finding.At(set.Pos(unmet), "the ClusterResourceSet %q selects no Cluster of the template", set.ID.Name).
		Then("make the selector and the Cluster's labels agree, or leave the ClusterResourceSet out").
		Noting(labels, "the labels of the Cluster %q", clusters[0].ID.Name)
	return []*finding.Finding{problem}
}

// isSwitchedOff reports whether a Cluster fails a selector on purpose, with a label such as `logger: disabled`.
func isSwitchedOff(cluster *project.Object, unmet manifest.Path) bool {
	return manifest.Text(cluster.Node, "metadata", "labels", unmet[len(unmet)-1]) == "disabled"
}

// unmetRequirement returns the part of a set's selector that a Cluster fails for any values of the variables, or nil.
func unmetRequirement(set, cluster *project.Object) manifest.Path {
	var unmet []partial.Problem
	decode := func(o *project.Object) partial.Field {
		return partial.Root(partial.Decode(o.Node, partial.Unfilled), &unmet)
	}
	metadata := decode(cluster).Get("metadata")
	if manifest.Get(cluster.Node, "spec", "topology") != nil { // its controller adds these two
		for _, label := range []string{capi.ClusterNameLabel, capi.TopologyOwnedLabel} {
			metadata.Set(partial.Anything(label), "labels", label)
		}
	}
	decode(set).Get("spec", "clusterSelector").MustSelect(metadata.Get("labels"))
	if len(unmet) == 0 {
		return nil
	}
	return unmet[0].Path
}

// missingConfigMaps leaves Secrets alone, since they are often created later.
func missingConfigMaps(set *project.Object) (found []*finding.Finding) {
	listed := listedResources(set.Template)
	resources := manifest.Path{"spec", "resources"}
	for i, resource := range manifest.Items(resources.In(set.Node)) {
		name := manifest.Text(resource, "name")
		if manifest.Text(resource, "kind") != "ConfigMap" || name == "" || set.Template.Has("ConfigMap", name) {
			continue
		}
		problem := finding.At(set.Pos(resources.Index(i).Key("name")),
			"the ClusterResourceSet lists the ConfigMap %q, which the template does not have", name).
			Then("correct the name, or add the ConfigMap; if users create it, add `# template-gen:ignore %s`",
				resourceSetRule).Marking(name)
		mayBeMeant := func(o *project.Object) bool {
			return !slices.Contains(listed, o) || project.NameDistance(o.ID.Name, name) <= editsOfTypo
		}
		candidates := slice.Filter(set.Template.OfKind("ConfigMap"), mayBeMeant)
		found = append(found, withNearestObject(problem, name, candidates))
	}
	return found
}
