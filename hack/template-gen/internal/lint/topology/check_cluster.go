package topology

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// noteClass adds a note that names the class which the Cluster was checked against.
func (r *clusterRun) noteClass(found *finding.Finding) *finding.Finding {
	name := rootOf(r.spec.Object).get("metadata", "name")
	return found.Noting(r.posOf(name), "the ClusterClass is %q", r.spec.Object.ID.Name)
}

// clusterVariables checks the topology's variables, and returns them with the class's defaults.
func (r *clusterRun) clusterVariables() entries {
	list := r.topology.get("variables")
	values := r.withOverrides(entries{}, list)
	for _, variable := range r.spec.get("variables").items() {
		name := variable.text("name")
		if values[name] != nil || name == "" {
			continue
		}
		_, mayBeSet := r.itemNamed(list, "name", name)
		byDefault := schemaOf(variable).get("default")
		switch {
		case mayBeSet:
			values[name] = r.unknown()
		case byDefault.isSet():
			values[name] = compile(schemaOf(variable)).Default(byDefault.node)
		case variable.get("required").isTrue():
			r.problemAt(list.or(r.topology), "the topology does not set the required variable %q", name).
				Noting(r.posOf(variable.get("required")), "the ClusterClass requires it").
				Then("add it to spec.topology.variables, or give it a default in the class")
			values[name] = r.unknown()
		}
	}
	return values
}

// withOverrides checks a list of values, and returns a copy of base with them on top.
func (r *clusterRun) withOverrides(base entries, list located) entries {
	values := maps.Clone(base)
	if r.isUnknown(list.node) {
		return r.unknownVariables()
	}
	checkUnique(&r.result, list, "name", "variable")
	declared := r.spec.get("variables")
	for _, item := range list.items() {
		name := item.text("name")
		variable, mayExist := r.itemNamed(declared, "name", name)
		switch {
		case variable.isSet():
			values[variable.text("name")] = r.checkedValue(item.get("value"), variable)
		case r.hasPlaceholder(name):
			for _, other := range declared.texts("name") {
				if r.mayEqual(name, other) {
					values[other] = r.unknown()
				}
			}
		case name == "" || mayExist:
		case r.DiscoversVariables():
			const why = "its schema comes from an extension, which runs only on a management cluster"
			r.result.skip("the variable "+strconv.Quote(name), why)
		default:
			const cause = "the topology sets the variable %q, which its ClusterClass does not declare"
			problem := r.problemAt(item.get("name"), cause, name)
			r.noteClass(problem).Then("correct the name, or add the variable to the class")
			suggest(problem, name, declared.texts("name"))
		}
	}
	return values
}

// checkedValue returns a variable's value with its defaults. A wrong value is reported
// here and becomes unknown, so that the patches which use it are not blamed too.
func (r *clusterRun) checkedValue(value, variable located) *yaml.Node {
	if !schemaOf(variable).isSet() { // the schema rule reports it
		return r.unknown()
	}
	schema, name := compile(schemaOf(variable)), strconv.Quote(variable.text("name"))
	if !value.isSet() {
		if byDefault := schema.Default(nil); byDefault != nil {
			return byDefault
		}
		if value.node != nil { // the schema rule reports a missing field
			r.problemAt(value, "the variable %s has no value", name).Then("give it a value, or remove it")
		}
		return r.unknown()
	}
	if r.isRunning {
		return schema.Default(value.node)
	}
	problems := schema.Check(value.node)
	for _, problem := range problems {
		r.result.addFromServer(value.Place, "the variable "+name, problem)
	}
	if len(problems) > 0 {
		return r.unknown()
	}
	value.node = schema.Default(value.node)
	manifest.Walk(value.node, func(path manifest.Path, node *yaml.Node) {
		fieldType := schema.TypeAt(path)
		if manifest.IsNull(node) && fieldType != "" && fieldType != "any" {
			r.problemAt(value.get(path...), "%s in the variable %s is null, which Cluster API refuses", path, name).
				Then("give it a value or remove it; only some clients drop a null before they send it").AsWarning()
		}
	})
	return value.node
}

// unknownVariables stands for the variables of any Cluster.
func (r *clusterRun) unknownVariables() entries {
	values := entries{}
	for _, name := range r.spec.get("variables").texts("name") {
		values[name] = r.unknown()
	}
	return values
}

// checkClassField reports a class that is named as another API version does it.
func (r *clusterRun) checkClassField() {
	own := capi.Known(r.cluster.Object.APIVersion)
	if own == nil {
		return
	}
	name, namespace := own.Path(capi.ClassName), own.Path(capi.ClassNamespace)
	for _, other := range capi.Versions {
		key := other.Path(capi.ClassName)[0]
		if field := r.topology.get(key); field.isSet() && key != name[0] {
			r.problemAt(field, "%s is a field of %s, but the Cluster is %s", key, other.Name, own.Name).
				Then("move the name to %s, and any namespace to %s", name, namespace)
		}
	}
}

func (r *clusterRun) checkVersion() {
	versions, version := r.spec.get("kubernetesVersions"), r.topology.get("version")
	withV := "v" + strings.TrimPrefix(version.text(), "v")
	isVersion := func(listed located) bool {
		return r.mayEqual(listed.text(), version.text()) || r.mayEqual(listed.text(), withV)
	}
	if len(versions.items()) > 0 && version.isSet() && !slices.ContainsFunc(versions.items(), isVersion) {
		r.problemAt(version, "the version %s is not among the ClusterClass's kubernetesVersions", version.text()).
			Noting(r.posOf(versions), "they are listed here").Then("use one of them, or add it to the class")
	}
}

func (r *clusterRun) checkControlPlane() {
	own := r.topology.get("controlPlane")
	if hasHealthCheck(own) && !r.hasControlPlaneMachines() {
		const cause = "the control plane has a health check, but its ClusterClass gives it no machines"
		r.noteClass(r.problemAt(healthCheckOf(own), cause)).
			Then("remove the health check, or add spec.controlPlane.machineInfrastructure to the class")
	}
	r.checkHealthCheckIsDefined(own, r.spec.get("controlPlane"))
}

func (r *clusterRun) checkHealthCheckIsDefined(own, class located) {
	enabled := healthCheckOf(own).versioned(capi.HealthCheckEnabled)
	mayBeDefined := hasHealthCheck(own) || hasHealthCheck(class) || r.isUnknown(healthCheckOf(class).node)
	if enabled.isTrue() && !mayBeDefined {
		const cause = "the health check is enabled, but neither the topology nor its ClusterClass defines one"
		r.noteClass(r.problemAt(enabled, cause)).Then("define the health check in one of the two")
	}
}

// checkWorkerName reports a name that passes the Cluster's webhook, and that the controller then fails on.
func (r *clusterRun) checkWorkerName(name located) {
	text := r.asName(name.text())
	if partial.Name.Valid("a-"+text+"-a") && partial.LabelValue.Valid(text) {
		return
	}
	const cause = "the worker's name %q becomes part of the names and labels of its objects, and is not valid there"
	r.problemAt(name, cause, name.text()).
		Then("use at most 63 lower-case letters, digits and -, with a letter or digit at each end")
}

// classOfWorker checks a worker of the topology against its class. The result is absent if the class is not known.
func (r *clusterRun) classOfWorker(kind capi.WorkerKind, worker located) located {
	name := worker.text("class")
	class, mayExist := r.itemNamed(r.workers(kind), "class", name)
	if !mayExist && name != "" {
		const cause = "the topology names the worker class %q, which is not among its ClusterClass's %s"
		problem := r.problemAt(worker.get("class"), cause, name, kind.List)
		r.noteClass(problem).Then("correct the name, or add the worker class to the ClusterClass")
		suggest(problem, name, r.workers(kind).texts("class"))
	}
	if class.isSet() && kind == capi.Deployments {
		r.checkHealthCheckIsDefined(worker, class)
		r.checkAutoscaledReplicas(worker, class)
	}
	return class
}

func (r *clusterRun) checkAutoscaledReplicas(worker, class located) {
	replicas := worker.get("replicas")
	if !replicas.isSet() || r.isUnknown(replicas.node) {
		return
	}
	for _, key := range []string{capi.AutoscalerMinAnnotation, capi.AutoscalerMaxAnnotation} {
		annotation := class.versioned(capi.WorkerMetadata).get("annotations", key)
		if annotation.node != nil {
			const cause = "replicas is set, but the worker class %q leaves the number to the autoscaler"
			r.problemAt(replicas, cause, worker.text("class")).
				Noting(r.posOf(annotation), "the class has this annotation").Then("remove replicas")
			return
		}
	}
}
