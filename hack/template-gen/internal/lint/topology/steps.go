package topology

import (
	"slices"
	"strconv"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology/valuetemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// step is one operation of a patch, with its value worked out for one use of a template.
type step struct {
	patch     string // its name
	operation located
	value     *yaml.Node

	// condition is the patch, if placeholders decide whether it applies. Otherwise it is nil.
	condition *yaml.Node
	// hasUnknownEffect is set where it is not known what changes, as for an external patch.
	hasUnknownEffect bool
}

// stepsFor lists the operations that apply to one use of a template, in order.
func (r *clusterRun) stepsFor(use templateUse) []*step {
	return slice.FlatMap(r.spec.get("patches").items(), func(patch located) []*step {
		return r.stepsOfPatch(patch, use)
	})
}

func (r *clusterRun) stepsOfPatch(patch located, use templateUse) (steps []*step) {
	name := patch.text("name")
	if patch.get("external").isSet() {
		r.result.skip("the patch "+strconv.Quote(name), "external patches run only on a management cluster")
	}
	if generatesPatches(patch) || r.isUnknown(r.lookup(patch.node, "definitions")) {
		steps = append(steps, &step{hasUnknownEffect: true})
	}
	// The controller runs enabledIf only if a selector matches.
	isEnabled := sync.OnceValue(func() placeholder.Answer { return r.isEnabled(patch.get("enabledIf"), use) })
	for _, definition := range patch.get("definitions").items() {
		if r.isUnknown(r.lookup(definition.node, "selector")) {
			steps = append(steps, &step{hasUnknownEffect: true})
		}
		isSelected := r.matcher.Selects(definition.get("selector").node, use.info)
		if isSelected == placeholder.No || isEnabled() == placeholder.No {
			continue
		}
		var condition *yaml.Node
		if isSelected == placeholder.Maybe || isEnabled() == placeholder.Maybe {
			condition = patch.node
		}
		for _, s := range r.stepsOf(definition.get("jsonPatches"), condition, use) {
			s.patch = name
			steps = append(steps, s)
		}
	}
	return steps
}

func (r *clusterRun) stepsOf(operations located, condition *yaml.Node, use templateUse) (steps []*step) {
	if r.isUnknown(operations.node) {
		return []*step{{hasUnknownEffect: true}}
	}
	for _, operation := range operations.items() {
		s := &step{operation: operation, condition: condition}
		hasOpenTarget := r.hasPlaceholder(operation.text("op") + operation.text("path"))
		s.hasUnknownEffect = hasOpenTarget || r.isUnknown(operation.node)
		s.value = r.valueOf(s, use)
		steps = append(steps, s)
	}
	return steps
}

func (r *clusterRun) isEnabled(condition located, use templateUse) placeholder.Answer {
	if condition.text() == "" {
		return placeholder.Yes
	}
	report := func(at Place, cause string) *finding.Finding { return r.report(condition, at, use, cause) }
	value := r.runGoTemplate(condition, use, report)
	switch {
	case value == nil || r.hasPlaceholder(value.Value):
		return placeholder.Maybe
	case manifest.IsTrue(value):
		return placeholder.Yes
	}
	return placeholder.No
}

// valueOf returns the value that an operation writes. It is unknown if there is none, or if its problem was reported.
func (r *clusterRun) valueOf(s *step, use templateUse) *yaml.Node {
	report := func(at Place, cause string) *finding.Finding { return r.reportStep(s, at, use, cause) }
	variable, template := s.operation.get("valueFrom", "variable"), s.operation.get("valueFrom", "template")
	var value *yaml.Node
	switch {
	case !needsValue(s.operation), r.hasPlaceholder(variable.text()):
	case s.operation.get("value").isSet():
		value = s.operation.get("value").node
	case variable.text() != "":
		// A condition that is unknown usually tests for this very value.
		value = r.valueAt(use.variables, variable.text())
		if value == nil && s.condition == nil {
			report(variable.Place, "the patch needs "+variable.text()+", which has no value").
				Then("%s", adviceForUnset(variable.text()))
		}
	case template.text() != "":
		value = r.runGoTemplate(template, use, report)
		if value != nil && holdsNoValue(value) && s.condition == nil {
			const cause = "the Go template prints " + valuetemplate.NoValue +
				", because a variable that it uses is not set"
			report(template.Place, cause).AsWarning().
				Then("set the variable, give it a default, or test for it with if or enabledIf")
		}
	}
	if value == nil {
		return r.unknown()
	}
	return value
}

// ownedBuiltin matches the builtin variables that only some templates get.
var ownedBuiltin = memo.Regexp(`^builtin\.(controlPlane|machineDeployment|machinePool)`)

func adviceForUnset(variable string) string {
	if owner := ownedBuiltin().FindStringSubmatch(variable); owner != nil {
		return "use this variable only in patches for a " + owner[1] + ", and only if the Cluster sets its value"
	}
	return "set it in the Cluster, give it a default, or add an enabledIf that tests for it"
}

// report adds a problem of an operation or a condition, unless the class's own checks found one there.
func (r *clusterRun) report(source located, at Place, use templateUse, cause string) *finding.Finding {
	if r.hasOwnProblem[source.node] && (!r.isFilled() || r.isRefused()) {
		return &finding.Finding{}
	}
	problem := r.result.add(at, "%s", cause)
	if r.isAnyCluster {
		return problem.Noting(finding.Pos{}, "this happens for %s", use.name)
	}
	cluster := r.cluster.Object.ID.Name
	return problem.Noting(r.posOf(r.topology), "this happens for %s of the Cluster %q", use.name, cluster)
}

func (r *clusterRun) reportStep(s *step, at Place, use templateUse, cause string) *finding.Finding {
	problem := r.report(s.operation, at, use, cause)
	if s.condition != nil {
		const note = "variables decide whether the patch is enabled; it fails like this whenever it is"
		problem.AsWarning().Noting(finding.Pos{}, note)
	}
	return problem
}

// isRefused reports whether the class's webhook would refuse it.
func (c *Class) isRefused() bool {
	return slices.ContainsFunc(c.ownResult.Problems, Problem.IsRefused)
}
