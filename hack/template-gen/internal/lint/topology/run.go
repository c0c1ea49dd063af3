package topology

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// run is one Cluster's use of a class.
type run struct {
	*Class
	cluster, topology part
	isExample         bool // the Cluster is made up, and stands for any
	result            Result
}

// instance is a template in one role, such as the bootstrap template of one MachineDeployment.
type instance struct {
	slot
	name      string     // of the role, such as machineDeployments[md-0].bootstrap
	variables *yaml.Node // what its patches see, builtin included
}

// Patched is a template after the class's inline patches.
type Patched struct {
	Role string // such as controlPlane or machineDeployments[md-0].bootstrap
	Node *yaml.Node
}

// Check returns what is wrong with the class for every Cluster. It runs the patches with
// every variable unknown, on one worker of each class.
func (c *Class) Check() Result {
	r := c.newRun(c.exampleCluster())
	r.isExample, r.result = true, Result{Problems: slices.Clone(c.checked.Problems)}
	for _, in := range r.instances() {
		r.check(in)
	}
	return r.result
}

// CheckCluster returns what is wrong with a Cluster's topology, and with the patches as they run for it.
func (c *Class) CheckCluster(cluster manifest.Object) Result {
	r := c.newRun(cluster)
	for _, in := range r.instances() {
		r.check(in)
	}
	return r.result
}

// Patch returns the patched templates of a Cluster whose variables have been filled in.
// They mean nothing if a problem is Refused. It does not check them against their CRDs.
func (c *Class) Patch(cluster manifest.Object) (patched []Patched, _ Result) {
	r := c.newRun(cluster)
	r.result.Problems = slices.Clone(c.checked.Problems)
	for _, in := range r.instances() {
		steps := r.plan(in)
		template, whyNot := r.templateOf(in.slot)
		if whyNot != "" {
			r.result.add(in.Place, "cannot patch the %s %q: %s", in.text("kind"), in.text("name"), whyNot).then("add the template, or correct the reference")
			continue
		}
		d := r.apply(in, template, steps, func(*step) bool { return true })
		for _, f := range d.faults {
			r.reportFault(f, in, template)
		}
		patched = append(patched, Patched{in.name, d.root})
	}
	return patched, r.result
}

func (c *Class) newRun(cluster manifest.Object) *run {
	return &run{Class: c, cluster: whole(cluster), topology: whole(cluster).get("spec", "topology")}
}

func (c *Class) exampleCluster() manifest.Object {
	workers := fields{}
	for _, kind := range workerKinds {
		workers[kind.list] = emptyList()
		for _, class := range c.workers(kind).texts("class") {
			worker := fields{"class": quoted(class), "name": c.unknown(), "replicas": c.unknown(), "metadata": c.unknown()}
			workers[kind.list].Content = append(workers[kind.list].Content, worker.node())
		}
	}
	topology := fields{
		"classRef": fields{"name": quoted(c.spec.Object.ID.Name), "namespace": c.unknown()}.node(),
		"version":  c.unknown(), "controlPlane": c.unknown(), "variables": c.unknown(), "workers": workers.node(),
	}
	return manifest.NewObject(fields{
		"apiVersion": quoted(coreGroup + "/v1beta2"),
		"kind":       quoted("Cluster"),
		"metadata":   fields{"name": c.unknown(), "labels": c.unknown()}.node(),
		"spec":       fields{"clusterNetwork": c.unknown(), "topology": topology.node()}.node(),
	}.node())
}

// instances checks the topology as the Cluster's webhook does, and lists the templates that it uses.
func (r *run) instances() (all []instance) {
	variables, cluster := r.clusterVariables(), r.clusterBuiltins()
	add := func(prefix string, values, builtins fields, slots ...slot) {
		values, builtins["cluster"] = maps.Clone(values), cluster
		values[builtinName] = builtins.node()
		for _, s := range slots {
			if s.isSet() {
				all = append(all, instance{s, prefix + s.role, values.node()})
			}
		}
	}
	r.checkClassField()
	r.checkVersion()
	r.checkControlPlane()
	add("", variables, fields{}, r.infrastructureSlot())
	add("", r.withOverrides(variables, r.topology.get("controlPlane", "variables", "overrides")),
		fields{"controlPlane": r.controlPlaneBuiltins()}, r.controlPlaneSlot(), r.controlPlaneMachineSlot())
	for _, kind := range workerKinds {
		for _, worker := range r.topology.get("workers", kind.list).items() {
			values, name := r.withOverrides(variables, worker.get("variables", "overrides")), worker.text("name")
			if r.isExample {
				name = worker.text("class")
			}
			if class := r.classOfWorker(kind, worker); class.isSet() {
				add(fmt.Sprintf("%s[%s].", kind.list, name), values, fields{kind.builtin: r.workerBuiltins(kind, worker, class)}, workerSlots(kind, class)...)
			} else if r.has(worker.text("class")) {
				r.result.UnmatchedWorkers++
				r.result.skip("the patches of the worker "+strconv.Quote(name), "a variable decides the worker class")
			}
		}
	}
	return all
}
