package impact

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

// judgeTemplate gathers the claims about one template, and reports whether it goes through clusterctl.
func (c *change) judgeTemplate() bool {
	c.open()
	switch {
	case !c.before.isForClusterctl() && !c.after.isForClusterctl():
		return false
	case c.after == nil:
		c.say(Breaks, "The %s is removed, so %s no longer finds it.", c.before.title(), readerOf(c.before)).
			advise("Switch to another, or keep a copy from the earlier release.").at(place{template: c.before})
	case c.before == nil:
		c.judgeNewTemplate()
	default:
		c.judgeName()
		c.judgeContent()
	}
	return true
}

func readerOf(t *template) string {
	if t.isFlavor() {
		return "`clusterctl generate cluster`"
	}
	return "clusterctl"
}

func (c *change) judgeNewTemplate() {
	advice := "Running clusters need nothing."
	if flavor, _ := capi.FlavorOf(c.after.name()); flavor != "" {
		advice = "Use it with " + code("clusterctl generate cluster --flavor "+flavor) + "."
	}
	c.say(Changes, "The %s is new.", c.after.title()).advise(advice).at(place{template: c.after})
}

func (c *change) judgeName() {
	if c.before.name() == c.after.name() {
		return
	}
	advice := "Use the new name."
	if flavor, isFlavor := capi.FlavorOf(c.after.name()); flavor != "" {
		advice = "Use " + code("--flavor "+flavor) + "."
	} else if isFlavor {
		advice = "Leave out `--flavor`."
	}
	c.say(Breaks, "The %s is renamed to %s, so %s no longer finds it by its old name.",
		c.before.title(), code(c.after.shortName()), readerOf(c.before)).
		advise(advice).at(place{template: c.after})
}

func (c *change) judgeContent() {
	whole := place{template: c.after}
	if reason := c.unseen(); reason != "" {
		c.say(Unknown, "Not all changes can be seen: %s.", prose(reason)).
			advise("Compare those inputs yourself.").at(whole)
	}
	c.variables = compareVariables(c.before, c.after)
	if c.variables != nil && c.hasObjects() {
		c.judgeObjects()
	} else {
		c.say(Unknown, "The objects were not compared, "+
			"because a version of the template cannot be read as YAML with variables.").
			advise("Compare what `template-gen render` gives for both.").at(whole)
	}
	if c.variables != nil {
		c.judgeVariables()
	}
}
