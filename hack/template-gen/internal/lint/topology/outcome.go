package topology

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Outcome is what a class's patches make of a template. A patch that variables may enable counts as enabled.
type Outcome struct {
	Template manifest.Object // as it is written
	Patched  *yaml.Node
	// IsComplete is false if a patch makes changes that are not known, as an external one does.
	IsComplete bool

	draft   *draft
	sources []manifest.Object // where the value of a variable may be written
}

// KubeadmOutcomes patches the kubeadm templates that a Cluster uses. The cluster may be nil for any Cluster.
// A version that is not empty replaces the Cluster's.
func (c *Class) KubeadmOutcomes(cluster *manifest.Object, version string) []Outcome {
	return c.outcomes(cluster, version, func(ref capi.TemplateRef) bool { return ref.Kind().KubeadmPath() != nil })
}

// InfrastructureOutcomes patches the template for a Cluster's infrastructure object, if the class's file has it.
func (c *Class) InfrastructureOutcomes(cluster manifest.Object) []Outcome {
	isForCluster := func(ref capi.TemplateRef) bool { return ref.Role == capi.Infrastructure && ref.WorkerClass == "" }
	return c.outcomes(&cluster, "", isForCluster)
}

// outcomes reports no problems, since Check and CheckCluster do.
func (c *Class) outcomes(cluster *manifest.Object, version string, isWanted func(capi.TemplateRef) bool) []Outcome {
	if c.isUnreadable {
		return nil
	}
	subject, sources := c.anyCluster(), []manifest.Object{c.spec.Object}
	if cluster != nil {
		subject = manifest.NewObject(manifest.Expand(cluster.Node))
		sources = append(sources, *cluster)
	}
	if topology := manifest.Get(subject.Node, "spec", "topology"); version != "" && manifest.IsMap(topology) {
		setAt(topology, manifest.Path{"version"}, quoted(version))
	}
	r := c.newRun(subject)
	r.isAnyCluster = cluster == nil
	r.result.posOf = func(Place) finding.Pos { return finding.Pos{} }
	var outcomes []Outcome
	for _, use := range r.templateUses() {
		if template, whyNot := r.templateOf(use.templateRef); whyNot == "" && isWanted(use.info) {
			d := r.apply(use, template, r.stepsFor(use))
			outcomes = append(outcomes, Outcome{template, d.root, !d.hasUnknownChanges, d, sources})
		}
	}
	return outcomes
}

// KubeadmOutcomesByDefault is KubeadmOutcomes for a Cluster that sets only the variables without a default.
// It returns nothing if the class has no defaults.
func (c *Class) KubeadmOutcomesByDefault(version string) []Outcome {
	if c.isUnreadable {
		return nil
	}
	declared, given := c.spec.get("variables").items(), manifest.List()
	for _, variable := range declared {
		if !schemaOf(variable).get("default").isSet() {
			item := entries{"name": quoted(variable.text("name")), "value": c.unknown()}
			given.Content = append(given.Content, item.node())
		}
	}
	if len(given.Content) == len(declared) {
		return nil
	}
	cluster := c.anyCluster()
	setAt(cluster.Node, manifest.Path{"spec", "topology", "variables"}, given)
	outcomes := c.KubeadmOutcomes(&cluster, version)
	for i := range outcomes {
		outcomes[i].sources = []manifest.Object{c.spec.Object} // the Cluster is written nowhere
	}
	return outcomes
}

// ReadsVersion reports whether a patch may do something else for another version of Kubernetes.
func (c *Class) ReadsVersion() (reads bool) {
	for _, patch := range c.spec.get("patches").items() {
		manifest.Walk(patch.node, func(_ manifest.Path, node *yaml.Node) {
			reads = reads || strings.Contains(node.Value, builtinName) && strings.Contains(node.Value, "version")
		})
	}
	return reads
}

// PlaceOf returns where the value at a path of the patched template is written.
func (o Outcome) PlaceOf(path manifest.Path) Place {
	value := path.In(o.Patched)
	writer, wroteIt := o.draft.blame(o.Patched, path)
	if !wroteIt {
		return placeOfCopy(value, Place{Object: o.Template, Path: path}, rootOf(o.Template))
	}
	field := writer.operation.getDotted(o.draft.fieldToEdit(writer, value, false))
	if !writer.operation.get("valueFrom", "variable").isSet() {
		return placeOfCopy(value, field.Place, field)
	}
	for _, source := range o.sources {
		field.Place = placeOfCopy(value, field.Place, rootOf(source))
	}
	return field.Place
}

// placeOfCopy finds the original of a value by the line and the column that a copy keeps.
func placeOfCopy(value *yaml.Node, otherwise Place, within located) Place {
	place := otherwise
	manifest.Walk(within.node, func(path manifest.Path, node *yaml.Node) {
		if isCopyOf(value, node) {
			place = Place{Object: within.Object, Path: slices.Concat(within.Path, path)}
		}
	})
	return place
}

func isCopyOf(value, original *yaml.Node) bool {
	if value == nil || original == nil {
		return false
	}
	hasPosition := value.Line == original.Line && value.Column == original.Column
	return hasPosition && value.Kind == original.Kind && value.Value == original.Value
}
