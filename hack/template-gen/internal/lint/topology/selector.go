package topology

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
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
			c.checkSelected(selector, field, c.refsWhere(func(ref capi.TemplateRef) bool { return ref.Selector == field }))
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
		c.ownResult.add(resources.Place, "the selector selects nothing").
			Then("set controlPlane or infrastructureCluster to true, or list names under machineDeploymentClass or machinePoolClass")
	}
}

func (c *Class) checkSelectedClass(selector, name located, kind capi.WorkerKind) {
	pattern := name.text()
	if stars := strings.Count(pattern, "*"); stars > 0 && !c.hasPlaceholder(pattern) {
		isAtEnd := strings.HasPrefix(pattern, "*") || strings.HasSuffix(pattern, "*")
		if stars > 1 || !isAtEnd || len(validation.IsQualifiedName(strings.ReplaceAll(pattern, "*", "a"))) > 0 {
			c.ownResult.add(name.Place, "%q is not a valid pattern for worker classes", pattern).Then("use part of a name with a single * at its start or end")
			return
		}
	}
	classes := c.workers(kind).texts("class")
	mayMatch := func(class string) bool { return c.matcher.MatchesClass(pattern, class) != placeholder.No }
	if !slices.ContainsFunc(classes, mayMatch) {
		found := c.ownResult.add(name.Place, "the selector names the worker class %q, which is not among the ClusterClass's %s", pattern, kind.List).
			Then("correct the name, or remove it")
		suggest(found, pattern, classes)
		return
	}
	candidates := c.refsWhere(func(ref capi.TemplateRef) bool { return ref.Selector == kind.Selector && mayMatch(ref.WorkerClass) })
	c.checkSelected(selector, `the worker class "`+pattern+`"`, candidates)
}

// checkSelected reports a selector whose kind and version match none of the templates that its matchResources picks.
func (c *Class) checkSelected(selector located, what string, candidates []templateRef) {
	mayMatch := func(ref templateRef) bool {
		return c.matcher.MatchesType(selector.node, ref.info) != placeholder.No || c.isUnknown(ref.node)
	}
	if slices.ContainsFunc(candidates, mayMatch) {
		return
	}
	at, next := selector.get("kind"), "correct the kind, or matchResources"
	if same := slices.IndexFunc(candidates, func(ref templateRef) bool { return ref.text("kind") == at.text() }); same >= 0 {
		at, next = selector.get("apiVersion"), "change the selector's apiVersion to "+candidates[same].text("apiVersion")
		candidates = candidates[same : same+1]
	}
	if !at.isSet() {
		at = selector
	}
	problem := c.ownResult.add(at.Place, "the selector matches no template: %s has no %s of %s", what, selector.text("kind"), selector.text("apiVersion")).Then("%s", next)
	for _, ref := range candidates[:min(len(candidates), 2)] {
		problem.Noting(c.posOf(ref.located), "it has a %s of %s", ref.text("kind"), ref.text("apiVersion"))
	}
}
