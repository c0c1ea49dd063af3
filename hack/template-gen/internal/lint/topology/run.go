package topology

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// clusterRun is one Cluster's use of a class.
type clusterRun struct {
	*Class
	cluster, topology located
	isAnyCluster      bool // the Cluster comes from anyCluster
	isRunning         bool // the Cluster exists already, so its values have passed and its objects have their names
	result            Result
}

// templateUse is a template in one role, such as the bootstrap template of one MachineDeployment.
type templateUse struct {
	templateRef
	name      string     // of the role, such as machineDeployments[md-0].bootstrap
	variables *yaml.Node // what its patches see, builtin included
}

// Patched is a template after the class's inline patches.
type Patched struct {
	Role string // such as controlPlane or machineDeployments[md-0].bootstrap
	Node *yaml.Node
}

// problemAt reports a problem of this run. It hides the class's method, whose problems hold for every Cluster.
func (r *clusterRun) problemAt(at located, format string, args ...any) *finding.Finding {
	return r.result.add(at.Place, format, args...)
}

// Check returns what is wrong with the class for every Cluster. It runs the patches with
// every variable unknown, on one worker of each class.
func (c *Class) Check() Result {
	r := c.newRun(c.anyCluster())
	r.isAnyCluster = true
	r.result.Problems = slices.Clone(c.ownResult.Problems)
	r.result.Unchecked = slices.Clone(c.ownResult.Unchecked)
	return r.check()
}

// CheckCluster returns what is wrong with a Cluster's topology, and with the patches as they run for it.
func (c *Class) CheckCluster(cluster manifest.Object) Result { return c.newRun(cluster).check() }

func (r *clusterRun) check() Result {
	if r.isUnreadable {
		return r.ownResult
	}
	for _, use := range r.templateUses() {
		r.checkPatched(use)
	}
	return r.result
}

// Patch returns the patched templates of a Cluster whose variables have been filled in.
// They mean nothing if a problem IsRefused. It does not check them against their CRDs.
func (c *Class) Patch(cluster manifest.Object) (patched []Patched, _ Result) {
	r := c.newRun(cluster)
	r.result.Problems = slices.Clone(c.ownResult.Problems)
	for _, use := range r.templateUses() {
		steps := r.stepsFor(use)
		template, whyNot := r.templateOf(use.templateRef)
		if whyNot != "" {
			r.problemAt(use.located, "cannot patch the %s %q: %s", use.text("kind"), use.text("name"), whyNot).
				Then("add the template, or correct the reference")
			continue
		}
		d := r.apply(use, template, steps)
		for _, problem := range d.problems {
			r.reportStepProblem(problem, use, template)
		}
		patched = append(patched, Patched{use.name, d.root})
	}
	return patched, r.result
}

func (c *Class) newRun(cluster manifest.Object) *clusterRun {
	root := rootOf(cluster)
	topology := root.get("spec", "topology")
	return &clusterRun{Class: c, cluster: root, topology: topology, result: Result{posOf: c.env.PosOf}}
}

// anyCluster makes up a Cluster with one worker of each worker class, in which everything else is unknown.
func (c *Class) anyCluster() manifest.Object {
	workers := entries{}
	for _, kind := range capi.WorkerKinds {
		workers[kind.List] = manifest.List()
		for _, class := range c.workers(kind).texts("class") {
			worker := entries{
				"class": quoted(class), "name": c.unknown(), "replicas": c.unknown(), "metadata": c.unknown(),
			}
			workers[kind.List].Content = append(workers[kind.List].Content, worker.node())
		}
	}
	topology := entries{
		"version": c.unknown(), "controlPlane": c.unknown(), "variables": c.unknown(), "workers": workers.node(),
	}.node()
	setAt(topology, capi.Newest().Path(capi.ClassName), quoted(c.spec.Object.ID.Name))
	setAt(topology, capi.Newest().Path(capi.ClassNamespace), c.unknown())
	return manifest.NewObject(entries{
		"apiVersion": quoted(capi.Group + "/" + capi.Newest().Name),
		"kind":       quoted(capi.Cluster.Name),
		"metadata":   entries{"name": c.unknown(), "labels": c.unknown()}.node(),
		"spec":       entries{"clusterNetwork": c.unknown(), "topology": topology}.node(),
	}.node())
}

// templateUses checks the topology as the Cluster's webhook does, and lists the templates that it uses.
func (r *clusterRun) templateUses() []templateUse {
	variables := r.clusterVariables()
	r.checkClassField()
	r.checkVersion()
	r.checkControlPlane()
	forControlPlane := r.withOverrides(variables, r.topology.get("controlPlane", "variables", "overrides"))
	uses := slices.Concat(
		r.usesIn(r.spec.get("infrastructure"), "", variables, entries{}),
		r.usesIn(r.spec.get("controlPlane"), "", forControlPlane, entries{"controlPlane": r.controlPlaneBuiltins()}),
	)
	for _, kind := range capi.WorkerKinds {
		for _, worker := range r.topology.get("workers", kind.List).items() {
			uses = append(uses, r.workerUses(kind, worker, variables)...)
		}
	}
	return uses
}

func (r *clusterRun) workerUses(kind capi.WorkerKind, worker located, variables entries) []templateUse {
	variables = r.withOverrides(variables, worker.get("variables", "overrides"))
	name := worker.text("name")
	if r.isAnyCluster {
		name = worker.text("class")
	}
	r.checkWorkerName(worker.get("name"))
	class := r.classOfWorker(kind, worker)
	if class.isSet() {
		builtins := entries{kind.Builtin: r.workerBuiltins(kind, worker, class)}
		return r.usesIn(class, fmt.Sprintf("%s[%s].", kind.List, name), variables, builtins)
	}
	if r.hasPlaceholder(worker.text("class")) {
		r.result.UnmatchedWorkers++
		r.result.skip("the patches of the worker "+strconv.Quote(name), "a variable decides the worker class")
	}
	return nil
}

// usesIn pairs the references in one part of the class with the variables that their patches see.
func (r *clusterRun) usesIn(part located, namePrefix string, variables, builtins entries) (uses []templateUse) {
	builtins["cluster"] = r.clusterBuiltins()
	variables = maps.Clone(variables)
	variables[builtinName] = builtins.node()
	for _, ref := range r.refsIn(part) {
		uses = append(uses, templateUse{ref, namePrefix + string(ref.info.Role), variables.node()})
	}
	return uses
}
