package topology

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Desired is what the controller wants of one template for a Cluster that is running.
type Desired struct {
	Name string // of the role, such as machineDeployments[md-0].bootstrap
	Ref  capi.TemplateRef
	// Object is the object or the copy of the template. Each of its values has the line, in the class's
	// file, that gave it. It has no Node if the template is missing, or a patch fails or may not apply.
	Object  manifest.Object
	Patches []string // the inline patches that applied
}

// Desired runs the inline patches for a Cluster, whose values it takes as valid.
func (c *Class) Desired(cluster manifest.Object) []Desired {
	if c.isUnreadable {
		return nil
	}
	r := c.newRun(cluster)
	r.isRunning = true
	return slice.Map(r.templateUses(), r.desiredOf)
}

func (r *clusterRun) desiredOf(use templateUse) Desired {
	desired := Desired{Name: use.name, Ref: use.info}
	knownProblems := len(r.result.Problems)
	steps := r.stepsFor(use)
	template, whyNot := r.templateOf(use.templateRef)
	isUndecided := slices.ContainsFunc(steps, func(s *step) bool { return s.condition != nil })
	if whyNot != "" || isUndecided || slices.ContainsFunc(r.result.Problems[knownProblems:], Problem.IsRefused) {
		return desired
	}
	d := r.apply(use, template, steps)
	for _, s := range steps {
		desired.Patches = append(desired.Patches, s.patch)
	}
	d.giveLines(d.root, 0)
	desired.Object = r.createdObject(use, d)
	return desired
}

// giveLines puts the line of its operation on each value that a patch computed.
func (d *draft) giveLines(node *yaml.Node, line int) {
	switch s := d.writer[node]; {
	case s == nil:
	case s.operation.get("value").node == s.value:
		line = 0 // the value is written out in the class, and has its own lines
	default:
		line = s.operation.node.Line
	}
	if line > 0 {
		node.Line = line
	}
	for _, child := range node.Content {
		d.giveLines(child, line)
	}
}

// OwnProblems returns what is wrong with the class before any patch runs. Check includes these.
func (c *Class) OwnProblems() []Problem { return c.ownResult.Problems }
