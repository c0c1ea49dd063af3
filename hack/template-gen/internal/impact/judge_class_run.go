package impact

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/webhooks"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// classRun compares what the controller of a class wants before and after a change.
type classRun struct {
	*change
	clusters string // for which, as part of a sentence
	advice   string
	locate   func(stored, diff.Leaf) place
	fallback place              // for what has no line of its own
	told     map[toldField]bool // for an earlier Cluster
}

type toldField struct{ role, name string }

// runSamples runs both versions of a class for each made-up Cluster. A field is told for the first that shows it.
func (c *change) runSamples(k *classChange) {
	name := subjectOfClass(k.after.ID)
	run := classRun{
		change:   c,
		fallback: c.placeAt(k.now, patchesPath),
		told:     map[toldField]bool{},
		advice:   "Apply it at a time when all of them may roll, or publish it as a new ClusterClass.",
		locate: func(s stored, leaf diff.Leaf) place {
			if patches := within(k.leaves, patchesPath.String()); leaf.To == nil && len(patches) > 0 {
				return c.placeOf(k.stored, patches[0]) // a value that is gone may have come from a patch
			}
			return c.placeOf(s, leaf)
		},
	}
	var applied, neverRun []string
	known := len(c.claims)
	for i, sample := range samplesFor(k.old, k.now) {
		run.clusters = "every cluster of " + name
		if sample.condition != "" {
			run.clusters = "the clusters of " + name + " that " + sample.condition
		}
		cluster := withFixedWorkerClasses(sample.cluster)
		old, now := k.oldClass.Desired(cluster), k.newClass.Desired(cluster)
		notRun := run.compare(old, now)
		if i == 0 {
			neverRun = notRun
		}
		neverRun = slice.Filter(neverRun, func(role string) bool { return slices.Contains(notRun, role) })
		for _, desired := range slices.Concat(old, now) {
			applied = append(applied, desired.Patches...)
		}
	}
	run.clusters = "the clusters of " + name
	run.couldNotRun(neverRun)
	if len(c.claims) == known {
		c.judgeUntriedPatches(k, applied)
	}
}

// compare judges each role that both sides have, and returns those for which the class could not be run.
func (run classRun) compare(old, now []topology.Desired) (notRun []string) {
	for _, after := range now {
		before := slice.Find(old, func(before topology.Desired) bool { return before.Name == after.Name })
		switch {
		case before.Name == "":
		case before.Object.Node == nil || after.Object.Node == nil:
			notRun = append(notRun, after.Name)
		default:
			s := run.store(before.Object, after.Object)
			toldAs := func(leaf diff.Leaf) toldField { return toldField{after.Name, s.nameOf(leaf)} }
			isTold := func(leaf diff.Leaf) bool { return run.told[toldAs(leaf)] }
			s.leaves = slice.Without(outside(s.leaves, "spec.machineTemplate"), isTold)
			for _, leaf := range s.leaves {
				run.told[toldAs(leaf)] = true
			}
			if len(s.leaves) > 0 {
				run.judgeRole(after.Ref, s)
			}
		}
	}
	return notRun
}

// judgeRole judges one template that the controller would now want otherwise.
func (run classRun) judgeRole(ref capi.TemplateRef, s stored) {
	refusals := webhooks.CheckUpdate(s.old, s.now)
	for _, problem := range refusals {
		run.say(Refused, "Cluster API cannot update the control plane of %s, because of the change to %s: %s.",
			run.clusters, theFields, prose(problem.Cause)).
			advise(keepValue).about(run.located(s, leavesAround(s.leaves, problem.Path)))
	}
	if len(refusals) > 0 {
		return
	}
	rolling, undecided := s.leaves, within(s.leaves, "spec")
	if s.old.ID.Kind != s.now.ID.Kind {
		rolling = within(rolling, "kind")
	}
	switch {
	case ref.Role == capi.ControlPlane:
		all, first := controlPlaneRolls(s)
		run.rolls("control plane's machines", s, all)
		run.say(Rolls, "The control plane's first machine, if it still runs, is replaced in %s, "+
			"because of the change to %s.", run.clusters, theFields).
			advise(run.advice).about(run.located(s, first))
		undecided = outside(undecided, "spec.version")
	case ref.Role == capi.MachineInfrastructure:
		run.rolls("control plane's machines", s, rolling)
	case ref.Selector == capi.Deployments.Selector:
		run.rolls("workers of class "+workersMark.around(code(ref.WorkerClass)), s, rolling)
	}
	if ref.BecomesObject && !capi.KubeadmControlPlane.Is(s.now) {
		run.say(Unknown, "In %s, the %s changes in %s. "+providerDecides, run.clusters, code(s.now.ID.Kind), theFields).
			advise(tryIt).about(run.located(s, undecided))
	}
}

func (run classRun) rolls(machines string, s stored, leaves []diff.Leaf) {
	run.say(Rolls, "The %s are replaced in %s, because of the change to %s in their %s.",
		machines, run.clusters, theFields, code(s.now.ID.Kind)).
		advise(run.advice).about(run.located(s, leaves))
}

func (run classRun) located(s stored, leaves []diff.Leaf) []field {
	return slice.Map(leaves, func(leaf diff.Leaf) field {
		if at := run.locate(s, leaf); at.line > 0 {
			return field{s.nameOf(leaf), at}
		}
		return field{s.nameOf(leaf), run.fallback}
	})
}

func (run classRun) couldNotRun(roles []string) {
	run.say(Unknown, "It is not known whether machines are replaced in %s, because the class could not be run for %s.",
		run.clusters, theFields).
		advise(tryIt).about(slice.Map(roles, func(role string) field { return field{role, run.fallback} }))
}

// judgeFailureDomains judges the workers of a class or of a topology, which are in a list at a path.
func (c *change) judgeFailureDomains(s stored, list manifest.Path, key, clusters string) {
	for i, worker := range manifest.Items(list.In(s.now.Node)) {
		name := manifest.Text(worker, key)
		old := itemWith(list.In(s.old.Node), key, name)
		from, to := manifest.Text(old, "failureDomain"), manifest.Text(worker, "failureDomain")
		if old != nil && !c.variables.mayBeSameText(from, to) {
			c.say(Rolls, "The workers of %s %s are replaced in %s, because their failure domain changes.",
				key, workersMark.around(code(name)), clusters).
				advise(planRollout).at(c.placeAt(s.now, list.Index(i).Key("failureDomain")))
		}
	}
}

// judgeExternalPatches is for a class that changes, or whose Cluster does.
func (c *change) judgeExternalPatches(class manifest.Object, placeOf func(patch manifest.Path) place) {
	for i, patch := range manifest.Items(patchesPath.In(class.Node)) {
		if manifest.Get(patch, "external") != nil {
			c.say(Unknown, "%s {has|have} the external patch %s, which runs only on a management cluster. "+
				"It may replace machines.", titleOfClass(class.ID), code(manifest.Text(patch, "name"))).
				advise(tryIt).at(placeOf(patchesPath.Index(i)))
		}
	}
}

// judgeUntriedPatches reports the patches whose change no made-up Cluster shows, although another Cluster may.
func (c *change) judgeUntriedPatches(k *classChange, applied []string) {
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
			c.say(Unknown, "%s {changes|change} the patch %s. "+
				"Whether that replaces machines depends on each Cluster's values.", k.title, code(name)).
				advise("Compare what `template-gen render --topology` gives for your Clusters before and after.").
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
