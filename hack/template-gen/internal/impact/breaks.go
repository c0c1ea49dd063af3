package impact

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
)

func (c *change) breaksByRemoval() {
	c.say(Breaks, "The %s is removed, so %s no longer finds it.", c.before.title(), readerOf(c.before)).
		advise("Switch to another, or keep a copy from the earlier release.").at(place{template: c.before})
}

func (c *change) breaksByRenaming() {
	if c.before.name == c.after.name {
		return
	}
	verdict := c.say(Breaks, "The %s is renamed to %s, so %s no longer finds it by its old name.",
		c.before.title(), code(c.after.shortName()), readerOf(c.before))
	switch flavor, isFlavor := capi.FlavorOf(c.after.name); {
	case !isFlavor:
		verdict = verdict.advise("Use the new name.")
	case flavor == "":
		verdict = verdict.advise("Leave out %s.", code("--flavor"))
	default:
		verdict = verdict.advise("Use %s.", code("--flavor "+flavor))
	}
	verdict.at(place{template: c.after})
}

func readerOf(t *template) string {
	if t.isFlavor() {
		return code("clusterctl generate cluster")
	}
	return "clusterctl"
}

func (c *change) breaksByVariables() {
	v := c.variables
	for _, variable := range v.now.listed {
		old, wasListed := v.old.find(variable.Name)
		if !variable.Required || old.Required || isSetByClusterctl(variable.Name) || v.isInRenaming(variable.Name) {
			continue
		}
		verdict := c.say(Breaks, "The new variable %s is required, so clusterctl fails without it.", code(variable.Name))
		if wasListed {
			verdict = c.say(Breaks, "The variable %s has lost its default, so clusterctl fails without it.",
				code(variable.Name))
		}
		verdict.advise("Set it before you run clusterctl.").at(v.now.placeOf(v.now.firstUse(variable.Name)))
	}
	for _, variable := range v.old.missingFrom(v.now) {
		if name := v.renamed[variable.Name]; name != "" {
			c.say(Breaks, "The variable %s is renamed to %s, so a value under the old name is ignored.",
				code(variable.Name), code(name)).
				advise("Set %s instead.", code(name)).at(v.now.placeOf(v.now.firstUse(name)))
		} else {
			c.breaksByLostVariable(variable.Name)
		}
	}
}

// breaksByLostVariable is for a variable that is no longer read. That is harmless if its objects are gone too.
func (c *change) breaksByLostVariable(name string) {
	if slices.Contains([]string{vars.ClusterName, vars.Namespace}, strings.ToUpper(name)) {
		return // these are no settings of the user's
	}
	at, isInKeptObject := c.whereItWas(name)
	if !isInKeptObject {
		c.changesByLostVariable(name, at)
		return
	}
	c.say(Breaks, "The variable %s is no longer read, so its value is ignored.", code(name)).
		advise("If you set it, edit the generated YAML instead.").at(at)
}

// whereItWas finds what is left of a variable's place, in an object that is still there or has only another name.
func (c *change) whereItWas(name string) (at place, isInKeptObject bool) {
	old := c.variables.old
	if c.before.objects == nil || c.after.objects == nil {
		return old.placeOf(old.firstUse(name)), true
	}
	for _, use := range old.uses[name] {
		value := c.before.objects.ValueAt(use.Pos.Line)
		if value == nil {
			continue
		}
		if after := c.heirOf(value.Object); after != nil {
			return c.placeAt(manifestOf(after), value.Path), true
		}
	}
	return old.placeOf(old.firstUse(name)), false
}

// heirOf returns the later version of an object, or else a new object of its kind, or nil.
func (c *change) heirOf(before *project.Object) *project.Object {
	if i := slices.IndexFunc(c.updates, func(u *update) bool { return u.before == before }); i >= 0 {
		return c.updates[i].after
	}
	if i := slices.IndexFunc(c.added, func(o *project.Object) bool { return o.ID.Kind == before.ID.Kind }); i >= 0 {
		return c.added[i]
	}
	return nil
}

// breaksByReplacement reports a Cluster that names another control plane or infrastructure. No webhook stops that.
func (c *change) breaksByReplacement(u *update) {
	if !capi.Cluster.Is(u.now) {
		return
	}
	roles := []struct{ field, noun string }{{"controlPlaneRef", "control plane"}, {"infrastructureRef", "infrastructure"}}
	for _, role := range roles {
		leaves := within(u.leaves, "spec."+role.field)
		if len(leaves) > 0 && manifest.Get(u.old.Node, "spec", role.field) != nil {
			c.say(Breaks, "The Cluster names another %s, so applying the template to a running cluster creates a second one.",
				role.noun).
				advise("Use the new template only for new clusters, or keep the old %s.", code("spec."+role.field)).
				at(c.placeOf(u.stored, leaves[0]))
		}
	}
}

// breaksByLostWorkers reports the workers that leave a topology, whose controller deletes them.
func (c *change) breaksByLostWorkers(u *update) {
	for _, workers := range capi.WorkerKinds {
		list := manifest.Path{"spec", "topology", "workers", workers.List}
		lost := missingItems(list.In(u.old.Node), list.In(u.now.Node), "name")
		added := missingItems(list.In(u.now.Node), list.In(u.old.Node), "name")
		at := c.placeAt(u.now, list)
		switch {
		case len(lost) > 0 && len(added) > 0:
			c.rollsByNewWorkers(lost, added, at)
		case len(lost) > 0:
			c.say(Breaks, "The topology no longer has the workers %s, so applying it deletes their machines.",
				listOf(lost)).
				advise("Move their workloads first, or add them back to the generated YAML.").at(at)
		case len(added) > 0:
			c.changesByNewWorkers(added, at)
		}
	}
}

// breaksClusters reports what a class no longer offers to the Clusters that use it.
func (c *change) breaksClusters(k *classChange) {
	for _, workers := range capi.WorkerKinds {
		list := manifest.Path{"spec", "workers", workers.List}
		for _, name := range missingItems(list.In(k.old.Node), list.In(k.now.Node), "class") {
			c.say(Breaks, "%s has lost the worker class %s. Cluster API refuses the new class while a Cluster uses that.",
				k.title, code(name)).
				advise("Move those workers to another worker class first.").at(c.placeAt(k.now, list))
		}
	}
	versions := manifest.Path{"spec", "kubernetesVersions"}
	if lost := missingItems(versions.In(k.old.Node), versions.In(k.now.Node)); versions.In(k.now.Node) != nil && len(lost) > 0 {
		c.say(Breaks, "%s no longer lists Kubernetes %s. Cluster API refuses the new class while a Cluster is at such a version.",
			k.title, listOf(lost)).
			advise("Upgrade those clusters first.").at(c.placeAt(k.now, versions))
	}
	c.breaksByClassVariables(k)
}

func (c *change) breaksByClassVariables(k *classChange) {
	now := classVariablesOf(k.now)
	for _, old := range classVariablesOf(k.old) {
		if _, isKept := now.find(old.name); !isKept && !k.newClass.DiscoversVariables() {
			c.say(Breaks, "%s has dropped the variable %s, so a Cluster that has it is no longer valid.",
				k.title, code(old.name)).
				advise("Remove it from each Cluster's %s.", code("spec.topology.variables")).at(c.placeAt(k.now, variablesPath))
		}
	}
	for _, variable := range now {
		old, existed := classVariablesOf(k.old).find(variable.name)
		if variable.mustBeSet() && (!existed || !old.mustBeSet()) {
			c.say(Breaks, "%s now requires the variable %s, so a Cluster without it is not valid.",
				k.title, code(variable.name)).
				advise("Add it to each Cluster's %s.", code("spec.topology.variables")).
				at(c.placeAt(k.now, variable.path.Key("required")))
		}
		if existed {
			c.breaksBySchema(k, old, variable)
		}
	}
}

func (c *change) breaksBySchema(k *classChange, old, now classVariable) {
	for _, limit := range newLimits(old.schema, now.schema) {
		name, at := limit.nameIn(now), c.placeAt(k.now, slices.Concat(now.schemaPath(), limit.path))
		if limit.mayAllowAll {
			c.say(Unknown, "%s has a new check for the variable %s: %s. Whether that refuses values which passed before is not known.",
				k.title, name, limit.text).
				advise("Check your Clusters' values against it.").at(at)
			continue
		}
		c.say(Breaks, "%s narrows the variable %s: %s. A Cluster whose value does not fit is no longer valid.",
			k.title, name, limit.text).
			advise("Change such values before you apply the class.").at(at)
	}
}

// breaksPatches reports the patches that now fail for every Cluster.
func (c *change) breaksPatches(k *classChange) {
	for _, problem := range k.newProblems(func(class *topology.Class) []topology.Problem { return class.Check().Problems }) {
		c.say(Breaks, "%s no longer runs, so its clusters stop being updated: %s.", k.title, prose(problem.Finding.Cause)).
			advise(askLint).at(c.placeAt(problem.Object, problem.Path))
	}
}
