package impact

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/webhooks"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
)

// Advice that several verdicts give.
const (
	keepValue = "Keep the old value for clusters that exist."
	tryIt     = "Try the change on a test cluster."
)

const providerDecides = "{Its|Their} provider decides whether that is refused, or replaces machines."

var takeNewName = inflected("Give {the|each} template a new name, and use that in the references to it.")

// judgeUpdate leaves a ClusterClass and a Cluster's topology to judgeClasses.
func (c *change) judgeUpdate(u *update) {
	c.judgeAPIVersion(u)
	isInvalid := c.judgeValidity(u.after, u.before)
	u.isRefused = u.isRefused || isInvalid || c.refusesUpdate(u)
	switch kind := capi.KindOf(u.now); {
	case u.isRefused:
	case u.isUnconverted:
		c.say(Unknown, "The fields of the objects of %s were not compared, "+
			"because only their provider can convert them.", code(kind.Group)).
			advise("If their values change too, see the provider's rules for updates.").at(c.placeOfAPIVersion(u))
	case kind == capi.Cluster:
		c.judgeCluster(u)
	case kind.IsControlPlane():
		c.judgeControlPlane(u)
	case kind == capi.MachineDeployment:
		c.judgeDeployment(u)
	case kind == capi.MachinePool:
		c.judgePool(u)
	case kind == capi.KubeadmConfigTemplate:
		c.judgeWorkerConfig(u)
	case kind.Group == capi.AddonsGroup && kind != capi.ClusterResourceSet:
		c.judgeChart(u)
	case !capi.IsFamily(kind.Group):
		c.judgeAddon(u)
	case kind == capi.KubeadmConfig, kind.IsOfProvider() && !isCurrentAPI(u.now):
		c.leaveToProvider(u, within(u.leaves, "spec"))
	}
}

// leaveToProvider reports the changes on which only a provider's webhooks and controllers decide.
func (c *change) leaveToProvider(u *update, leaves []diff.Leaf) {
	c.say(Unknown, "%s {changes|change} in %s. "+providerDecides, subject(u.after.ID), theFields).
		advise(tryIt).about(c.fieldsOf(u, leaves))
}

// judgeAPIVersion is worded without the kind, so that a conversion is one verdict.
func (c *change) judgeAPIVersion(u *update) {
	if u.before.APIVersion == u.after.APIVersion {
		return
	}
	owner := "The objects of " + code(u.after.ID.Group)
	if isOldAPI(u.before.Manifest()) || isOldAPI(u.after.Manifest()) {
		owner = "Cluster API's own objects"
	}
	old, now := path.Base(u.before.APIVersion), path.Base(u.after.APIVersion)
	c.say(Changes, "%s move%s.", owner, fromTo(old, now)).
		advise("Upgrade the management cluster first, so that it serves " + code(now) + ".").at(c.placeOfAPIVersion(u))
}

func (c *change) placeOfAPIVersion(u *update) place {
	return c.placeAt(u.after.Manifest(), manifest.Path{"apiVersion"})
}

// refusesUpdate reports a valid object that cannot replace its earlier version, and whether this is one.
func (c *change) refusesUpdate(u *update) bool {
	if len(u.leaves) == 0 {
		return false
	}
	byCRD := c.after.objects.Server.CheckUpdate(c.asWritten(u))
	if c.refuses(u, slices.Concat(byCRD, webhooks.CheckUpdate(u.old, u.now))) {
		return true
	}
	leaves := within(u.leaves, "spec")
	if !isTemplate(u.now) || !capi.KindOf(u.now).IsInfrastructure() || len(leaves) == 0 {
		return false
	}
	c.say(Refused, "%s {changes|change} in %s under the same name. Providers usually refuse that.",
		subject(u.after.ID), theFields).
		advise(adviceOnRefusal(u.now)).about(c.fieldsOf(u, leaves))
	return true
}

// refuses reports what a check of an update has found, and whether there is any.
func (c *change) refuses(u *update, problems []server.Problem) bool {
	for _, problem := range problems {
		fields := c.fieldsOf(u, leavesAround(u.leaves, problem.Path))
		if len(fields) == 0 { // it is among those that do not matter otherwise
			fields = []field{{fieldName(problem.Path, u.now.Node), c.placeAt(u.now, problem.Path)}}
		}
		c.say(Refused, "Applying %s over the old {one|ones} is refused, because of the change to %s: %s.",
			subject(u.after.ID), theFields, prose(problem.Cause)).
			advise(adviceOnRefusal(u.now)).about(fields)
	}
	return len(problems) > 0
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
		return inflected("Delete {the|each} object before you apply the template, or give it a new name.")
	}
	return keepValue
}

func (c *change) judgeCluster(u *update) {
	c.judgePartOfCluster(u, "controlPlaneRef", "control plane")
	c.judgePartOfCluster(u, "infrastructureRef", "infrastructure")
	c.say(Changes, "The cluster's network changes in %s. A running cluster cannot move to another network.", theFields).
		advise(keepValue).about(c.fieldsOf(u, within(u.leaves, "spec.clusterNetwork")))
}

// judgePartOfCluster reports a Cluster that names another object for a part. No webhook stops that.
func (c *change) judgePartOfCluster(u *update, reference, part string) {
	leaves := within(u.leaves, "spec."+reference)
	if len(leaves) == 0 || manifest.Get(u.old.Node, "spec", reference) == nil {
		return
	}
	c.say(Breaks, "The Cluster names another %s, so applying the template to a running cluster creates a second one.",
		part).
		advise("Use the new template only for new clusters, or keep the old " + code("spec."+reference) + ".").
		at(c.placeOf(u.stored, leaves[0]))
}
