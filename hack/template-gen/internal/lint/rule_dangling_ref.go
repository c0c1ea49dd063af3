package lint

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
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

// reference is a field that names another object.
type reference struct {
	from              *object
	path              manifest.Path
	group, kind, name string
}

func (r reference) field() string { return r.path[len(r.path)-1] }

func danglingRefs(_ *project, t *template) (found []*finding.Finding) {
	references := referencesIn(t)
	// A lone object or a fragment may refer to objects in other files.
	isWhole := slices.ContainsFunc(t.objects, func(o *object) bool { return o.isCore("Cluster") || o.isCore("ClusterClass") }) &&
		slices.ContainsFunc(references, func(r reference) bool { return t.has(r.kind, r.name) })
	for _, r := range references {
		switch {
		case t.has(r.kind, r.name):
			found = append(found, wrongGroup(r)...)
		case len(t.ofKind(r.kind)) > 0 || isWhole && r.comesWithCluster():
			found = append(found, missingObject(r))
		case !isWhole:
			t.skip(Skip{Rule: danglingRefRule, What: "references to " + r.kind, Why: "the template is only a part of a cluster"})
		default:
			t.skip(Skip{Rule: danglingRefRule, What: "references to " + r.kind, Why: "the object may exist already"})
		}
	}
	return found
}

func referencesIn(t *template) (references []reference) {
	for _, from := range t.objects {
		if !from.isClusterAPI() {
			continue
		}
		fields := referenceFields
		if from.ID.Kind == "ClusterClass" {
			fields = classReferenceFields
		}
		manifest.Walk(from.Node, func(at manifest.Path, node *yaml.Node) {
			if len(at) < 2 || at[0] != "spec" || !slices.Contains(fields, at[len(at)-1]) || isPayload(at) {
				return
			}
			r := reference{from, slices.Clone(at), manifest.Text(node, "apiGroup"), manifest.Text(node, "kind"), manifest.Text(node, "name")}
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

// isPayload reports whether a path leads into data that an object only carries, such as a patch's value.
func isPayload(at manifest.Path) bool {
	return slices.Contains(at, "jsonPatches") || slices.Contains(at, "variables") || at[1] == "resources"
}

// isElsewhere reports whether a reference names another namespace than its object's own.
// An object without one gets the user's namespace, so a fixed one is then another too.
func isElsewhere(own, named string) bool {
	return named != "" && !hasVariable(named) && own != named && (named != "default" || own != "" && !hasVariable(own))
}

// comesWithCluster reports whether a whole template must hold the object. What a
// provider's own kinds refer to is not known, and a remediation template is often shared.
func (r reference) comesWithCluster() bool {
	isContract := r.from.ID.Group == clusterAPIGroup || r.from.ID.Group == "controlplane."+clusterAPIGroup && strings.HasPrefix(r.field(), "infrastructure")
	isRemediation := slices.ContainsFunc(r.path, func(key string) bool { return strings.HasPrefix(key, "remediation") })
	return isContract && !isRemediation && !hasVariable(r.kind) && !r.isChosenByUser()
}

// isChosenByUser reports whether the name has a variable that is in no object's name, and so may name an existing object.
func (r reference) isChosenByUser() bool {
	text, _ := vars.Scan("", r.name) // the uses that parse are enough
	return slices.ContainsFunc(text.Uses, func(u *vars.Use) bool {
		return !slices.ContainsFunc(r.from.template.objects, func(o *object) bool { return strings.Contains(plainNames(o.ID.Name), "${"+u.Name+"}") })
	})
}

func wrongGroup(r reference) []*finding.Finding {
	namesakes := r.from.template.named(r.kind, r.name)
	if r.group == "" || slices.ContainsFunc(namesakes, func(o *object) bool { return mayBeAmong(r.group, []string{o.ID.Group}) }) {
		return nil
	}
	key := r.path.Key("apiGroup")
	if key.In(r.from.Node) == nil {
		key = r.path.Key("apiVersion")
	}
	return []*finding.Finding{finding.At(r.from.pos(key), "%s looks for the %s %q in the group %s", r.field(), r.kind, r.name, r.group).
		Then("change the group to %s", namesakes[0].ID.Group).Marking(r.group)}
}

func missingObject(r reference) *finding.Finding {
	t := r.from.template
	if others := t.ofKind(r.kind); len(others) > 0 {
		problem := finding.At(r.from.pos(r.path.Key("name")), "%s names the %s %q, which the template does not have", r.field(), r.kind, r.name).
			Then("correct the name, or add the object").Marking(r.name)
		if r.isChosenByUser() {
			problem.Severity = finding.Warning
		}
		return withNearestObject(problem, r.name, others)
	}
	problem := finding.At(r.from.pos(r.path.Key("kind")), "%s names the %s %q, and the template has no object of that kind", r.field(), r.kind, r.name).
		Then("correct the kind, or add the object").Marking(r.kind)
	if namesakes := slices.DeleteFunc(slices.Clone(t.objects), func(o *object) bool { return o == r.from || !sameName(o.ID.Name, r.name) }); len(namesakes) > 0 {
		nearest := slices.MinFunc(namesakes, func(a, b *object) int { return distance(a.ID.Kind, r.kind) - distance(b.ID.Kind, r.kind) })
		return withNearestObject(problem, r.name, []*object{nearest})
	}
	return problem
}

func withNearestObject(problem *finding.Finding, name string, objects []*object) *finding.Finding {
	const mostCompared = 200 // so that many faults in a large template take linear time
	if len(objects) == 0 || len(objects) > mostCompared {
		return problem
	}
	nearest := slices.MinFunc(objects, func(a, b *object) int { return distance(a.ID.Name, name) - distance(b.ID.Name, name) })
	return problem.Noting(nearest.pos(manifest.Path{"metadata", "name"}), "the nearest is %s %q", nearest.ID.Kind, nearest.ID.Name)
}
