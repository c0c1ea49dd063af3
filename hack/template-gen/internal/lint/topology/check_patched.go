package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// checkPatched patches one use of a template, and reports the problems of its steps.
func (r *clusterRun) checkPatched(use templateUse) {
	steps := r.stepsFor(use)
	template, whyNot := r.templateOf(use.templateRef)
	if whyNot == "" && use.info.Role == capi.ControlPlane {
		r.checkReplicas(use, template, steps)
	}
	if !slices.ContainsFunc(steps, func(s *step) bool { return s.operation.isSet() }) {
		return
	}
	if whyNot != "" {
		r.result.skip(fmt.Sprintf("the patches of %s %q", use.text("kind"), use.text("name")), whyNot)
		return
	}
	for _, problem := range r.certainProblems(use, template, steps) {
		r.reportStepProblem(problem, use, template)
	}
}

// certainProblems returns the problems that do not depend on which other patches are enabled.
//
// Where placeholders decide that, it first enables all patches. It keeps a problem only if the problem
// remains with just the step's own patch, and with that patch and any one other.
func (r *clusterRun) certainProblems(use templateUse, template manifest.Object, steps []*step) []stepProblem {
	problems := r.problemsOf(use, template, steps)
	conditions := []*yaml.Node{nil}
	for _, s := range steps {
		if !slices.Contains(conditions, s.condition) {
			conditions = append(conditions, s.condition)
		}
	}
	if len(conditions) == 1 {
		return problems
	}
	var byPair memo.Map[conditionPair, []stepProblem]
	goesAway := func(problem stepProblem) bool {
		for _, other := range conditions {
			pair := conditionPair{problem.step.condition, other}
			remaining, _ := byPair.Get(pair, func() ([]stepProblem, error) {
				return r.problemsOf(use, template, slice.Filter(steps, pair.enables)), nil
			})
			if !slices.ContainsFunc(remaining, problem.isSame) {
				return true
			}
		}
		return false
	}
	return slice.Without(problems, goesAway)
}

// conditionPair is the two conditional patches that are enabled in one trial.
type conditionPair [2]*yaml.Node

func (p conditionPair) enables(s *step) bool {
	return s.condition == nil || slices.Contains(p[:], s.condition)
}

func (p stepProblem) isSame(other stepProblem) bool {
	return p.step == other.step && p.cause == other.cause
}

// checkReplicas reports a number of replicas that the control plane refuses, such as an even number.
func (r *clusterRun) checkReplicas(use templateUse, template manifest.Object, steps []*step) {
	replicas := r.topology.get("controlPlane", "replicas")
	if !replicas.isSet() {
		return
	}
	d := r.apply(use, template, steps)
	object := r.createdObject(use, d)
	for _, problem := range r.askServer(object) {
		if slices.Equal(problem.Path, manifest.Path{"spec", "replicas"}) && !d.hasUnknownChanges {
			problem.Path = nil
			r.result.addFromServer(replicas.Place, object.ID.Kind+" spec.replicas", problem)
		}
	}
}

func (r *clusterRun) reportStepProblem(found stepProblem, use templateUse, template manifest.Object) {
	operation, cause := found.step.operation, found.cause
	op, path := operation.text("op"), operation.text("path")
	if found.cannotApply {
		cause = fmt.Sprintf("cannot %s %s in the %s: %s", op, path, template.ID.Kind, cause)
	}
	problem := r.reportStep(found.step, operation.getDotted(found.field).Place, use, cause).Then("%s", found.next)
	if found.isWarning {
		problem.AsWarning()
	}
	if found.missing == nil {
		return
	}
	problem.Noting(r.posOf(rootOf(template).get("metadata", "name")), "the template is %q", template.ID.Name)
	key := found.missing[len(found.missing)-1]
	isLast := len(found.missing) == strings.Count(path, "/")
	schema := r.schemaFor(template)
	switch {
	case schema != nil && schema.TypeAt(found.missing) == "" && !use.info.BecomesObject:
		suggest(problem, key, found.siblings)
		problem.Then("correct the path: the CRD has no such field either")
	case isLast && op == "replace":
		problem.Then("use op: add, which also replaces a value that exists")
	case op == "remove":
		problem.Then("correct the path, or delete the operation")
	default:
		problem.Then("add %s to the template or in an earlier operation, since a patch does not create parents", key)
	}
	if why := r.whyItMayExist(template, found.missing); why != "" {
		problem.AsWarning().Noting(finding.Pos{}, "%s", why)
	}
}

// problemsOf applies steps, and checks the object that the controller would create from the result.
func (r *clusterRun) problemsOf(use templateUse, template manifest.Object, steps []*step) []stepProblem {
	d := r.apply(use, template, steps)
	object := r.createdObject(use, d)
	if r.schemaFor(object) == nil && r.schemaFor(template) != nil {
		r.result.skip("the "+object.ID.Kind+" that the patches give", "its CRD is not among the schemas")
	}
	r.checkTypes(d, object)
	refusals := r.askServer(object)
	if len(refusals) == 0 {
		return d.problems
	}
	unpatched := r.createdObject(use, r.apply(use, template, nil))
	refusalsBefore, problems := r.askServer(unpatched), slices.Clone(d.problems)
	for _, refusal := range refusals {
		field, value := server.FieldName(object.Node, refusal.Path), refusal.Path.In(object.Node)
		responsible, wroteIt := d.blame(object.Node, refusal.Path)
		wasThere := slices.ContainsFunc(refusalsBefore, func(old server.Problem) bool {
			return old.Cause == refusal.Cause && server.FieldName(unpatched.Node, old.Path) == field
		})
		wroteScalar := wroteIt && value != nil && value.Kind == yaml.ScalarNode
		mayBeCompleted := d.hasUnknownChanges && !refusal.Unknown && !wroteScalar
		if responsible == nil || wasThere && !wroteIt || mayBeCompleted || d.hasProblem(responsible) {
			continue
		}
		subject := strings.TrimSpace(object.ID.Kind + " " + field)
		problems = append(problems, stepProblem{
			step:      responsible,
			field:     d.fieldToEdit(responsible, value, refusal.Unknown),
			cause:     fmt.Sprintf("after this patch, %s %s", subject, refusal.Cause),
			next:      refusal.Next,
			isWarning: refusal.MayPass,
		})
	}
	return problems
}

func (r *clusterRun) askServer(object manifest.Object) []server.Problem {
	verdict, _ := r.env.Server.Check(object) // the schema rule reports a file of CRDs that cannot be read
	return verdict.Problems
}

// jsonTypes gives JSON's type for each of OpenAPI's.
var jsonTypes = map[string]string{
	"object": "object", "array": "array", "string": "string", "boolean": "boolean",
	"integer": "number", "number": "number",
}

// checkTypes compares the declared type of each variable with the type of the field that a patch puts it in.
func (r *clusterRun) checkTypes(d *draft, object manifest.Object) {
	schema := r.schemaFor(object)
	if schema == nil {
		return
	}
	manifest.Walk(object.Node, func(path manifest.Path, node *yaml.Node) {
		s := d.writer[node]
		if s == nil || d.hasProblem(s) {
			return
		}
		variable := s.operation.text("valueFrom", "variable")
		given, wanted := r.declaredType(variable), schema.TypeAt(path)
		areKnown := jsonTypes[given] != "" && jsonTypes[wanted] != ""
		if areKnown && jsonTypes[given] != jsonTypes[wanted] {
			d.problems = append(d.problems, stepProblem{
				step: s, field: "valueFrom.variable",
				next: "change the variable's type, or convert it with valueFrom.template",
				cause: fmt.Sprintf("the variable %s is of type %s, but %s %s is of type %s",
					variable, given, object.ID.Kind, server.FieldName(object.Node, path), wanted),
			})
		}
	})
}

// blame returns the step that wrote the value at a path, or else the last step that edited one of its parents.
func (d *draft) blame(node *yaml.Node, path manifest.Path) (responsible *step, wroteIt bool) {
	var writer, editor *step
	for _, key := range path {
		node = manifest.Path{key}.In(node)
		writer, editor = cmp.Or(d.writer[node], writer), cmp.Or(d.lastEditor[node], editor)
	}
	if len(path) == 0 { // a rule of the whole object
		editor = d.lastEditor[d.root]
	}
	return cmp.Or(writer, editor), writer != nil
}

// fieldToEdit returns the field of an operation that gave a refused value.
func (d *draft) fieldToEdit(s *step, value *yaml.Node, isUnknownField bool) string {
	if isUnknownField && d.writer[value] == s {
		return "path"
	}
	for _, field := range []string{"value", "valueFrom.variable", "valueFrom.template"} {
		if s.operation.getDotted(field).isSet() {
			return field
		}
	}
	return "path"
}
