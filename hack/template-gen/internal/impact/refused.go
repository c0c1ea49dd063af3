package impact

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/webhooks"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const (
	askLint     = "Run `template-gen lint` for the details, and fix the template."
	takeNewName = "Give the template a new name, and use that in the references to it."
	keepValue   = "Keep the old value for clusters that exist."
)

// refusedAsInvalid reports the errors that are new in an object, whatever it replaces.
func (c *change) refusedAsInvalid() {
	for _, added := range c.added {
		c.reportInvalid(added, c.errorsOf(added))
	}
	for _, u := range c.updates {
		problems := c.errorsOf(u.after)
		if len(problems) == 0 {
			continue
		}
		known := c.errorsOf(u.before)
		if u.before.APIVersion != u.after.APIVersion && len(known) > 0 { // the old errors may have moved
			continue
		}
		said := slice.Map(known, func(p server.Problem) string { return sentenceOf(u.before, p) })
		problems = slices.DeleteFunc(problems, func(p server.Problem) bool { return slices.Contains(said, sentenceOf(u.after, p)) })
		c.reportInvalid(u.after, problems)
		u.isRefused = slices.ContainsFunc(problems, func(p server.Problem) bool { return !p.IsOnCreate })
	}
}

// errorsOf checks an object of either version with today's CRDs. Text in a gap could fix anything but an unknown field.
func (c *change) errorsOf(object *project.Object) []server.Problem {
	verdict, _ := c.after.objects.Server.Check(manifestOf(object)) // lint reports a CRD that cannot be read
	return slice.Filter(verdict.Problems, func(p server.Problem) bool { return !p.MayPass && (p.Unknown || !object.HasGap()) })
}

func sentenceOf(object *project.Object, problem server.Problem) string {
	if len(problem.Path) == 0 {
		return "it " + prose(problem.Cause)
	}
	return code(server.FieldName(object.Node, problem.Path)) + " " + prose(problem.Cause)
}

func (c *change) reportInvalid(object *project.Object, problems []server.Problem) {
	for _, problem := range problems {
		verdict := c.say(Refused, "A cluster refuses %s, because %s.", describe(object.ID), sentenceOf(object, problem))
		if problem.IsOnCreate {
			verdict = c.say(Breaks, "%s can no longer be created, because %s.",
				describe(object.ID), sentenceOf(object, problem))
		}
		verdict.advise(askLint).at(c.placeAt(manifestOf(object), problem.Path))
	}
}

// refusedAsUpdate reports a valid object that cannot replace its earlier version.
func (c *change) refusedAsUpdate(u *update) {
	if u.isRefused || len(u.leaves) == 0 {
		return
	}
	c.reportRefusals(u, slices.Concat(c.after.objects.Server.CheckUpdate(c.asWritten(u)), webhooks.CheckUpdate(u.old, u.now)))
	if leaves := within(u.leaves, "spec"); !u.isRefused && isInfrastructureTemplate(u.now) && len(leaves) > 0 {
		c.say(Refused, "%s changes in %s under the same name. Providers usually refuse that.",
			describe(u.after.ID), theFields).
			advise("%s", adviceOnRefusal(u.now)).about(c.fieldsOf(u, leaves)...)
		u.isRefused = true
	}
}

// refusedAsUpgrade is for the version of a topology, since its class says how far that may go up.
func (c *change) refusedAsUpgrade(u *update) {
	if len(within(u.leaves, "spec.topology.version")) == 0 {
		return
	}
	if class := c.classOf(u.after); class != nil {
		c.reportRefusals(u, webhooks.CheckUpgrade(u.old, u.now, manifestOf(class)))
	}
}

func (c *change) reportRefusals(u *update, problems []server.Problem) {
	for _, problem := range problems {
		fields := c.fieldsOf(u, leavesAround(u.leaves, problem.Path))
		if len(fields) == 0 { // it is among those that do not matter otherwise
			fields = []field{{fieldName(problem.Path, u.now.Node), c.placeAt(u.now, problem.Path)}}
		}
		c.say(Refused, "Applying %s over the old one is refused, because of the change to %s: %s.",
			describe(u.after.ID), theFields, prose(problem.Cause)).
			advise("%s", adviceOnRefusal(u.now)).about(fields...)
	}
	u.isRefused = len(problems) > 0
}

// leavesAround returns the leaves that are within a path, or that hold it.
func leavesAround(leaves []diff.Leaf, path manifest.Path) []diff.Leaf {
	return slice.Filter(leaves, func(leaf diff.Leaf) bool {
		return leaf.IsWithin(path...) || diff.Leaf{Path: path}.IsWithin(leaf.Path...)
	})
}

func isTemplate(object manifest.Object) bool { return strings.HasSuffix(object.ID.Kind, "Template") }

func isInfrastructureTemplate(object manifest.Object) bool {
	return isTemplate(object) && capi.KindOf(object).IsInfrastructure()
}

func adviceOnRefusal(object manifest.Object) string {
	switch kind := capi.KindOf(object); {
	case strings.HasSuffix(kind.Name, "MachineTemplate"):
		return takeNewName + " That replaces its machines."
	case isTemplate(object):
		return takeNewName
	case kind == capi.ClusterClass:
		return "Publish the change as a new ClusterClass, for new clusters."
	case kind == capi.ClusterResourceSet || !capi.IsFamily(kind.Group):
		return "Delete the object before you apply the template, or give it a new name."
	}
	return keepValue
}

// refusedAsClass reports what the webhook of a class newly refuses, and whether there is any.
func (c *change) refusedAsClass(k *classChange) bool {
	problems := k.newProblems((*topology.Class).OwnProblems)
	for _, problem := range problems {
		c.say(Refused, "%s is refused: %s.",
			k.title, prose(problem.Finding.Cause)).advise(askLint).at(c.placeAt(problem.Object, problem.Path))
	}
	return len(problems) > 0
}

// refusedByController reports a control plane that the controller of a class cannot update, and whether there is one.
func (c *change) refusedByController(run classRun, s stored) bool {
	problems := webhooks.CheckUpdate(s.old, s.now)
	for _, problem := range problems {
		c.say(Refused, "Cluster API cannot update the control plane of %s, because of the change to %s: %s.",
			run.clusters, theFields, prose(problem.Cause)).
			advise(keepValue).about(run.fieldsOf(s, leavesAround(s.leaves, problem.Path))...)
	}
	return len(problems) > 0
}

// refusedAsRebase reports a Cluster that moves to a class with other kinds of templates, and whether it does.
func (c *change) refusedAsRebase(u *update, old, now *project.Object) bool {
	s := c.newUpdate(old, now)
	if len(webhooks.CheckUpdate(s.old, s.now)) == 0 {
		return false
	}
	c.say(Refused, "Applying %s over the old one is refused, because its new ClusterClass has other kinds of templates.",
		describe(u.after.ID)).
		advise("Use the new class only for new clusters.").at(c.placeAt(u.now, capi.ClassOf(u.now).Path))
	return true
}
