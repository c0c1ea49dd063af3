package topology

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// truth is the answer to a question that placeholders may leave open. The lowest of several is their "and".
type truth int

const (
	no truth = iota
	maybe
	yes
)

func (c *Class) equals(a, b string) truth {
	switch {
	case c.sameName(a, b):
		return yes
	case c.mayEqual(a, b):
		return maybe
	}
	return no
}

func (c *Class) isOn(flag located) truth {
	switch {
	case flag.isTrue():
		return yes
	case c.isUnknown(flag.node):
		return maybe
	}
	return no
}

func (c *Class) matchesType(selector located, ref templateRef) truth {
	return min(c.equals(selector.text("kind"), ref.text("kind")), c.equals(selector.text("apiVersion"), ref.text("apiVersion")))
}

// matchesClass compares a worker class with a name that may start or end with *.
func (c *Class) matchesClass(pattern, class string) truth {
	suffix, isSuffix := strings.CutPrefix(pattern, "*")
	prefix, isPrefix := strings.CutSuffix(pattern, "*")
	switch {
	case isSuffix && strings.HasSuffix(class, suffix), isPrefix && strings.HasPrefix(class, prefix):
		return yes
	case (isSuffix || isPrefix) && c.hasPlaceholder(pattern+class):
		return maybe
	}
	return c.equals(pattern, class)
}

// selects reports whether a patch's selector picks a template.
func (c *Class) selects(selector located, ref templateRef) truth {
	resource := selector.get("matchResources", ref.selector)
	picked := c.isOn(resource)
	if c.isUnknown(c.lookup(selector.node, "matchResources", ref.selector, "names")) {
		picked = maybe
	}
	for _, name := range resource.get("names").items() {
		picked = max(picked, c.matchesClass(name.text(), ref.workerClass))
	}
	return min(picked, c.matchesType(selector, ref))
}

func (c *Class) checkSelector(selector located) {
	resources := selector.get("matchResources")
	if !resources.isSet() || c.isUnknown(resources.node) {
		return
	}
	selectsAny := false
	for _, field := range []string{"infrastructureCluster", "controlPlane"} {
		flag := resources.get(field)
		if selectsAny = selectsAny || c.isOn(flag) != no; flag.isTrue() {
			c.checkSelected(selector, field, c.templateRefsWhere(func(ref templateRef) bool { return ref.selector == field }))
		}
	}
	for _, kind := range workerKinds {
		selectsAny = selectsAny || c.isUnknown(c.lookup(resources.node, kind.selector, "names"))
		for _, name := range resources.get(kind.selector, "names").items() {
			selectsAny = true
			c.checkSelectedClass(selector, name, kind)
		}
	}
	if !selectsAny {
		c.ownResult.add(resources.Place, "the selector selects nothing").
			then("set controlPlane or infrastructureCluster to true, or list names under machineDeploymentClass or machinePoolClass")
	}
}

func (c *Class) templateRefsWhere(keep func(templateRef) bool) []templateRef {
	return slices.DeleteFunc(c.templateRefs(), func(ref templateRef) bool { return !keep(ref) })
}

func (c *Class) checkSelectedClass(selector, name located, kind workerKind) {
	pattern := name.text()
	if stars := strings.Count(pattern, "*"); stars > 0 && !c.hasPlaceholder(pattern) {
		isAtEnd := strings.HasPrefix(pattern, "*") || strings.HasSuffix(pattern, "*")
		if stars > 1 || !isAtEnd || len(validation.IsQualifiedName(strings.ReplaceAll(pattern, "*", "a"))) > 0 {
			c.ownResult.add(name.Place, "%q is not a valid pattern for worker classes", pattern).then("use part of a name with a single * at its start or end")
			return
		}
	}
	classes := c.workers(kind)
	switch {
	case !slices.ContainsFunc(classes.texts("class"), func(class string) bool { return c.matchesClass(pattern, class) != no }):
		c.ownResult.add(name.Place, "the selector names the worker class %q, which is not among the ClusterClass's %s", pattern, kind.list).
			suggesting(pattern, classes.texts("class")).then("correct the name, or remove it")
	default:
		c.checkSelected(selector, "the worker class \""+pattern+"\"", c.templateRefsWhere(func(ref templateRef) bool {
			return ref.selector == kind.selector && c.matchesClass(pattern, ref.workerClass) != no
		}))
	}
}

// checkSelected reports a selector whose kind and version match none of the templates that its matchResources picks.
func (c *Class) checkSelected(selector located, what string, candidates []templateRef) {
	if slices.ContainsFunc(candidates, func(ref templateRef) bool { return c.matchesType(selector, ref) != no || c.isUnknown(ref.node) }) {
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
	problem := c.ownResult.add(at.Place, "the selector matches no template: %s has no %s of %s", what, selector.text("kind"), selector.text("apiVersion")).then("%s", next)
	for _, ref := range candidates[:min(len(candidates), 2)] {
		problem.noting(ref.Place, "it has a %s of %s", ref.text("kind"), ref.text("apiVersion"))
	}
}
