package impact

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const tryIt = "Try the change on a test cluster."

// unseen says why a template may differ although both sides were built alike, or is empty.
func (c *change) unseen() string {
	gaps := c.comparison.NotCompared
	if i := slices.IndexFunc(gaps, func(gap pipeline.Gap) bool { return gap.Output == c.after.output() }); i >= 0 {
		return gaps[i].Reason
	}
	file := c.comparison.File(c.after.output())
	if file != nil && file.Opaque != nil && string(c.before.built.Data) == string(c.after.built.Data) {
		return "it changes in a value from outside the config"
	}
	return ""
}

func (c *change) unknownInputs() {
	if reason := c.unseen(); reason != "" {
		c.say(Unknown, "Not all changes can be seen: %s.",
			prose(reason)).advise("Compare those inputs yourself.").at(place{template: c.after})
	}
}

func (c *change) unknownText() {
	c.say(Unknown, "The objects were not compared, because a version of the template cannot be read as YAML with variables.").
		advise("Compare what %s gives for both.", code("template-gen render")).at(place{template: c.after})
}

// unknownToProvider reports the changes on which only a provider's webhooks and controllers decide.
func (c *change) unknownToProvider(u *update) {
	kind, leaves := capi.KindOf(u.now), within(u.leaves, "spec")
	switch {
	case u.isUnconverted:
		c.say(Unknown, "The fields of the objects of %s were not compared, because only their provider can convert them.",
			code(kind.Group)).
			advise("If their values change too, see the provider's rules for updates.").
			at(c.placeAt(u.now, manifest.Path{"apiVersion"}))
		return
	case kind == capi.MachinePool:
		leaves = within(leaves, "spec.template.spec.bootstrap", "spec.template.spec.infrastructureRef", "spec.failureDomains")
	case kind == capi.KubeadmConfig:
	case !kind.IsOfProvider() || conversions().New(u.now.Node) != nil:
		return
	case kind.IsControlPlane():
		leaves = outside(leaves, "spec.version", "spec.machineTemplate")
	}
	c.say(Unknown, "%s changes in %s. Its provider decides whether that is refused, or replaces machines.",
		describe(u.after.ID), theFields).
		advise(tryIt).about(c.fieldsOf(u, leaves)...)
}

func (c *change) unknownSchemas() {
	if c.noSchemas != nil && len(c.updates)+len(c.added) > 0 {
		c.say(Unknown, "The rules of some CRDs were not checked: %s.", prose(finding.All(c.noSchemas)[0].Cause)).
			advise("Run %s for the details.", code("template-gen lint")).at(place{template: c.after})
	}
}

// unknownInClass is unknownToProvider for an object that the controller of a class updates.
func (c *change) unknownInClass(run classRun, ref capi.TemplateRef, s stored) {
	leaves := within(s.leaves, "spec")
	switch {
	case !ref.BecomesObject || capi.KubeadmControlPlane.Is(s.now):
		return
	case ref.Role == capi.ControlPlane:
		leaves = outside(leaves, "spec.version")
	}
	c.say(Unknown, "In %s, the %s changes in %s. Its provider decides whether that is refused, or replaces machines.",
		run.clusters, code(s.now.ID.Kind), theFields).
		advise(tryIt).about(run.fieldsOf(s, leaves)...)
}

// unknownExternalPatches is for a class that changes, or whose Cluster does. at gives the place for a path in the class.
func (c *change) unknownExternalPatches(class manifest.Object, at func(manifest.Path) place) {
	for i, patch := range manifest.Items(patchesPath.In(class.Node)) {
		if manifest.Get(patch, "external") != nil {
			c.say(Unknown, "%s has the external patch %s, which runs only on a management cluster. It may replace machines.",
				titleOfClass(class), code(manifest.Text(patch, "name"))).advise(tryIt).at(at(patchesPath.Index(i)))
		}
	}
}

// unknownPatches reports the patches that change without an effect on the made-up Clusters, if others may differ.
func (c *change) unknownPatches(k *classChange, applied []string) {
	if k.before.APIVersion != k.after.APIVersion { // then every patch is rewritten
		return
	}
	old, now := patchesPath.In(k.old.Node), patchesPath.In(k.now.Node)
	report := func(patch, at, others *yaml.Node) {
		name := manifest.Text(patch, "name")
		if slices.ContainsFunc(manifest.Items(others), func(other *yaml.Node) bool { return doSame(patch, other) }) {
			return
		}
		if manifest.Get(patch, "enabledIf") != nil || !slices.Contains(applied, name) {
			c.say(Unknown, "%s changes the patch %s. Whether that replaces machines depends on each Cluster's values.",
				k.title, code(name)).
				advise("Compare what %s gives for your Clusters before and after.", code("template-gen render --topology")).
				at(place{template: c.after, line: at.Line})
		}
	}
	for _, patch := range manifest.Items(now) {
		if manifest.Get(patch, "external") == nil { // that has its own verdict
			report(patch, patch, old)
		}
	}
	for _, patch := range manifest.Items(old) {
		report(patch, cmp.Or(itemWith(now, "name", manifest.Text(patch, "name")), now, k.now.Node), now)
	}
}

// doSame reports whether two patches differ only in their names, descriptions and the spacing of their conditions.
func doSame(a, b *yaml.Node) bool {
	conditionOf := func(patch *yaml.Node) string {
		return strings.Join(strings.Fields(manifest.Text(patch, "enabledIf")), "")
	}
	isSame := func(key string) bool { return manifest.Equal(manifest.Get(a, key), manifest.Get(b, key)) }
	return conditionOf(a) == conditionOf(b) && isSame("definitions") && isSame("external")
}

// unknownTemplates is for the roles of a class that could not be run on both sides.
func (c *change) unknownTemplates(run classRun, roles []string) {
	c.say(Unknown, "It is not known whether machines are replaced in %s, because the class could not be run for %s.",
		run.clusters, theFields).
		advise(tryIt).about(slice.Map(roles, func(role string) field { return field{role, run.at} })...)
}

func (c *change) unknownClass(cluster *project.Object, at place) {
	c.say(Unknown, "The topology of %s changes, and its ClusterClass is not in the project, so it is not known whether machines are replaced.",
		describe(cluster.ID)).
		advise(tryIt).at(at)
}
