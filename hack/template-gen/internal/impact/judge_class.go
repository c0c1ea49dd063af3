package impact

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var (
	variablesPath = manifest.Path{"spec", "variables"}
	patchesPath   = manifest.Path{"spec", "patches"}
)

const refusesClass = "Cluster API refuses {the|a} new class while a Cluster "

// classChange is a ClusterClass that differs, in itself or in one of its templates.
type classChange struct {
	*update
	title              string
	oldClass, newClass *topology.Class
}

func titleOfClass(class manifest.ID) string {
	return inflected("The {ClusterClass|ClusterClasses} ") + subjectOfClass(class)
}

func (c *change) judgeClasses() {
	for _, after := range c.after.objects.OfKind(capi.ClusterClass.Name) {
		if k := c.classChangeOf(after); k != nil {
			c.judgeClass(k)
		}
	}
	for _, u := range c.updates {
		if !u.isRefused && capi.ClassOf(u.old).Name != "" && capi.ClassOf(u.now).Name != "" {
			c.judgeTopology(u)
		}
	}
}

// classChangeOf returns nil if a class is new, or if neither it nor its templates differ.
func (c *change) classChangeOf(after *project.Object) *classChange {
	if !after.Is(capi.ClusterClass) || slices.Contains(c.added, after) {
		return nil
	}
	k := &classChange{update: c.updateTo(after), title: titleOfClass(after.ID)}
	if k.update == nil {
		k.update = c.newUpdate(after, after)
	}
	objects := c.after.objects.Manifests()
	differs := len(k.leaves) > 0
	for _, u := range c.updates {
		// A template that is refused has its verdict, and the class goes on with the old one.
		if u.isRefused && isTemplate(u.now) && u.before.APIVersion == u.after.APIVersion {
			objects[slices.Index(c.after.objects.Objects, u.after)] = u.before.Manifest()
		} else if len(u.leaves) > 0 && isNamedBy([]*project.Object{after}, u.after.ID) {
			differs = true
		}
	}
	if !differs {
		return nil
	}
	k.oldClass = c.readClass(k.before.Manifest(), c.before.objects.Manifests())
	k.newClass = c.readClass(after.Manifest(), objects)
	return k
}

func (c *change) readClass(class manifest.Object, objects []manifest.Object) *topology.Class {
	filled := func(o manifest.Object) manifest.Object { return manifest.NewObject(c.variables.filled(o.Node)) }
	return topology.NewClass(withFixedWorkerClasses(filled(class)), topology.Environment{
		Server:  c.after.objects.Server,
		Objects: slice.Map(slice.Filter(objects, isTemplate), filled),
		Open:    placeholder.Unfilled,
		PosOf:   func(topology.Place) finding.Pos { return finding.Pos{} },
	})
}

// withFixedWorkerClasses returns a copy of a class or a Cluster in which the names of worker classes are plain words.
// With its variables left open, a selector for ${CLUSTER_NAME}-worker might pick ${CLUSTER_NAME}-worker-win as well.
func withFixedWorkerClasses(object manifest.Object) manifest.Object {
	object.Node = manifest.Expand(object.Node)
	manifest.Walk(object.Node, func(at manifest.Path, node *yaml.Node) {
		isWorkerClass := slices.Contains(at, "workers") && at[len(at)-1] == "class"
		if isWorkerClass || slices.Contains(at, "matchResources") && slices.Contains(at, "names") {
			node.Value = placeholder.Variable.MaskAll(placeholder.WithDefaults(node.Value))
		}
	})
	return object
}

func (c *change) judgeClass(k *classChange) {
	c.judgeWorkerClasses(k)
	c.judgeVersions(k)
	c.judgeClassVariables(k)
	if k.isRefused {
		return
	}
	refusals := k.newProblems((*topology.Class).OwnProblems)
	for _, problem := range refusals {
		c.say(Refused, "%s {is|are} refused: %s.", k.title, prose(problem.Finding.Cause)).
			advise(askLint).at(c.placeAt(problem.Object, problem.Path))
	}
	if len(refusals) > 0 {
		return
	}
	runPatches := func(class *topology.Class) []topology.Problem { return class.Check().Problems }
	for _, problem := range k.newProblems(runPatches) {
		c.say(Breaks, "%s no longer {runs, so its|run, so their} clusters stop being updated: %s.",
			k.title, prose(problem.Finding.Cause)).
			advise(askLint).at(c.placeAt(problem.Object, problem.Path))
	}
	workers := manifest.Path{"spec", "workers", capi.Deployments.List}
	c.judgeFailureDomains(k.stored, workers, "class", "the clusters of "+subjectOfClass(k.after.ID)+" that set none")
	c.judgePatchedImages(k)
	c.judgeExternalPatches(k.now, func(patch manifest.Path) place { return c.placeAt(k.now, patch) })
	c.runSamples(k)
}

// newProblems returns the errors that a check finds only in the later class.
func (k *classChange) newProblems(check func(*topology.Class) []topology.Problem) []topology.Problem {
	problems := slice.Filter(check(k.newClass), topology.Problem.IsRefused)
	if len(problems) == 0 {
		return nil
	}
	known := slice.Filter(check(k.oldClass), topology.Problem.IsRefused)
	if k.before.APIVersion != k.after.APIVersion && len(known) > 0 { // the old errors may have moved
		return nil
	}
	causes := slice.Map(known, func(p topology.Problem) string { return p.Finding.Cause })
	return slice.Without(problems, func(p topology.Problem) bool { return slices.Contains(causes, p.Finding.Cause) })
}

func (c *change) judgeWorkerClasses(k *classChange) {
	for _, workers := range capi.WorkerKinds {
		list := manifest.Path{"spec", "workers", workers.List}
		old, now := list.In(k.old.Node), list.In(k.now.Node)
		for _, name := range missingItems(old, now, "class") {
			c.say(Breaks, "%s {has|have} lost the worker class %s. "+refusesClass+"uses that.", k.title, code(name)).
				advise("Move those workers to another worker class first.").at(c.placeAt(k.now, list))
		}
		for i, worker := range manifest.Items(now) {
			if name := manifest.Text(worker, "class"); itemWith(old, "class", name) == nil {
				c.say(Changes, "%s {has|have} the new worker class %s.", k.title, code(name)).
					advise("Use it under `spec.topology.workers`.").at(c.placeAt(k.now, list.Index(i)))
			}
		}
	}
}

func (c *change) judgeVersions(k *classChange) {
	versions := manifest.Path{"spec", "kubernetesVersions"}
	old, now := versions.In(k.old.Node), versions.In(k.now.Node)
	if lost := missingItems(old, now); now != nil && len(lost) > 0 {
		c.say(Breaks, "%s no longer {lists|list} Kubernetes %s. "+refusesClass+"is at such a version.",
			k.title, listOf(lost)).
			advise("Upgrade those clusters first.").at(c.placeAt(k.now, versions))
	}
}

func (c *change) judgeClassVariables(k *classChange) {
	before, after := classVariablesOf(k.old), classVariablesOf(k.now)
	for _, old := range before {
		if after.find(old.name) == nil && !k.newClass.DiscoversVariables() {
			c.say(Breaks, "%s {has|have} dropped the variable %s, so a Cluster that has it is no longer valid.",
				k.title, code(old.name)).
				advise("Remove it from each Cluster's `spec.topology.variables`.").at(c.placeAt(k.now, variablesPath))
		}
	}
	for _, now := range after {
		old := before.find(now.name)
		if now.mustBeSet() && (old == nil || !old.mustBeSet()) {
			at := c.placeAt(k.now, now.path.Key("required"))
			c.say(Breaks, "%s now {requires|require} the variable %s, so a Cluster without it is not valid.",
				k.title, code(now.name)).
				advise("Add it to each Cluster's `spec.topology.variables`.").at(at)
		} else if old == nil {
			c.say(Changes, "%s {has|have} the new optional variable %s.", k.title, code(now.name)).
				advise("Set it under `spec.topology.variables` if you need it.").at(c.placeAt(k.now, now.path))
		}
		if old != nil {
			whole := schemaPart{old: old.schema, now: now.schema, path: now.schemaPath(), name: now.name}
			for _, part := range sharedParts(whole) {
				c.judgeLimits(k, part)
				c.judgeClassDefault(k, part)
			}
		}
	}
}

func (c *change) judgeLimits(k *classChange, part schemaPart) {
	for _, limit := range newLimits(part) {
		at := c.placeAt(k.now, part.path.Key(limit.keyword))
		if limit.mayAllowAll {
			c.say(Unknown, "%s {has|have} a new check for the variable %s: %s. "+
				"Whether that refuses values which passed before is not known.", k.title, code(part.name), limit.text).
				advise("Check your Clusters' values against it.").at(at)
			continue
		}
		c.say(Breaks, "%s {narrows|narrow} the variable %s: %s. A Cluster whose value does not fit is no longer valid.",
			k.title, code(part.name), limit.text).
			advise("Change such values before you apply the class.").at(at)
	}
}

// judgeClassDefault counts on the Cluster's webhook, which writes each default into the Cluster.
func (c *change) judgeClassDefault(k *classChange, part schemaPart) {
	from, to := part.values("default")
	at := c.placeAt(k.now, part.path.Key("default"))
	switch {
	case to == nil || manifest.Equal(from, c.variables.settled(from, to)):
	case from == nil:
		c.say(Changes, "%s {gives|give} %s a default, which running clusters get too.", k.title, code(part.name)).
			advise("Set it first if you want another value.").at(at)
	default:
		values := ""
		isPassword := manifest.Text(part.now, "format") == "password"
		if mayQuote(from) && mayQuote(to) && (c.ShowSecrets || !isPassword) {
			values = fromTo(from.Value, to.Value)
		}
		c.say(Changes, "%s {changes|change} the default of %s%s.", k.title, code(part.name), values).
			advise("Running clusters keep their value; set the variable to change it.").at(at)
	}
}

// mayQuote is true of a scalar that holds no manifest of a Secret.
func mayQuote(value *yaml.Node) bool {
	return value.Kind == yaml.ScalarNode && !secret.Covers(value, nil)
}
