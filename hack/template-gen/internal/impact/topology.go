package impact

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// judgeTopology runs a class for both versions of a Cluster. What changes in the class has its own verdicts.
func (c *change) judgeTopology(u *update) {
	workers := manifest.Path{"spec", "topology", "workers", capi.Deployments.List}
	cluster := describe(u.after.ID)
	leaves := slice.Filter(within(u.leaves, "spec.topology"), isInputOfClass)
	c.refusedAsUpgrade(u)
	if u.isRefused {
		return
	}
	c.breaksByLostWorkers(u)
	if c.rollsByVersion(u) {
		return
	}
	c.rollsByFailureDomain(u.stored, workers, "name", cluster)
	if len(leaves) == 0 {
		return
	}
	at := c.placeOf(u.stored, leaves[0])
	newClass := c.classOf(u.after)
	oldClass := newClass
	isRebased := len(within(leaves, capi.ClassOf(u.now).Path.String())) > 0
	if isRebased {
		oldClass = c.classOf(u.before)
	}
	if oldClass == nil || newClass == nil {
		c.unknownClass(u.after, at)
		return
	}
	if isRebased && c.refusedAsRebase(u, oldClass, newClass) {
		return
	}
	c.unknownExternalPatches(manifestOf(newClass), func(manifest.Path) place { return at })
	desired := func(class *project.Object, cluster manifest.Object) []topology.Desired {
		return c.readInPlace(class).Desired(withFixedWorkerClasses(withSampleVersion(cluster)))
	}
	run := classRun{
		clusters: cluster, advice: planRollout, at: at, told: map[toldField]bool{},
		placeOf: func(stored, diff.Leaf) place { return at },
	}
	old, now := c.asWritten(u)
	c.unknownTemplates(run, c.compareDesired(run, desired(oldClass, old), desired(newClass, now)))
}

// readInPlace reads a class with the templates of its own file.
func (c *change) readInPlace(class *project.Object) *topology.Class {
	return c.readClass(manifestOf(class), class.Template.Manifests())
}

// isInputOfClass reports whether a leaf of a topology decides on the templates or their patches.
func isInputOfClass(leaf diff.Leaf) bool {
	inputs := []string{"variables", "class", "classRef"}
	return slices.ContainsFunc(leaf.Path, func(key string) bool { return slices.Contains(inputs, key) })
}

// classOf returns the class that a Cluster fits best, or nil.
func (c *change) classOf(cluster *project.Object) (best *project.Object) {
	classes, fewest := cluster.Classes(), 0
	if len(classes) == 1 {
		return classes[0]
	}
	for _, class := range classes {
		result := c.readInPlace(class).CheckCluster(withFixedWorkerClasses(manifestOf(cluster)))
		if misfit := len(result.Problems) + result.UnmatchedWorkers; best == nil || misfit < fewest {
			best, fewest = class, misfit
		}
	}
	return best
}
