package impact

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/webhooks"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// judgeTopology is for a Cluster that has a class in both versions. What changes in the class has its own verdicts.
func (c *change) judgeTopology(u *update) {
	version := within(u.leaves, "spec.topology.version")
	if len(version) > 0 {
		class := c.classOf(u.after) // it says how far the version may go up
		if class != nil && c.refuses(u, webhooks.CheckUpgrade(u.old, u.now, class.Manifest())) {
			return
		}
	}
	c.judgeTopologyWorkers(u)
	if len(version) > 0 {
		c.say(Rolls, "All machines of %s are replaced, because of the change to %s.", subject(u.after.ID), theFields).
			advise(planRollout).about(c.fieldsOf(u, version))
		return
	}
	workers := manifest.Path{"spec", "topology", "workers", capi.Deployments.List}
	c.judgeFailureDomains(u.stored, workers, "name", subject(u.after.ID))
	if inputs := slice.Filter(within(u.leaves, "spec.topology"), isInputOfClass); len(inputs) > 0 {
		c.runTopology(u, c.placeOf(u.stored, inputs[0]))
	}
}

// judgeTopologyWorkers reports the workers that come or go. The controller deletes those that leave a topology.
func (c *change) judgeTopologyWorkers(u *update) {
	for _, workers := range capi.WorkerKinds {
		list := manifest.Path{"spec", "topology", "workers", workers.List}
		old, now := list.In(u.old.Node), list.In(u.now.Node)
		lost, added := missingItems(old, now, "name"), missingItems(now, old, "name")
		switch at := c.placeAt(u.now, list); {
		case len(lost) > 0 && len(added) > 0:
			c.say(Rolls, "The topology has the workers %s in place of %s, so those are deleted all at once.",
				listOf(added), listOf(lost)).
				advise("In a running cluster, add the new workers before you remove the old ones.").at(at)
		case len(lost) > 0:
			c.say(Breaks, "The topology no longer has the workers %s, so applying it deletes their machines.",
				listOf(lost)).
				advise("Move their workloads first, or add them back to the generated YAML.").at(at)
		case len(added) > 0:
			c.say(Changes, "The topology has the new workers %s, so applying it adds their machines.", listOf(added)).
				advise(checkRoom).at(at)
		}
	}
}

// runTopology runs the class for both versions of a Cluster.
func (c *change) runTopology(u *update, at place) {
	cluster := subject(u.after.ID)
	classField := capi.ClassOf(u.now).Path
	newClass := c.classOf(u.after)
	oldClass := newClass
	isRebased := len(within(u.leaves, classField.String())) > 0
	if isRebased {
		oldClass = c.classOf(u.before)
	}
	if oldClass == nil || newClass == nil {
		c.say(Unknown, "The topology of %s changes, and {its|their} ClusterClass is not in the project, "+
			"so it is not known whether machines are replaced.", cluster).advise(tryIt).at(at)
		return
	}
	if isRebased && !c.areCompatible(oldClass, newClass) {
		c.say(Refused, "Applying %s over the old {one|ones} is refused, "+
			"because {its|their} new ClusterClass has other kinds of templates.", cluster).
			advise("Use the new class only for new clusters.").at(c.placeAt(u.now, classField))
		return
	}
	c.judgeExternalPatches(newClass.Manifest(), func(manifest.Path) place { return at })
	desired := func(class *project.Object, cluster manifest.Object) []topology.Desired {
		return c.readInPlace(class).Desired(withFixedWorkerClasses(withSampleVersion(cluster)))
	}
	run := classRun{
		change:   c,
		clusters: cluster,
		advice:   planRollout,
		fallback: at,
		told:     map[toldField]bool{},
		locate:   func(stored, diff.Leaf) place { return at },
	}
	old, now := c.asWritten(u)
	run.couldNotRun(run.compare(desired(oldClass, old), desired(newClass, now)))
}

// areCompatible reports whether a Cluster may move between two classes. The rules are those for an update of a class.
func (c *change) areCompatible(old, now *project.Object) bool {
	s := c.store(old.Manifest(), now.Manifest())
	return len(webhooks.CheckUpdate(s.old, s.now)) == 0
}

// readInPlace reads a class with the templates of its own file.
func (c *change) readInPlace(class *project.Object) *topology.Class {
	return c.readClass(class.Manifest(), class.Template.Manifests())
}

// isInputOfClass reports whether a leaf of a topology decides on the templates or their patches.
func isInputOfClass(leaf diff.Leaf) bool {
	inputs := []string{"variables", "class", "classRef"}
	return slices.ContainsFunc(leaf.Path, func(key string) bool { return slices.Contains(inputs, key) })
}

// classOf returns the class that a Cluster fits best, or nil.
func (c *change) classOf(cluster *project.Object) (best *project.Object) {
	classes := cluster.Classes()
	if len(classes) == 1 {
		return classes[0]
	}
	fewest := 0
	for _, class := range classes {
		result := c.readInPlace(class).CheckCluster(withFixedWorkerClasses(cluster.Manifest()))
		if misfit := len(result.Problems) + result.UnmatchedWorkers; best == nil || misfit < fewest {
			best, fewest = class, misfit
		}
	}
	return best
}
