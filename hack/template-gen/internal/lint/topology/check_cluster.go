package topology

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// noteClass adds which class a Cluster was checked against.
func (r *clusterRun) noteClass(found *finding.Finding) *finding.Finding {
	return found.Noting(r.posOf(rootOf(r.spec.Object).get("metadata", "name")), "the ClusterClass is %q", r.spec.Object.ID.Name)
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
		if _, mayBeSet := r.itemNamed(list, "name", name); mayBeSet {
			values[name] = r.unknown()
		} else if byDefault := schemaOf(variable).get("default"); byDefault.isSet() {
			values[name] = compile(schemaOf(variable)).Default(byDefault.node)
		} else if variable.get("required").isTrue() {
			at := r.topology
			if list.isSet() {
				at = list
			}
			r.result.add(at.Place, "the topology does not set the required variable %q", name).
				Noting(r.posOf(variable.get("required")), "the ClusterClass requires it").Then("add it to spec.topology.variables, or give it a default in the class")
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
			r.result.skip("the variable "+strconv.Quote(name), "its schema comes from an extension, which runs only on a management cluster")
		default:
			problem := r.result.add(item.get("name").Place, "the topology sets the variable %q, which its ClusterClass does not declare", name)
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
			r.result.add(value.Place, "the variable %s has no value", name).Then("give it a value, or remove it")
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
		if fieldType := schema.TypeAt(path); manifest.IsNull(node) && fieldType != "" && fieldType != "any" {
			r.result.add(value.get(path...).Place, "%s in the variable %s is null, which Cluster API refuses", path, name).AsWarning().
				Then("give it a value or remove it; only some clients drop a null before they send it")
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
	for _, other := range capi.Versions {
		key := other.Path(capi.ClassName)[0]
		if field := r.topology.get(key); field.isSet() && key != own.Path(capi.ClassName)[0] {
			r.result.add(field.Place, "%s is a field of %s, but the Cluster is %s", key, other.Name, own.Name).
				Then("move the name to %s, and any namespace to %s", own.Path(capi.ClassName), own.Path(capi.ClassNamespace))
		}
	}
}

func (r *clusterRun) checkVersion() {
	versions, version := r.spec.get("kubernetesVersions"), r.topology.get("version")
	isVersion := func(listed located) bool {
		return r.mayEqual(listed.text(), version.text()) || r.mayEqual(listed.text(), "v"+strings.TrimPrefix(version.text(), "v"))
	}
	if len(versions.items()) > 0 && version.isSet() && !slices.ContainsFunc(versions.items(), isVersion) {
		r.result.add(version.Place, "the version %s is not among the ClusterClass's kubernetesVersions", version.text()).
			Noting(r.posOf(versions), "they are listed here").Then("use one of them, or add it to the class")
	}
}

func (r *clusterRun) checkControlPlane() {
	own := r.topology.get("controlPlane")
	if hasHealthCheck(own) && !r.hasControlPlaneMachines() {
		r.noteClass(r.result.add(healthCheckOf(own).Place, "the control plane has a health check, but its ClusterClass gives it no machines")).
			Then("remove the health check, or add spec.controlPlane.machineInfrastructure to the class")
	}
	r.checkHealthCheckIsDefined(own, r.spec.get("controlPlane"))
}

func (r *clusterRun) checkHealthCheckIsDefined(own, class located) {
	enabled := healthCheckOf(own).versioned(capi.HealthCheckEnabled)
	if enabled.isTrue() && !hasHealthCheck(own) && !hasHealthCheck(class) && !r.isUnknown(healthCheckOf(class).node) {
		r.noteClass(r.result.add(enabled.Place, "the health check is enabled, but neither the topology nor its ClusterClass defines one")).
			Then("define the health check in one of the two")
	}
}

// checkWorkerName reports a name that the Cluster's webhook accepts, but that the controller cannot use in names and labels.
func (r *clusterRun) checkWorkerName(name located) {
	text := r.asName(name.text())
	if len(validation.IsDNS1123Subdomain("a-"+text+"-a")) > 0 || len(validation.IsValidLabelValue(text)) > 0 {
		r.result.add(name.Place, "the worker's name %q becomes part of the names and labels of its objects, and is not valid there", name.text()).
			Then("use at most 63 lower-case letters, digits and -, with a letter or digit at each end")
	}
}

// classOfWorker checks a worker of the topology against its class. The result is absent if the class is not known.
func (r *clusterRun) classOfWorker(kind capi.WorkerKind, worker located) located {
	name := worker.get("class")
	class, mayExist := r.itemNamed(r.workers(kind), "class", name.text())
	if !mayExist && name.text() != "" {
		problem := r.result.add(name.Place, "the topology names the worker class %q, which is not among its ClusterClass's %s", name.text(), kind.List)
		r.noteClass(problem).Then("correct the name, or add the worker class to the ClusterClass")
		suggest(problem, name.text(), r.workers(kind).texts("class"))
	}
	if !class.isSet() || kind != capi.Deployments {
		return class
	}
	r.checkHealthCheckIsDefined(worker, class)
	annotations, replicas := class.versioned(capi.WorkerMetadata).get("annotations"), worker.get("replicas")
	for _, key := range []string{capi.AutoscalerMinAnnotation, capi.AutoscalerMaxAnnotation} {
		if manifest.Get(annotations.node, key) != nil && replicas.isSet() && !r.isUnknown(replicas.node) {
			r.result.add(replicas.Place, "replicas is set, but the worker class %q leaves the number to the autoscaler", name.text()).
				Noting(r.posOf(annotations.get(key)), "the class has this annotation").Then("remove replicas")
			break
		}
	}
	return class
}
