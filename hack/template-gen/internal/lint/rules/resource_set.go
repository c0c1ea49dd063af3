package rules

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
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
				Rule: resourceSetRule, What: "what a ClusterResourceSet selects and lists",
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
	return []*finding.Finding{finding.At(set.Pos(unmet), "the ClusterResourceSet %q selects no Cluster of the template",
		set.ID.Name).
		Then("make the selector and the Cluster's labels agree, or leave the ClusterResourceSet out").
		Noting(clusters[0].Pos(manifest.Path{"metadata", "labels"}), "the labels of the Cluster %q", clusters[0].ID.Name)}
}

// isSwitchedOff reports whether a Cluster fails a part of a selector on purpose, with a label such as `logger: disabled`.
func isSwitchedOff(cluster *project.Object, unmet manifest.Path) bool {
	return manifest.Text(cluster.Node, "metadata", "labels", unmet[len(unmet)-1]) == "disabled"
}

// unmetRequirement returns the part of a set's selector that a Cluster fails for any values of the variables, or nil.
func unmetRequirement(set, cluster *project.Object) manifest.Path {
	labels := manifest.Get(cluster.Node, "metadata", "labels")
	if labels != nil && placeholder.Has(labels.Value) {
		return nil
	}
	mayHave := func(key string, fits func(value string) bool) bool {
		for name, value := range manifest.Fields(labels) {
			if project.MayBeAmong(key, []string{name.Value}) && fits(value.Value) {
				return true
			}
		}
		// The topology controller adds these two.
		isAdded := key == capi.ClusterNameLabel || key == capi.TopologyOwnedLabel
		return isAdded && manifest.Get(cluster.Node, "spec", "topology") != nil
	}
	among := func(wanted ...*yaml.Node) func(string) bool {
		return func(value string) bool {
			return len(wanted) == 0 || slices.ContainsFunc(wanted, func(node *yaml.Node) bool {
				return project.MayBeAmong(value, []string{node.Value})
			})
		}
	}
	selector := manifest.Path{"spec", "clusterSelector"}
	for key, value := range manifest.Fields(selector.Key("matchLabels").In(set.Node)) {
		if !mayHave(key.Value, among(value)) {
			return selector.Key("matchLabels").Key(key.Value)
		}
	}
	for i, expression := range manifest.Items(selector.Key("matchExpressions").In(set.Node)) {
		key, values := manifest.Text(expression, "key"), manifest.Items(manifest.Get(expression, "values"))
		isMet := true
		switch label := manifest.Get(labels, key); manifest.Text(expression, "operator") {
		case "In", "Exists":
			isMet = mayHave(key, among(values...))
		case "NotIn":
			isMet = label == nil || !slices.ContainsFunc(values, func(node *yaml.Node) bool {
				return node.Value == label.Value
			})
		case "DoesNotExist":
			isMet = label == nil
		}
		if !isMet {
			return selector.Key("matchExpressions").Index(i)
		}
	}
	return nil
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
			return !slices.Contains(listed, o) || project.NameDistance(o.ID.Name, name) <= editsOfSlip
		}
		found = append(found, withNearestObject(problem, name, slice.Filter(set.Template.OfKind("ConfigMap"), mayBeMeant)))
	}
	return found
}
