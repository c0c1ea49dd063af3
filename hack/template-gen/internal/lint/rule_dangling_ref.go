package lint

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const danglingRefRule = "dangling-ref"

var _ = register(Rule{
	Name:        danglingRefRule,
	Severity:    finding.Error,
	Description: "A reference to an object that the template lacks",
	each:        danglingRefs,
})

// The fields that refer to an object which comes with the cluster. An identity or a
// Secret is expected to exist already, so identityRef and the like are not here.
var (
	referenceFields      = []string{"infrastructureRef", "controlPlaneRef", "configRef", "infrastructureTemplate", "remediationTemplate", "templateRef"}
	classReferenceFields = append([]string{"ref"}, referenceFields...)
)

func danglingRefs(_ *project, t *template) (found []*finding.Finding) {
	for _, from := range t.objects {
		if !from.isClusterAPI() {
			continue
		}
		fields := referenceFields
		if from.ID.Kind == "ClusterClass" {
			fields = classReferenceFields
		}
		manifest.Walk(from.Node, func(at manifest.Path, node *yaml.Node) {
			if len(at) > 1 && at[0] == "spec" && slices.Contains(fields, at[len(at)-1]) && !isPayload(at) {
				if problem := checkReference(t, from, at, node); problem != nil {
					found = append(found, problem)
				}
			}
		})
	}
	return found
}

// isPayload reports whether a path leads into data that an object only carries, such as a patch's value.
func isPayload(at manifest.Path) bool {
	return slices.Contains(at, "jsonPatches") || slices.Contains(at, "variables") || at[1] == "resources"
}

func checkReference(t *template, from *object, at manifest.Path, ref *yaml.Node) *finding.Finding {
	kind, name := manifest.Text(ref, "kind"), manifest.Text(ref, "name")
	if kind == "" || name == "" || isElsewhere(from.ID.Namespace, manifest.Text(ref, "namespace")) {
		return nil
	}
	group := manifest.Text(ref, "apiGroup")
	if ofVersion, _, hasGroup := strings.Cut(manifest.Text(ref, "apiVersion"), "/"); hasGroup {
		group = ofVersion
	}
	others := slices.DeleteFunc(slices.Clone(t.objects), func(o *object) bool { return o.ID.Kind != kind })
	namesakes := named(name, others)
	inGroup := func(o *object) bool { return group == "" || mayBeAmong(group, []string{o.ID.Group}) }
	switch {
	case len(others) == 0, slices.ContainsFunc(namesakes, inGroup):
		return nil
	case len(namesakes) > 0:
		key := "apiGroup"
		if manifest.Get(ref, key) == nil {
			key = "apiVersion"
		}
		return finding.At(from.pos(at.Key(key)), "%s looks for the %s %q in the group %s", at[len(at)-1], kind, name, group).
			Then("name its group, which is %s", namesakes[0].ID.Group)
	}
	nearest := slices.MinFunc(others, func(a, b *object) int { return distance(a.ID.Name, name) - distance(b.ID.Name, name) })
	namePath := manifest.Path{"metadata", "name"}
	problem := finding.At(from.pos(at.Key("name")), "%s names the %s %q, which the template does not have", at[len(at)-1], kind, name).
		Then("correct the name, or add the object")
	return problem.Noting(nearest.pos(namePath), "nearest: %s %q", kind, nearest.ID.Name)
}

// isElsewhere reports whether a reference names another namespace than its object's own.
func isElsewhere(own, named string) bool {
	return own != "" && named != "" && !hasVariable(own) && !hasVariable(named) && own != named
}
