package topology

import (
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
)

func (c *Class) checkPatches() {
	patches := c.spec.get("patches")
	checkUnique(&c.ownResult, patches, "name", "patch")
	for _, patch := range patches.items() {
		c.checkPatchKind(patch)
		if condition := patch.get("enabledIf"); condition.text() != "" {
			c.checkAndMark(condition, func() { c.checkGoTemplate(condition) })
		}
		for _, definition := range patch.get("definitions").items() {
			c.checkSelector(definition.get("selector"))
			for _, operation := range definition.get("jsonPatches").items() {
				c.checkAndMark(operation, func() {
					c.checkOperation(operation)
					c.checkValue(operation, patch.get("enabledIf").isSet())
				})
			}
		}
	}
}

// checkAndMark remembers that a check found something, so that running the patch does not report it again.
func (c *Class) checkAndMark(checked located, check func()) {
	before := len(c.ownResult.Problems)
	check()
	c.hasOwnProblem[checked.node] = len(c.ownResult.Problems) > before
}

func (c *Class) checkPatchKind(patch located) {
	if name := patch.get("name"); name.text() == "inline" {
		c.problemAt(name, `the patch name "inline" is reserved`).Then("rename the patch")
	}
	definitions, external := patch.get("definitions"), patch.get("external")
	switch {
	case c.isUnknown(patch.node), c.isUnknown(external.node):
	case !definitions.isSet() && !external.isSet():
		c.problemAt(patch, "the patch has neither definitions nor external").Then("add one of the two")
	case definitions.isSet() && external.isSet():
		c.problemAt(external, "the patch has both definitions and external").Then("split it into two patches")
	case definitions.isSet() && isEmpty(definitions.node):
		c.problemAt(definitions, "the patch has no definitions, so the topology controller fails on it").
			Then("add a definition, or remove the patch")
	case external.isSet() && !generatesPatches(patch) && external.versioned(capi.ValidateExtension).text() == "":
		c.problemAt(external, "the external patch names no extension that generates patches or validates the topology").
			Then("name one of the two")
	}
}

// generatesPatches reports whether a patch calls an extension that may change the templates.
func generatesPatches(patch located) bool {
	return patch.get("external").versioned(capi.GenerateExtension).text() != ""
}

func (c *Class) checkOperation(operation located) {
	op, path := operation.get("op"), operation.get("path")
	isSupported := slices.Contains([]string{"add", "replace", "remove"}, op.text())
	if op.isSet() && !c.hasPlaceholder(op.text()) && !isSupported {
		c.problemAt(op, "a ClusterClass does not support the operation %q", op.text()).
			Then("use add, replace or remove")
	}
	if path.isSet() && !c.open.MayStartWith(path.text(), "/spec") {
		c.problemAt(path, "the path %s does not start with /spec", path.text()).
			Then("patch only what is under /spec/template")
	}
	for step := range strings.SplitSeq(path.text(), "/") {
		index, err := strconv.Atoi(step)
		switch {
		case err != nil:
		case op.text() == "add" && index != 0:
			c.problemAt(path, "a ClusterClass cannot add at the index %d of a list", index).
				Then("use 0 to prepend or - to append, or replace the whole list")
			return
		case op.text() == "replace" || op.text() == "remove":
			c.problemAt(path, "a ClusterClass cannot use a list index in the path of a %s operation", op.text()).
				Then("replace the whole list")
			return
		}
	}
}

func needsValue(operation located) bool {
	return operation.text("op") != "remove"
}

func (c *Class) checkValue(operation located, isConditional bool) {
	if !needsValue(operation) {
		return
	}
	value, from := operation.get("value"), operation.get("valueFrom")
	variable, template := from.get("variable"), from.get("template")
	switch op := operation.text("op"); {
	case op != "add" && op != "replace", c.isUnknown(from.node):
	case !value.isSet() && !from.isSet():
		c.problemAt(operation, "the operation has neither value nor valueFrom").
			Then("add one of the two; a null value counts as none")
	case value.isSet() && from.isSet():
		c.problemAt(value, "the operation has both value and valueFrom").Then("remove one of the two")
	case from.isSet() && variable.text() == "" && template.text() == "":
		c.problemAt(from, "valueFrom has neither variable nor template").Then("add one of the two")
	case variable.text() != "" && template.text() != "":
		c.problemAt(from, "valueFrom has both variable and template").Then("remove one of the two")
	}
	if template.text() != "" {
		c.checkGoTemplate(template)
	}
	if variable.text() != "" && !c.hasPlaceholder(variable.text()) {
		c.checkVariablePath(variable, isConditional)
	}
}

func (c *Class) checkGoTemplate(text located) {
	template := c.patchTemplate(text)
	if failure := template.Failure; failure != nil {
		c.ownResult.add(lineIn(text, failure.Line, ""), "the Go template does not parse: %s", failure.Reason).
			Then("%s", failure.Advice())
	}
	if template.IsUnread() {
		c.ownResult.skip("the Go template at "+text.Path.String(), "a placeholder may hold part of its syntax")
	}
	for _, use := range template.Uses {
		if len(use.Chain) > 0 {
			c.checkTemplateField(text, use)
		}
	}
}
