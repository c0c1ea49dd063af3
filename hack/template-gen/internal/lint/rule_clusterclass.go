package lint

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func clusterClasses(p *project, t *template) (found []*finding.Finding) {
	for _, o := range t.objects {
		switch {
		case o.isCore("ClusterClass"):
			found = append(found, undeclaredVariables(o)...)
		case o.isCore("Cluster"):
			found = append(found, checkTopology(o, p.classesFor(t, o))...)
		}
	}
	return found
}

// declared lists one field of the items in a list of a ClusterClass. open is set if there may be more.
func declared(class *object, field string, list ...string) (names []string, open bool) {
	node := manifest.Get(manifest.Get(class.Node, "spec"), list...)
	for _, item := range manifest.Items(node) {
		names = append(names, manifest.Text(item, field))
	}
	return names, node != nil && hasVariable(node.Value)
}

func classVariables(class *object) (names []string, open bool) {
	names, open = declared(class, "name", "variables")
	for _, patch := range manifest.Items(manifest.Get(class.Node, "spec", "patches")) {
		open = open || manifest.Get(patch, "external", "discoverVariablesExtension") != nil
	}
	return names, open
}

func undeclaredVariables(class *object) (found []*finding.Finding) {
	names, open := classVariables(class)
	if open {
		return nil
	}
	manifest.Walk(manifest.Get(class.Node, "spec", "patches"), func(at manifest.Path, node *yaml.Node) {
		for _, use := range variableUses(at, node) {
			if use.name != "builtin" && !mayBeAmong(use.name, names) {
				pos := class.posWithin(slices.Concat(manifest.Path{"spec", "patches"}, at), use.offset, use.name)
				problem := finding.At(pos, "the patch uses the variable %q, which the ClusterClass does not declare", use.name)
				found = append(found, withNearest(problem.Then("declare it under spec.variables, or correct the name"), use.name, names))
			}
		}
	})
	return found
}

// variableUses lists the variables that a value within a class's patches uses.
func variableUses(at manifest.Path, node *yaml.Node) []fieldUse {
	const depthOfValueFrom = 7 // N.definitions.N.jsonPatches.N.valueFrom.KEY
	fromValue := len(at) == depthOfValueFrom && at[len(at)-2] == "valueFrom"
	switch {
	case node == nil || node.Kind != yaml.ScalarNode || manifest.IsNull(node):
		return nil
	case len(at) == 2 && at[1] == "enabledIf", fromValue && at[len(at)-1] == "template":
		return rootFields(node.Value)
	case fromValue && at[len(at)-1] == "variable" && node.Value != "":
		name, _, _ := strings.Cut(strings.ReplaceAll(node.Value, "[", "."), ".")
		return []fieldUse{{name: name}}
	}
	return nil
}

// checkTopology reports what a Cluster names, and none of the classes that it may mean has.
func checkTopology(cluster *object, classes []*object) (found []*finding.Finding) {
	if len(classes) == 0 {
		return nil
	}
	each := func(list manifest.Path, field, what string, offers func(*object) ([]string, bool)) {
		for i, item := range manifest.Items(list.In(cluster.Node)) {
			name, offered, has := manifest.Text(item, field), []string(nil), false
			for _, class := range classes {
				names, open := offers(class)
				offered, has = append(offered, names...), has || open || mayBeAmong(name, names)
			}
			if name != "" && !has {
				problem := finding.At(cluster.pos(list.Index(i).Key(field)), "the topology names the %s %q, which its ClusterClass lacks", what, name).
					Then("correct the name, or add it to the class").
					Noting(classes[0].pos(manifest.Path{"metadata", "name"}), "class: %q", classes[0].ID.Name)
				found = append(found, withNearest(problem, name, offered))
			}
		}
	}
	topology := manifest.Path{"spec", "topology"}
	each(topology.Key("variables"), "name", "variable", classVariables)
	each(topology.Key("controlPlane").Key("variables").Key("overrides"), "name", "variable", classVariables)
	for _, sort := range []string{"machineDeployments", "machinePools"} {
		workers := topology.Key("workers").Key(sort)
		each(workers, "class", "worker class", func(class *object) ([]string, bool) { return declared(class, "class", "workers", sort) })
		for i := range manifest.Items(workers.In(cluster.Node)) {
			each(workers.Index(i).Key("variables").Key("overrides"), "name", "variable", classVariables)
		}
	}
	return found
}

func withNearest(problem *finding.Finding, name string, names []string) *finding.Finding {
	if nearest := finding.Nearest(name, names); nearest != "" {
		return problem.Noting(finding.Pos{}, "nearest: %q", nearest)
	}
	return problem
}
