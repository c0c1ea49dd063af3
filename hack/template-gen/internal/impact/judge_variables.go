package impact

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func (c *change) judgeVariables() {
	for _, variable := range c.variables.now.listed {
		c.judgeVariable(variable)
	}
	for _, variable := range c.variables.old.listed {
		isSetting := !slices.Contains([]string{vars.ClusterName, vars.Namespace}, strings.ToUpper(variable.Name))
		if isSetting && c.variables.renamed[variable.Name] == "" {
			c.judgeLostUses(variable.Name)
		}
	}
}

// judgeVariable is for a variable of the later version.
func (c *change) judgeVariable(variable vars.Variable) {
	v := c.variables
	oldName := v.oldNameOf(variable.Name)
	old := slice.Find(v.old.listed, func(old vars.Variable) bool { return old.Name == oldName })
	name := code(variable.Name)
	use := v.now.firstUse(variable.Name)
	at := v.now.placeOf(use)
	if oldName != variable.Name {
		c.say(Breaks, "The variable %s is renamed to %s, so a value under the old name is ignored.",
			code(oldName), name).
			advise("Set " + name + " instead.").at(at)
	}
	const setIt = "Set it before you run clusterctl."
	switch isNew := old.Name == ""; {
	case isSetByClusterctl(variable.Name), variable.Required && old.Required:
	case variable.Required && isNew:
		c.say(Breaks, "The new variable %s is required, so clusterctl fails without it.", name).advise(setIt).at(at)
	case variable.Required:
		c.say(Breaks, "The variable %s has lost its default, so clusterctl fails without it.", name).
			advise(setIt).at(at)
	case isNew:
		c.say(Changes, "The variable %s is new, and optional%s.", name, c.withDefault(use)).
			advise("Set it only if you want another value.").at(at)
	case old.Required:
		c.say(Changes, "The variable %s is now optional%s.", name, c.withDefault(use)).
			advise("A value that you set still counts.").at(at)
	default:
		c.judgeDefault(v.old.uses[oldName], v.now.uses[variable.Name])
	}
}

func (c *change) withDefault(use *placeholder.Use) string {
	if !use.HasDefault() || !c.showsDefault(c.after, use) {
		return ""
	}
	return ", with the default " + code(unquoted(use.Default))
}

// judgeDefault looks at all uses of a variable, since each has its own default.
func (c *change) judgeDefault(old, now []*placeholder.Use) {
	pairs := manifest.NewPairing(len(old), len(now))
	manifest.PairBy(pairs, old, now, func(use *placeholder.Use) (string, bool) {
		return unquoted(c.variables.filledText(use.Default)), true
	})
	gone := slices.Index(pairs.Taken, false)
	added := slices.Index(pairs.Origin, -1)
	if gone < 0 || added < 0 {
		return
	}
	from, to := old[gone], now[added]
	values := ""
	if c.showsDefault(c.before, from) && c.showsDefault(c.after, to) {
		values = fromTo(unquoted(from.Default), unquoted(to.Default))
	}
	c.say(Changes, "The default of %s changes%s.%s", code(to.Name), values, c.consequenceOfDefault(to.Name)).
		advise("To keep a running cluster as it is, set the variable to the old value.").at(c.variables.now.placeOf(to))
}

// consequences end the sentence about a default.
var consequences = map[Effect]string{
	Breaks:  " For users who do not set it, that is a breaking change.",
	Refused: " Users who do not set it can expect a refusal when they apply the template to a running cluster.",
	Rolls:   " Users who do not set it can expect their machines to be replaced.",
	Unknown: " It is not known whether users who do not set it get a refusal or new machines.",
}

// consequenceOfDefault judges the objects again for a user who leaves a variable unset, and says the worst that is new.
func (c *change) consequenceOfDefault(name string) string {
	if !c.hasObjects() {
		return ""
	}
	unset := &change{judge: c.judge, before: c.before, after: c.after, variables: c.variables.withUnset(name)}
	unset.judgeObjects()
	known := slice.Set(slice.Map(c.claims, func(each claim) wording { return each.wording }))
	for _, effect := range Effects {
		isNew := func(each claim) bool { return each.effect == effect && !known[each.wording] }
		if consequences[effect] != "" && slices.ContainsFunc(unset.claims, isNew) {
			return consequences[effect]
		}
	}
	return ""
}

// showsDefault reports whether a message may quote the default of a use.
func (c *change) showsDefault(t *template, use *placeholder.Use) bool {
	if c.ShowSecrets || t.objects == nil {
		return c.ShowSecrets
	}
	value := t.objects.ValueAt(use.Pos.Line)
	isInValue := value != nil && strings.Contains(value.Node.Value, use.Name) // and not in a comment or a gap
	return isInValue && !value.IsSecret()
}

func unquoted(text string) string {
	if len(text) >= 2 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `"'`) {
		return text[1 : len(text)-1]
	}
	return text
}

const editInstead = "If you set it, edit the generated YAML instead."

// judgeLostUses is for a variable of the earlier version. Losing it is harmless if its objects are gone too.
func (c *change) judgeLostUses(name string) {
	old, now := c.variables.old, c.variables.now
	if len(now.uses[name]) >= len(old.uses[name]) {
		return
	}
	lost := c.lostUses(name)
	ignored := c.say(Breaks, "The variable %s is no longer read, so its value is ignored.", code(name))
	switch {
	case now.reads(name):
		for _, use := range slice.Filter(lost, lostUse.isHiddenByDefault) {
			c.say(Breaks, "%s no longer {reads|read} the variable %s, so its value is ignored there.",
				subject(use.heir.ID), code(name)).
				advise(c.adviceOnLoss(use)).at(c.placeAt(use.heir.Manifest(), use.path))
		}
	case len(lost) > 0:
		ignored.advise(c.adviceOnLoss(lost...)).at(c.placeAt(lost[0].heir.Manifest(), lost[0].path))
	case !c.hasObjects():
		ignored.advise(editInstead).at(old.placeOf(old.firstUse(name)))
	default:
		c.say(Changes, "The variable %s is gone, together with the objects that used it.", code(name)).
			advise("You no longer need to set it.").at(old.placeOf(old.firstUse(name)))
	}
}

// lostUse is a use in an object whose later version, the heir, does not read the variable at all.
type lostUse struct {
	*placeholder.Use
	path manifest.Path
	heir *project.Object
}

func (c *change) lostUses(name string) (lost []lostUse) {
	if !c.hasObjects() {
		return nil
	}
	for _, use := range c.variables.old.uses[name] {
		value := c.before.objects.ValueAt(use.Pos.Line)
		if value == nil {
			continue
		}
		heir := c.heirOf(value.Object)
		isInHeir := func(later *placeholder.Use) bool {
			other := c.after.objects.ValueAt(later.Pos.Line)
			return other != nil && other.Object == heir
		}
		if heir != nil && !slices.ContainsFunc(c.variables.now.uses[name], isInHeir) {
			lost = append(lost, lostUse{Use: use, path: value.Path, heir: heir})
		}
	}
	return lost
}

// isHiddenByDefault reports whether the field stays, and so may look unchanged to a user who sets nothing.
func (u lostUse) isHiddenByDefault() bool {
	return u.HasDefault() && matters(diff.Leaf{Path: u.path}) && u.path.In(u.heir.Node) != nil
}

// adviceOnLoss names the new variables that stand in the places of a lost one.
func (c *change) adviceOnLoss(lost ...lostUse) string {
	uses := slice.FlatMap(lost, func(u lostUse) []*placeholder.Use {
		return placeholder.Uses(manifest.Text(u.path.In(u.heir.Node)))
	})
	heirs := slice.Unique(slice.Map(uses, func(use *placeholder.Use) string { return use.Name }))
	heirs = slice.Filter(heirs, c.variables.isOneSided)
	if len(heirs) == 0 {
		return editInstead
	}
	return "Set " + listOf(heirs) + " instead."
}
