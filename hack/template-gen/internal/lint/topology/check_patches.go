package topology

import (
	"slices"
	"strconv"
	"strings"
)

func (c *Class) checkPatches() {
	patches := c.spec.get("patches")
	checkUnique(&c.checked, patches, "name", "patch")
	for _, patch := range patches.items() {
		c.checkPatchKind(patch)
		if condition := patch.get("enabledIf"); condition.text() != "" {
			c.markIfFaulty(condition, func() { c.checkGoTemplate(condition) })
		}
		for _, definition := range patch.get("definitions").items() {
			c.checkSelector(definition.get("selector"))
			for _, operation := range definition.get("jsonPatches").items() {
				c.markIfFaulty(operation, func() {
					c.checkOperation(operation)
					c.checkValue(operation, patch.get("enabledIf").isSet())
				})
			}
		}
	}
}

// markIfFaulty remembers that a check found something, so that running the patch does not report it again.
func (c *Class) markIfFaulty(p part, check func()) {
	before := len(c.checked.Problems)
	check()
	c.faulty[p.node] = len(c.checked.Problems) > before
}

func (c *Class) checkPatchKind(patch part) {
	if name := patch.get("name"); name.text() == "inline" {
		c.checked.add(name.Place, `the patch name "inline" is reserved`).then("rename the patch")
	}
	definitions, external := patch.get("definitions"), patch.get("external")
	switch {
	case c.isUnknown(patch.node), c.isUnknown(external.node):
	case !definitions.isSet() && !external.isSet():
		c.checked.add(patch.Place, "the patch has neither definitions nor external").then("add one of the two")
	case definitions.isSet() && external.isSet():
		c.checked.add(external.Place, "the patch has both definitions and external").then("split it into two patches")
	case external.isSet() && !generates(patch) && external.either("validateExtension", "validateTopologyExtension").text() == "":
		c.checked.add(external.Place, "the external patch names no extension that generates patches or validates the topology").then("name one of the two")
	}
}

// generates reports whether an extension may change the templates.
func generates(patch part) bool {
	return patch.get("external").either("generateExtension", "generatePatchesExtension").text() != ""
}

func (c *Class) checkOperation(operation part) {
	op, path := operation.get("op"), operation.get("path")
	if op.isSet() && !c.has(op.text()) && !slices.Contains([]string{"add", "replace", "remove"}, op.text()) {
		c.checked.add(op.Place, "a ClusterClass does not support the operation %q", op.text()).then("use add, replace or remove")
	}
	if start, _, _ := strings.Cut(path.text(), "${"); path.isSet() && !strings.HasPrefix(start, "/spec") && (!c.has(path.text()) || !strings.HasPrefix("/spec", start)) {
		c.checked.add(path.Place, "the path %s does not start with /spec", path.text()).then("patch only what is under /spec/template")
	}
	for step := range strings.SplitSeq(path.text(), "/") {
		index, err := strconv.Atoi(step)
		switch {
		case err != nil:
		case op.text() == "add" && index != 0:
			c.checked.add(path.Place, "a ClusterClass cannot add at the index %d of a list", index).then("use 0 to prepend or - to append, or replace the whole list")
			return
		case op.text() == "replace" || op.text() == "remove":
			c.checked.add(path.Place, "a ClusterClass cannot %s through an index of a list", op.text()).then("replace the whole list")
			return
		}
	}
}

func needsValue(operation part) bool {
	return operation.text("op") != "remove"
}

func (c *Class) checkValue(operation part, isConditional bool) {
	if !needsValue(operation) {
		return
	}
	value, from := operation.get("value"), operation.get("valueFrom")
	variable, template := from.get("variable"), from.get("template")
	switch op := operation.text("op"); {
	case op != "add" && op != "replace", c.isUnknown(from.node):
	case !value.isSet() && !from.isSet():
		c.checked.add(operation.Place, "the operation has neither value nor valueFrom").then("add one of the two; a null value counts as none")
	case value.isSet() && from.isSet():
		c.checked.add(value.Place, "the operation has both value and valueFrom").then("remove one of the two")
	case from.isSet() && variable.text() == "" && template.text() == "":
		c.checked.add(from.Place, "valueFrom has neither variable nor template").then("add one of the two")
	case variable.text() != "" && template.text() != "":
		c.checked.add(from.Place, "valueFrom has both variable and template").then("remove one of the two")
	}
	if template.text() != "" {
		c.checkGoTemplate(template)
	}
	if variable.text() != "" && !c.has(variable.text()) {
		c.checkVariablePath(variable, isConditional)
	}
}

func (c *Class) checkGoTemplate(text part) {
	p := c.programOf(text, true)
	if p.failure != nil {
		c.checked.add(lineIn(text, p.failure.line, ""), "the Go template does not parse: %s", p.failure.reason).then("%s", p.failure.advice())
	}
	for _, use := range p.uses {
		if len(use.chain) > 0 {
			c.checkTemplateField(text, use)
		}
	}
}

// lineIn is the place of a word in a line of a text. Lines count from 1.
func lineIn(text part, line int, word string) Place {
	at := text.Place
	at.Word = word
	for each := range strings.Lines(text.text()) {
		if line--; line <= 0 {
			break
		}
		at.Offset += len(each)
	}
	return at
}
