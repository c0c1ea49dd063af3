package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var _ = register(Rule{
	Name:        "dangling-ref",
	Severity:    finding.Error,
	Description: "A reference to an object that the template lacks",
	each:        danglingRefs,
})

func danglingRefs(t *project.Template) (found []*finding.Finding) {
	references := referencesIn(t)
	level := completenessOf(t, references)
	unidentified := slice.Filter(t.Objects, func(o *project.Object) bool {
		return placeholder.Has(o.ID.Kind) || hasVariableMetadata(o)
	})
	for _, r := range references {
		skip := func(why string) {
			t.Skip(project.Skip{What: "references to " + r.kind, Why: why})
		}
		switch {
		case t.Has(r.kind, r.name):
			found = append(found, wrongGroup(r)...)
		case slices.ContainsFunc(unidentified, r.mayName):
			skip("a variable stands for an object's kind or metadata")
		case len(t.OfKind(r.kind)) > 0:
			found = append(found, missingName(r))
		case level == fragment && unusedNamesake(r, references) != nil:
			found = append(found, otherKind(r, unusedNamesake(r, references)))
		case level == fragment:
			skip("the template is only a part of a cluster")
		case !r.comesWithCluster():
			skip("the object may exist already")
		case level == wholeByName:
			found = append(found, missingKind(r).AsWarning())
		default:
			found = append(found, missingKind(r))
		}
	}
	return append(found, impossibleDefaults(t)...)
}

// completeness says whether a template is meant to hold all objects of a cluster or a class.
type completeness int

const (
	fragment    completeness = iota // it may refer to objects in other files
	wholeByName                     // a Cluster with its infrastructure alone, under a name that clusterctl serves
	whole
)

func completenessOf(t *project.Template, references []reference) completeness {
	isClass := func(o *project.Object) bool { return o.Is(capi.ClusterClass) }
	isControlPlane := func(o *project.Object) bool { return o.ID.Group == capi.ControlPlaneGroup }
	isOfMachines := func(r reference) bool { return !r.from.Is(capi.Cluster) }
	switch {
	case !slices.ContainsFunc(references, func(r reference) bool { return t.Has(r.kind, r.name) }):
		return fragment
	case slices.ContainsFunc(t.Objects, isClass):
		return whole
	case len(t.Clusters()) == 0:
		return fragment
	case slices.ContainsFunc(t.Objects, isControlPlane), slices.ContainsFunc(references, isOfMachines):
		return whole
	case t.HasClusterctlName():
		return wholeByName
	}
	return fragment
}

// wrongGroup checks the group of a reference whose kind and name the template has.
func wrongGroup(r reference) []*finding.Finding {
	matches := r.from.Template.Named(r.kind, r.name)
	apiVersion := manifest.Text(r.Path.In(r.from.Node), "apiVersion")
	lacksGroup := apiVersion != "" && !strings.Contains(apiVersion, "/") && !placeholder.Has(apiVersion)
	if lacksGroup && matches[0].ID.Group != "" {
		problem := finding.At(r.pos("apiVersion"), "the apiVersion of %s is not of the form GROUP/VERSION", r.Field())
		return []*finding.Finding{problem.Then("write %s", matches[0].APIVersion).Marking(apiVersion)}
	}
	mayBeInGroup := func(o *project.Object) bool { // a variable in apiVersion may hold the slash
		return project.MayBeNamed(r.group, o.ID.Group) || o.ID.Group == "" && placeholder.Has(o.APIVersion)
	}
	if r.group == "" || slices.ContainsFunc(matches, mayBeInGroup) {
		return nil
	}
	field := "apiVersion"
	if r.Path.Key("apiGroup").In(r.from.Node) != nil {
		field = "apiGroup"
	}
	problem := finding.At(r.pos(field), "%s looks for the %s %q in the group %s", r.Field(), r.kind, r.name, r.group)
	return []*finding.Finding{problem.Then("change the group to %s", matches[0].ID.Group).Marking(r.group)}
}

func missingName(r reference) *finding.Finding {
	problem := finding.At(r.pos("name"), "%s, which the template does not have", r).
		Then("correct the name, or add the object").Marking(r.name)
	if r.isChosenByUser || slices.ContainsFunc(r.from.Template.OfKind(r.kind), r.mayBeNamedByUser) {
		problem.Severity = finding.Warning
	}
	return withNearestObject(problem, r.name, r.from.Template.OfKind(r.kind))
}

func missingKind(r reference) *finding.Finding {
	problem := finding.At(r.pos("kind"), "%s, and the template has no object of that kind", r).
		Then("correct the kind, or add the object").Marking(r.kind)
	t := r.from.Template
	kinds := slice.Filter(t.Kinds(), func(kind string) bool {
		return t.Has(kind, r.name) && 2*finding.Distance(kind, r.kind) <= len(r.kind)
	})
	return withNearestObject(problem, r.name, t.Named(finding.Nearest(r.kind, kinds), r.name))
}

// unusedNamesake returns the object that has a reference's name and group, if nothing refers to it. A part of a
// cluster may refer to objects in other files, but then it would not have an unused object of that name.
func unusedNamesake(r reference, references []reference) *project.Object {
	if !r.comesWithCluster() {
		return nil
	}
	t := r.from.Template
	used := slice.FlatMap(references, func(each reference) []*project.Object { return t.Named(each.kind, each.name) })
	return slice.Find(t.Objects, func(o *project.Object) bool {
		isNamesake := o != r.from && o.ID.Group == r.group && placeholder.Same(o.ID.Name, r.name)
		// A provider has many kinds in one group, so only a kind for the same job counts.
		return isNamesake && jobOf(o.ID.Kind) == jobOf(r.kind) && !slices.Contains(used, o)
	})
}

// jobOf tells the kinds for machines and for their configs from those for a whole cluster.
func jobOf(kind string) string {
	for _, word := range []string{"Identity", "Remediation", "Machine", "Config", "Cluster", "ControlPlane"} {
		if strings.Contains(kind, word) {
			return word
		}
	}
	return ""
}

func otherKind(r reference, unused *project.Object) *finding.Finding {
	return finding.At(r.pos("kind"), "%s, and the object of that name is a %s, which nothing uses", r, unused.ID.Kind).
		Then("give the reference and the object the same kind").Marking(r.kind).
		Noting(unused.Pos(manifest.Path{"kind"}), "the object is here").AsWarning()
}

func withNearestObject(problem *finding.Finding, name string, objects []*project.Object) *finding.Finding {
	const mostCompared = 200 // so that many faults in a large template take linear time
	if len(objects) == 0 || len(objects) > mostCompared {
		return problem
	}
	nearest := slices.MinFunc(objects, func(a, b *project.Object) int {
		return project.NameDistance(a.ID.Name, name) - project.NameDistance(b.ID.Name, name)
	})
	named := nearest.Pos(namePath)
	if source.IsKustomizationName(path.Base(named.File)) && nearest.ID.Name != name {
		switch {
		case nameHash().MatchString(strings.TrimPrefix(nearest.ID.Name, name)):
			problem.Next = "the generator adds a hash to the name, so give it `options: {disableNameSuffixHash: true}`"
		case strings.Contains(nearest.ID.Name, name):
			problem.Next = "kustomize renames the object and not this reference, so patch the reference too, " +
				"or list it as a nameReference under `configurations`"
		}
	}
	return problem.Noting(named, "the nearest is %s %q", nearest.ID.Kind, nearest.ID.Name)
}

var nameHash = memo.Regexp(`^-[2456789bcdfghkmt]{10}$`)
