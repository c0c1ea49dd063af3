package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// check patches one instance, and reports the faults of its steps.
//
// Where placeholders decide which patches are enabled, it first enables all of those. It reports a
// fault only if that remains with just the faulty step's patch, and with that patch and any one other.
func (r *run) check(in instance) {
	steps := r.plan(in)
	if !slices.ContainsFunc(steps, func(s *step) bool { return s.operation.isSet() }) {
		return
	}
	template, whyNot := r.templateOf(in.slot)
	if whyNot != "" {
		r.result.skip(fmt.Sprintf("the patches of %s %q", in.text("kind"), in.text("name")), whyNot)
		return
	}
	conditions := []*yaml.Node{nil}
	for _, s := range steps {
		if !slices.Contains(conditions, s.condition) {
			conditions = append(conditions, s.condition)
		}
	}
	withPair := map[[2]*yaml.Node][]fault{}
	for _, f := range r.faultsOf(in, template, steps, func(*step) bool { return true }) {
		goesAway := func(other *yaml.Node) bool {
			pair := [2]*yaml.Node{f.step.condition, other}
			if _, isKnown := withPair[pair]; !isKnown {
				withPair[pair] = r.faultsOf(in, template, steps, func(s *step) bool { return s.condition == nil || slices.Contains(pair[:], s.condition) })
			}
			return !slices.ContainsFunc(withPair[pair], func(again fault) bool { return again.step == f.step && again.cause == f.cause })
		}
		if len(conditions) == 1 || !slices.ContainsFunc(conditions, goesAway) {
			r.reportFault(f, in, template)
		}
	}
}

func (r *run) reportFault(f fault, in instance, template manifest.Object) {
	at, cause := f.step.operation.get(strings.Split(f.field, ".")...).Place, f.cause
	if f.isInPath {
		cause = fmt.Sprintf("cannot %s %s in the %s: %s", f.step.operation.text("op"), f.step.operation.text("path"), template.ID.Kind, f.cause)
	}
	problem := r.reportStep(f.step, at, in, cause).then("%s", f.next)
	if f.isDoubtful {
		problem.Level = Doubtful
	}
	if f.missing == nil {
		return
	}
	problem.noting(whole(template).get("metadata", "name").Place, "the template is %q", template.ID.Name)
	key, isLast := f.missing[len(f.missing)-1], len(f.missing) == strings.Count(f.step.operation.text("path"), "/")
	schema := r.setting.Server.SchemaOf(template.APIVersion, template.ID.Kind)
	switch {
	case schema != nil && schema.TypeAt(f.missing) == "" && !in.isObject:
		problem.suggesting(key, f.siblings).then("correct the path: the CRD has no such field either")
	case isLast && f.step.operation.text("op") == "replace":
		problem.then("use op: add, which also replaces a value that exists")
	case f.step.operation.text("op") == "remove":
		problem.then("correct the path, or delete the operation")
	default:
		problem.then("add %s to the template or in an earlier operation, since a patch does not create parents", key)
	}
	if who := r.whoMayAdd(template, f.missing); who != "" {
		problem.as(Doubtful).noting(Place{}, "%s", who)
	}
}

// faultsOf applies the chosen steps, and checks the object that the controller would create from the result.
func (r *run) faultsOf(in instance, template manifest.Object, steps []*step, isChosen func(*step) bool) []fault {
	d := r.apply(in, template, steps, isChosen)
	object, problems := r.submit(in, d)
	r.checkTypes(d, object)
	if len(problems) == 0 {
		return d.faults
	}
	unpatched, before := r.submit(in, r.apply(in, template, nil, nil))
	faults := slices.Clone(d.faults)
	for _, problem := range problems {
		field := fieldName(object.Node, problem.Path)
		culprit, wroteIt := d.blame(object.Node, problem.Path)
		wasThere := slices.ContainsFunc(before, func(old server.Problem) bool {
			return old.Cause == problem.Cause && fieldName(unpatched.Node, old.Path) == field
		})
		value := problem.Path.In(object.Node)
		switch {
		case culprit == nil, wasThere && !wroteIt:
		case d.isOpaque && !problem.Unknown && (!wroteIt || value == nil || value.Kind != yaml.ScalarNode): // a later change may complete it
		case d.hasFault(culprit):
		default:
			cause := fmt.Sprintf("after this patch, %s %s", strings.TrimSpace(object.ID.Kind+" "+field), problem.Cause)
			faults = append(faults, fault{step: culprit, field: d.fieldToEdit(culprit, value, problem.Unknown), cause: cause, next: problem.Next, isDoubtful: problem.MayPass})
		}
	}
	return faults
}

// checkTypes compares the declared type of each variable with that of the field which it was put in. It needs no value.
func (r *run) checkTypes(d *draft, object manifest.Object) {
	schema := r.setting.Server.SchemaOf(object.APIVersion, object.ID.Kind)
	if schema == nil {
		return
	}
	types := []string{"object", "array", "string", "boolean", "integer", "number"}
	manifest.Walk(object.Node, func(path manifest.Path, node *yaml.Node) {
		s := d.writer[node]
		if s == nil || d.hasFault(s) {
			return
		}
		variable := s.operation.text("valueFrom", "variable")
		given, wanted := r.declaredType(variable), schema.TypeAt(path)
		areNumbers := slices.Contains(types[4:], given) && slices.Contains(types[4:], wanted)
		if given != wanted && !areNumbers && slices.Contains(types, given) && slices.Contains(types, wanted) {
			d.faults = append(d.faults, fault{
				step: s, field: "valueFrom.variable", next: "change the variable's type, or convert it with valueFrom.template",
				cause: fmt.Sprintf("the variable %s is of type %s, but %s %s is of type %s", variable, given, object.ID.Kind, fieldName(object.Node, path), wanted),
			})
		}
	})
}

// submit makes the object that the controller would create from a draft, and asks the server about it.
// The object shares its values with the draft.
func (r *run) submit(in instance, d *draft) (manifest.Object, []server.Problem) {
	kind, spec := in.text("kind"), fields{"template": manifest.Get(d.root, "spec", "template")}.node()
	metadata := fields{"name": quoted("patched")}
	if in.isObject {
		kind, spec = strings.TrimSuffix(kind, "Template"), ensureMapping(d.root, "spec", "template", "spec")
		for _, field := range []string{"labels", "annotations"} {
			metadata[field] = manifest.Get(d.root, "spec", "template", "metadata", field)
		}
	}
	schema := r.setting.Server.SchemaOf(in.text("apiVersion"), kind)
	if schema == nil && r.setting.Server.SchemaOf(in.text("apiVersion"), in.text("kind")) != nil {
		r.result.skip("the "+kind+" that the patches give", "its CRD is not among the schemas")
	}
	if in.role == "controlPlane" {
		r.addControllerFields(spec, schema)
	}
	object := manifest.NewObject(fields{"apiVersion": quoted(in.text("apiVersion")), "kind": quoted(kind), "metadata": metadata.node(), "spec": spec}.node())
	verdict, _ := r.setting.Server.Check(object) // the schema rule reports a file of CRDs that cannot be read
	return object, verdict.Problems
}

// addControllerFields sets what the controller sets on a control plane, whatever the patches did.
func (r *run) addControllerFields(spec *yaml.Node, schema *server.Schema) {
	set := func(keys ...string) {
		if schema == nil || schema.TypeAt(slices.Concat(manifest.Path{"spec"}, keys)) != "" {
			last := keys[len(keys)-1]
			setField(ensureMapping(spec, keys[:len(keys)-1]...), last, manifest.String("${"+last+"}"))
		}
	}
	set("version")
	if r.replicas(r.topology.get("controlPlane")) != nil {
		set("replicas")
	}
	if r.hasControlPlaneMachines() { // the schema has one of the two
		set("machineTemplate", "infrastructureRef")
		set("machineTemplate", "spec", "infrastructureRef")
	}
}

// blame finds the step that wrote the value at a path. Failing that, it is the last step that changed something near it.
func (d *draft) blame(node *yaml.Node, path manifest.Path) (culprit *step, wroteIt bool) {
	var writer, editor *step
	for _, key := range path {
		node = manifest.Path{key}.In(node)
		writer, editor = cmp.Or(d.writer[node], writer), cmp.Or(d.lastEdit[node], editor)
	}
	if len(path) == 0 { // a rule of the whole object
		editor = d.lastEdit[d.root]
	}
	return cmp.Or(writer, editor), writer != nil
}

// fieldToEdit is the field of an operation that is at fault for a value.
func (d *draft) fieldToEdit(s *step, value *yaml.Node, isUnknownField bool) string {
	if isUnknownField && d.writer[value] == s {
		return "path"
	}
	for _, field := range []string{"value", "valueFrom.variable", "valueFrom.template"} {
		if s.operation.get(strings.Split(field, ".")...).isSet() {
			return field
		}
	}
	return "path"
}

// fieldName spells a path without its indexes, which depend on the other patches.
func fieldName(node *yaml.Node, path manifest.Path) (name string) {
	for _, key := range path {
		if node != nil && node.Kind == yaml.SequenceNode {
			name += "[]"
		} else {
			name += "." + key
		}
		node = manifest.Path{key}.In(node)
	}
	return strings.TrimPrefix(name, ".")
}
