package topology

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// step is one operation of a patch, with its value worked out for one instance.
type step struct {
	operation part
	value     *yaml.Node

	// condition is the patch, if placeholders decide whether it applies. Otherwise it is nil.
	condition *yaml.Node
	// isOpaque is set where it is not known what changes, as for an external patch.
	isOpaque bool
}

// plan lists the operations that apply to an instance, in order.
func (r *run) plan(in instance) (steps []*step) {
	for _, patch := range r.spec.get("patches").items() {
		if patch.get("external").isSet() {
			r.result.skip("the patch "+strconv.Quote(patch.text("name")), "external patches run only on a management cluster")
		}
		if generates(patch) || r.isUnknown(r.below(patch.node, "definitions")) {
			steps = append(steps, &step{isOpaque: true})
		}
		var enabled *truth // the controller asks only if a selector matches
		for _, definition := range patch.get("definitions").items() {
			selected := r.selects(definition.get("selector"), in.slot)
			if selected != no && enabled == nil {
				enabled = new(r.isEnabled(patch.get("enabledIf"), in))
			}
			if selected == no || *enabled == no {
				continue
			}
			operations := definition.get("jsonPatches")
			if r.isUnknown(operations.node) {
				steps = append(steps, &step{isOpaque: true})
			}
			for _, operation := range operations.items() {
				s := &step{operation: operation, isOpaque: r.has(operation.text("op")+operation.text("path")) || r.isUnknown(operation.node)}
				if min(selected, *enabled) == maybe {
					s.condition = patch.node
				}
				s.value = r.valueOf(s, in)
				steps = append(steps, s)
			}
		}
	}
	return steps
}

func (r *run) isEnabled(condition part, in instance) truth {
	if condition.text() == "" {
		return yes
	}
	value := r.render(condition, in, func(at Place, cause string) *Problem { return r.report(condition, at, in, cause) })
	switch {
	case value == nil || r.has(value.Value):
		return maybe
	case part{node: value}.isTrue():
		return yes
	}
	return no
}

func (r *run) valueOf(s *step, in instance) *yaml.Node {
	report := func(at Place, cause string) *Problem { return r.reportStep(s, at, in, cause) }
	variable, template := s.operation.get("valueFrom", "variable"), s.operation.get("valueFrom", "template")
	var value *yaml.Node
	switch {
	case !needsValue(s.operation), r.has(variable.text()):
	case s.operation.get("value").isSet():
		value = s.operation.get("value").node
	case variable.text() != "":
		// A condition that is unknown usually tests for this very value.
		if value = r.valueAt(in.variables, variable.text()); value == nil && s.condition == nil {
			report(variable.Place, "the patch needs "+variable.text()+", which has no value").then("%s", adviceForUnset(variable.text()))
		}
	case template.text() != "":
		value = r.render(template, in, report)
		if value != nil && holdsNoValue(value) && s.condition == nil {
			report(template.Place, "the Go template prints "+noValue+", because a variable that it uses is not set").as(Doubtful).
				then("set the variable, give it a default, or test for it with if or enabledIf")
		}
	}
	if value == nil {
		return r.unknown()
	}
	return value
}

func adviceForUnset(variable string) string {
	if owner := regexp.MustCompile(`^builtin\.(controlPlane|machineDeployment|machinePool)`).FindStringSubmatch(variable); owner != nil {
		return "use it only for the templates of a " + owner[1] + ", and only where the Cluster sets it"
	}
	return "set it in the Cluster, give it a default, or add an enabledIf that tests for it"
}

func holdsNoValue(value *yaml.Node) (found bool) {
	manifest.Walk(value, func(_ manifest.Path, node *yaml.Node) { found = found || strings.Contains(node.Value, noValue) })
	return found
}

// yamlReason picks the parser's own words out of its error, whose rest may quote a value.
var yamlReason = regexp.MustCompile(`^yaml: ((?:line \d+: )?[a-zA-Z ]*(?:'.'[a-z ]*)*)`)

// render runs a Go template and reads what it prints. It returns nil if the result is unknown or was reported.
func (r *run) render(text part, in instance, report func(Place, string) *Problem) *yaml.Node {
	out := r.programOf(text, true).run(r.templateData(in.variables).(map[string]any))
	switch {
	case out.isCostly && r.filled:
		report(text.Place, "the Go template loops or prints too much to be run here").then("make it simpler")
	case out.isCostly:
		r.result.skip("the Go template at "+text.Path.String(), "it loops or prints too much")
	case out.failure != nil:
		report(lineIn(text, out.failure.line, ""), "the Go template fails: "+out.failure.reason).then("correct the template, or the variables that it uses")
	case !out.isUnknown:
		value, err := parseOutput(out.text)
		if err == nil {
			return value
		}
		if isMasked(out.text) { // a placeholder may hold the lines or the quotes that are missing
			break
		}
		problem := report(text.Place, "the Go template prints text that is not valid YAML").then("check its indentation and quotes")
		if reason := yamlReason.FindStringSubmatch(err.Error()); reason != nil {
			problem.noting(Place{}, "in what it prints: %s", strings.TrimSpace(reason[1]))
		}
	}
	return nil
}

// report adds a problem of an operation or a condition, unless the class's own checks found one there.
func (r *run) report(source part, at Place, in instance, cause string) *Problem {
	if r.faulty[source.node] && (!r.filled || r.isRefused()) {
		return &Problem{}
	}
	problem := r.result.add(at, "%s", cause)
	if r.isExample {
		return problem.noting(Place{}, "this happens for %s", in.name)
	}
	return problem.noting(r.topology.Place, "this happens for %s of the Cluster %q", in.name, r.cluster.Object.ID.Name)
}

func (r *run) reportStep(s *step, at Place, in instance, cause string) *Problem {
	problem := r.report(s.operation, at, in, cause)
	if s.condition != nil {
		problem.as(Doubtful).noting(Place{}, "variables decide whether the patch is enabled; this is a fault whenever it is")
	}
	return problem
}

// isRefused reports whether the class's webhook would refuse it.
func (c *Class) isRefused() bool {
	for _, problem := range c.checked.Problems {
		if problem.Level == Refused {
			return true
		}
	}
	return false
}
