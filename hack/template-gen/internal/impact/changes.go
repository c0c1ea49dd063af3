package impact

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func (c *change) changesByAddition() {
	verdict := c.say(Changes, "The %s is new.", c.after.title())
	if flavor, _ := capi.FlavorOf(c.after.name); flavor != "" {
		verdict = verdict.advise("Use it with %s.", code("clusterctl generate cluster --flavor "+flavor))
	} else {
		verdict = verdict.advise("Running clusters need nothing.")
	}
	verdict.at(place{template: c.after})
}

func (c *change) changesInVariables() {
	v := c.variables
	for _, variable := range v.now.listed {
		old, wasListed := v.old.find(variable.Name)
		name, use := code(variable.Name), v.now.firstUse(variable.Name)
		switch {
		case isSetByClusterctl(variable.Name) || v.isInRenaming(variable.Name):
		case !variable.Required && !wasListed:
			c.say(Changes, "The variable %s is new, and optional%s.", name, c.withDefault(use)).
				advise("Set it only if you want another value.").at(v.now.placeOf(use))
		case !variable.Required && old.Required:
			c.say(Changes, "The variable %s is now optional%s.", name, c.withDefault(use)).
				advise("A value that you set still counts.").at(v.now.placeOf(use))
		case !variable.Required:
			c.changesInDefault(variable.Name)
		}
	}
}

func (c *change) withDefault(use *placeholder.Use) string {
	if !use.HasDefault() || !c.showsDefault(c.variables.now, use) {
		return ""
	}
	return ", with the default " + code(unquoted(use.Default))
}

func unquoted(text string) string {
	if len(text) >= 2 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `"'`) {
		return text[1 : len(text)-1]
	}
	return text
}

// changesInDefault looks at all uses, since each has its own default.
func (c *change) changesInDefault(name string) {
	v := c.variables
	onlyIn := func(a, b *variableSet) *placeholder.Use {
		for _, use := range a.uses[name] {
			hasSame := func(other *placeholder.Use) bool { return unquoted(other.Default) == unquoted(use.Default) }
			if use.HasDefault() && !slices.ContainsFunc(b.uses[name], hasSame) {
				return use
			}
		}
		return nil
	}
	old, now := onlyIn(v.old, v.now), onlyIn(v.now, v.old)
	if old == nil || now == nil {
		return
	}
	verdict := c.say(Changes, "The default of %s changes.", code(name))
	if c.showsDefault(v.old, old) && c.showsDefault(v.now, now) {
		verdict = c.say(Changes, "The default of %s changes from %s to %s.",
			code(name), code(unquoted(old.Default)), code(unquoted(now.Default)))
	}
	verdict.advise("To keep a running cluster as it is, set the variable to the old value.").at(v.now.placeOf(now))
}

func (c *change) changesByLostVariable(name string, at place) {
	c.say(Changes, "The variable %s is gone, together with the objects that used it.",
		code(name)).advise("You no longer need to set it.").at(at)
}

// changesInWorkers reports the objects with machines of their own that come or go.
func (c *change) changesInWorkers() {
	hasMachines := func(o *project.Object) bool {
		return o.Is(capi.MachineDeployment) || o.Is(capi.MachinePool) || o.Is(capi.Cluster)
	}
	for _, o := range slice.Filter(c.added, hasMachines) {
		c.say(Changes, "%s is new, so applying the template adds its machines.", describe(o.ID)).
			advise("Check that you have room for them.").at(c.placeOfName(o))
	}
	for _, o := range slice.Filter(c.removed, hasMachines) {
		c.say(Changes, "%s is no longer in the template. Applying the template does not delete it, so its machines keep running.",
			describe(o.ID)).
			advise("Delete it yourself once you do not need them.").at(c.placeOfRemoved(o))
	}
	for _, o := range c.removed {
		if o.Is(capi.ClusterClass) {
			c.say(Changes, "The ClusterClass %s is no longer in the template. Its running clusters stay on it, and get no more changes.",
				code(o.ID.Name)).
				advise("Move them to another class with %s.", code("spec.topology")).at(c.placeOfRemoved(o))
		}
	}
}

func (c *change) changesByNewWorkers(names []string, at place) {
	c.say(Changes, "The topology has the new workers %s, so applying it adds their machines.", listOf(names)).
		advise("Check that you have room for them.").at(at)
}

// changesInAPIVersion is worded without the kind, so that a conversion is one verdict.
func (c *change) changesInAPIVersion(u *update) {
	old, now := u.before.APIVersion, u.after.APIVersion
	if old == now {
		return
	}
	owner := "The objects of " + code(u.after.ID.Group)
	if conversions().Old(u.before.Node) != nil || conversions().Old(u.after.Node) != nil {
		owner = "Cluster API's own objects"
	}
	versionOf := func(apiVersion string) string { return code(apiVersion[strings.LastIndex(apiVersion, "/")+1:]) }
	c.say(Changes, "%s move from %s to %s.", owner, versionOf(old), versionOf(now)).
		advise("Upgrade the management cluster first, so that it serves %s.", versionOf(now)).
		at(c.placeAt(manifestOf(u.after), manifest.Path{"apiVersion"}))
}

// changesInObject reports what a cluster accepts without a rollout, where users may expect more or less.
func (c *change) changesInObject(u *update) {
	name := describe(u.after.ID)
	switch kind := capi.KindOf(u.now); {
	case kind == capi.KubeadmConfigTemplate && c.isUsedByDeployment(u.after):
		c.say(Changes, "%s changes in %s under the same name, so only new workers get that.", name, theFields).
			advise("To replace the running workers too, give the template a new name.").about(c.fieldsOf(u, u.leaves)...)
	case kind == capi.KubeadmControlPlane:
		c.changesInControlPlane(u)
	case kind == capi.Cluster:
		c.say(Changes, "The cluster's network changes in %s. A running cluster cannot move to another network.", theFields).
			advise(keepValue).about(c.fieldsOf(u, within(u.leaves, "spec.clusterNetwork"))...)
	case kind.Group == capi.AddonsGroup && kind != capi.ClusterResourceSet:
		c.changesInChart(u)
	case !capi.IsFamily(kind.Group):
		c.changesInAddon(u)
	}
}

func (c *change) isUsedByDeployment(config *project.Object) bool {
	return slices.ContainsFunc(c.after.objects.OfKind(capi.MachineDeployment.Name), func(o *project.Object) bool {
		used := manifest.Text(o.Node, "spec", "template", "spec", "bootstrap", "configRef", "name")
		return placeholder.Same(used, config.ID.Name)
	})
}

func (c *change) changesInControlPlane(u *update) {
	c.say(Changes, "CoreDNS is updated in place, because of the change to %s.", theFields).
		advise("No machine is replaced for it.").about(c.fieldsOf(u, within(u.leaves, dnsConfig))...)
	if all, first := controlPlaneRolls(u.stored); len(all)+len(first) == 0 {
		c.say(Changes, "%s changes in %s, which only a new cluster's first machine reads.",
			describe(u.after.ID), theFields).
			advise("To reach running clusters too, make the same change in %s.", code("joinConfiguration")).
			about(c.fieldsOf(u, outside(within(u.leaves, initConfig), initConfig+healthTimeout))...)
	}
}

func (c *change) changesOnDelete(u *update, leaves []diff.Leaf) {
	c.say(Changes, "%s changes in %s. Its strategy is %s, so the running workers stay.",
		describe(u.after.ID), theFields, code("OnDelete")).
		advise("Delete each Machine to replace it.").about(c.fieldsOf(u, leaves)...)
}

// changesInClass reports what a class newly offers.
func (c *change) changesInClass(k *classChange) {
	for _, workers := range capi.WorkerKinds {
		list := manifest.Path{"spec", "workers", workers.List}
		for i, worker := range manifest.Items(list.In(k.now.Node)) {
			if name := manifest.Text(worker, "class"); itemWith(list.In(k.old.Node), "class", name) == nil {
				c.say(Changes, "%s has the new worker class %s.", k.title, code(name)).
					advise("Use it under %s.", code("spec.topology.workers")).at(c.placeAt(k.now, list.Index(i)))
			}
		}
	}
	for _, variable := range classVariablesOf(k.now) {
		old, existed := classVariablesOf(k.old).find(variable.name)
		switch {
		case variable.mustBeSet():
		case !existed:
			c.say(Changes, "%s has the new optional variable %s.", k.title, code(variable.name)).
				advise("Set it under %s if you need it.", code("spec.topology.variables")).at(c.placeAt(k.now, variable.path))
		default:
			c.changesInClassDefaults(k, old, variable)
		}
	}
}

// changesInClassDefaults counts on the Cluster's webhook, which writes each default into the Cluster.
func (c *change) changesInClassDefaults(k *classChange, old, now classVariable) {
	walkSchemas(old.schema, now.schema, func(at schemaPlace, oldPart, newPart *yaml.Node) {
		from, to := manifest.Get(oldPart, "default"), manifest.Get(newPart, "default")
		values, path := "", slices.Concat(now.schemaPath(), at.path).Key("default")
		switch {
		case to == nil || manifest.Equal(from, c.variables.settled(from, to)):
			return
		case from == nil:
			c.say(Changes, "%s gives %s a default, which running clusters get too.", k.title, at.nameIn(now)).
				advise("Set it first if you want another value.").at(c.placeAt(k.now, path))
			return
		}
		if mayQuote(from) && mayQuote(to) {
			values = " from " + code(from.Value) + " to " + code(to.Value)
		}
		c.say(Changes, "%s changes the default of %s%s.", k.title, at.nameIn(now), values).
			advise("Running clusters keep their value; set the variable to change it.").at(c.placeAt(k.now, path))
	})
}

// mayQuote is true of a scalar that holds no manifest of a Secret.
func mayQuote(value *yaml.Node) bool {
	return value.Kind == yaml.ScalarNode && !secret.Covers(value, nil)
}
