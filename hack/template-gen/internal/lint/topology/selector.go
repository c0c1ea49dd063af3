package topology

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func (c *Class) checkSelector(selector located) {
	resources := selector.get("matchResources")
	if !resources.isSet() || c.isUnknown(resources.node) {
		return
	}
	selectsAny := false
	for _, field := range []string{"infrastructureCluster", "controlPlane"} {
		flag := resources.get(field)
		selectsAny = selectsAny || c.matcher.IsOn(flag.node) != placeholder.No
		if flag.isTrue() {
			candidates := c.refsWhere(func(ref capi.TemplateRef) bool { return ref.Selector == field })
			c.checkSelected(selector, field, candidates)
		}
	}
	for _, kind := range capi.WorkerKinds {
		selectsAny = selectsAny || c.isUnknown(c.lookup(resources.node, kind.Selector, "names"))
		for _, name := range resources.get(kind.Selector, "names").items() {
			selectsAny = true
			c.checkSelectedClass(selector, name, kind)
		}
	}
	if !selectsAny {
		c.problemAt(resources, "the selector selects nothing").
			Then("set controlPlane or infrastructureCluster to true, " +
				"or list names under machineDeploymentClass or machinePoolClass")
	}
}

func (c *Class) checkSelectedClass(selector, name located, kind capi.WorkerKind) {
	pattern := name.text()
	if strings.Contains(pattern, "*") && !c.hasPlaceholder(pattern) && !isClassPattern(pattern) {
		c.problemAt(name, "%q is not a valid pattern for worker classes", pattern).
			Then("use part of a name with a single * at its start or end")
		return
	}
	classes := c.workers(kind).texts("class")
	mayMatch := func(class string) bool { return c.matcher.MatchesClass(pattern, class) != placeholder.No }
	if !slices.ContainsFunc(classes, mayMatch) {
		const cause = "the selector names the worker class %q, which is not among the ClusterClass's %s"
		found := c.problemAt(name, cause, pattern, kind.List).Then("correct the name, or remove it")
		suggest(found, pattern, classes)
		return
	}
	mayBeSelected := func(ref capi.TemplateRef) bool {
		return ref.Selector == kind.Selector && mayMatch(ref.WorkerClass)
	}
	c.checkSelected(selector, `the worker class "`+pattern+`"`, c.refsWhere(mayBeSelected))
}

// isClassPattern reports whether a text is a name with one * at its start or its end.
func isClassPattern(pattern string) bool {
	isAtEnd := strings.HasPrefix(pattern, "*") || strings.HasSuffix(pattern, "*")
	return isAtEnd && strings.Count(pattern, "*") == 1 && partial.LabelKey.Valid(strings.ReplaceAll(pattern, "*", "a"))
}

// checkSelected reports a selector whose kind and version match none of the templates that its matchResources picks.
func (c *Class) checkSelected(selector located, what string, candidates []templateRef) {
	mayMatch := func(ref templateRef) bool {
		return c.matcher.MatchesType(selector.node, ref.info) != placeholder.No || c.isUnknown(ref.node)
	}
	if slices.ContainsFunc(candidates, mayMatch) {
		return
	}
	kind, apiVersion := selector.get("kind"), selector.get("apiVersion")
	at, next := kind, "correct the kind, or matchResources"
	hasKind := func(ref templateRef) bool { return ref.text("kind") == kind.text() }
	if ofKind := slice.Filter(candidates, hasKind); len(ofKind) > 0 {
		candidates = ofKind[:1]
		at, next = apiVersion, "change the selector's apiVersion to "+ofKind[0].text("apiVersion")
	}
	const cause = "the selector matches no template: %s has no %s of %s"
	problem := c.problemAt(at.or(selector), cause, what, kind.text(), apiVersion.text()).Then("%s", next)
	for _, ref := range candidates[:min(len(candidates), 2)] {
		problem.Noting(c.posOf(ref.located), "it has a %s of %s", ref.text("kind"), ref.text("apiVersion"))
	}
}
