package impact

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const askLint = "Run `template-gen lint` for the details, and fix the template."

func (c *change) judgeObjects() {
	c.pairObjects()
	if c.noSchemas != nil && len(c.updates)+len(c.added) > 0 {
		c.say(Unknown, "The rules of some CRDs were not checked: %s.", prose(finding.All(c.noSchemas)[0].Cause)).
			advise("Run `template-gen lint` for the details.").at(place{template: c.after})
	}
	for _, removed := range c.removed {
		c.judgeRemoved(removed)
	}
	for _, added := range c.added {
		c.judgeAdded(added)
		c.judgeValidity(added, slice.Filter(c.removed, isOfKind(added))...) // a new name does not make its errors new
	}
	c.judgeReferences()
	for _, u := range c.updates {
		c.judgeUpdate(u)
	}
	c.judgeClasses()
}

func hasMachines(o *project.Object) bool {
	return o.Is(capi.MachineDeployment) || o.Is(capi.MachinePool) || o.Is(capi.Cluster)
}

func (c *change) judgeAdded(o *project.Object) {
	at := c.placeAt(o.Manifest(), manifest.Path{"metadata", "name"})
	switch {
	case hasMachines(o):
		c.say(Changes, "%s is new, so applying the template adds its machines.", describe(o.ID)).
			advise(checkRoom).at(at)
	case o.Is(capi.ClusterClass):
		c.say(Changes, "The ClusterClass %s is new.", code(o.ID.Name)).
			advise("Name it in a Cluster's `spec.topology`.").at(at)
	case o.Is(capi.MachineHealthCheck):
		c.say(Changes, "%s is new, so unhealthy machines get replaced.", describe(o.ID)).
			advise("Check that its timeouts suit your machines.").at(at)
	case isAddon(o):
		c.say(Changes, "The addon %s is new.", describe(o.ID)).advise("Applying the template installs it.").at(at)
	}
}

func (c *change) judgeRemoved(o *project.Object) {
	at := place{template: c.before, line: o.Node.Line}
	switch {
	case hasMachines(o):
		c.say(Changes, "%s is no longer in the template. "+
			"Applying the template does not delete it, so its machines keep running.", describe(o.ID)).
			advise("Delete it yourself once you do not need them.").at(at)
	case o.Is(capi.ClusterClass):
		c.say(Changes, "The ClusterClass %s is no longer in the template. "+
			"Its running clusters stay on it, and get no more changes.", code(o.ID.Name)).
			advise("Move them to another class with `spec.topology`.").at(at)
	case o.Is(capi.MachineHealthCheck), isAddon(o):
		c.say(Changes, "%s is no longer in the template, so new clusters do not get it.", describe(o.ID)).
			advise("Running clusters keep it. Add it yourself if you need it.").at(at)
	}
}

// judgeValidity reports the errors of an object that its earlier versions lack, and whether an update has to fail.
func (c *change) judgeValidity(object *project.Object, earlier ...*project.Object) (isRefused bool) {
	problems := c.errorsOf(object)
	for _, old := range earlier {
		if len(problems) == 0 {
			break
		}
		known := slice.Map(c.errorsOf(old), func(p server.Problem) string { return sentenceOf(old, p) })
		problems = slice.Without(problems, func(p server.Problem) bool {
			mayHaveMoved := old.APIVersion != object.APIVersion && len(known) > 0
			return mayHaveMoved || slices.Contains(known, sentenceOf(object, p))
		})
	}
	for _, problem := range problems {
		name, cause := subject(object.ID), sentenceOf(object, problem)
		at := c.placeAt(object.Manifest(), problem.Path)
		if problem.IsOnCreate {
			c.say(Breaks, "%s can no longer be created, because %s.", name, cause).advise(askLint).at(at)
		} else {
			c.say(Refused, "A cluster refuses %s, because %s.", name, cause).advise(askLint).at(at)
			isRefused = true
		}
	}
	return isRefused
}

// errorsOf checks an object of either version with today's CRDs.
func (c *change) errorsOf(object *project.Object) []server.Problem {
	verdict, _ := c.after.objects.Server.Check(object.Manifest()) // lint reports a CRD that cannot be read
	return slice.Filter(verdict.Problems, func(p server.Problem) bool {
		return !p.MayPass && (p.Unknown || !object.HasGap()) // text in a gap could fix all but an unknown field
	})
}

func sentenceOf(object *project.Object, problem server.Problem) string {
	if len(problem.Path) == 0 {
		return inflected("{it|each} ") + prose(problem.Cause)
	}
	return code(server.FieldName(object.Node, problem.Path)) + " " + prose(problem.Cause)
}

// judgeReferences reports a reference that now leads nowhere, as when only one end of it is renamed.
func (c *change) judgeReferences() {
	for _, o := range c.after.objects.Objects {
		for _, reference := range c.danglingIn(o) {
			target := reference.Target()
			known := slice.FlatMap(c.before.objects.OfKind(o.ID.Kind), c.danglingIn)
			if slices.ContainsFunc(known, func(old capi.Reference) bool { return old.Target().Kind == target.Kind }) {
				continue
			}
			c.say(Breaks, "%s {refers|refer} to %s, which the template does not have, "+
				"so a new cluster does not come up.", subject(o.ID), describe(target)).
				advise("Use the same name in the object and in the references to it.").
				at(c.placeAt(o.Manifest(), reference.Path.Key("name")))
			if u := c.updateTo(o); u != nil {
				u.isRefused = true
			}
		}
	}
}

// danglingIn leaves out the kinds that the template lacks altogether, since those may be in another file.
func (c *change) danglingIn(o *project.Object) []capi.Reference {
	return slice.Filter(capi.References(o.Manifest()), func(reference capi.Reference) bool {
		target := reference.Target()
		candidates := o.Template.OfKind(target.Kind)
		mayBeMeant := func(other *project.Object) bool { return c.variables.mayBeSameName(other.ID.Name, target.Name) }
		return len(candidates) > 0 && !slices.ContainsFunc(candidates, mayBeMeant)
	})
}
