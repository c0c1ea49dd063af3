package classpatch

import (
	"slices"
	"strings"
	"text/template/parse"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file reads and writes enabledIf.

// condition is an enabledIf as a formula. Its zero value always holds.
type condition struct {
	form  form
	parts []condition // of and, or and not
	fact  fact
	text  string // as the expression of a Go template; empty if it cannot be written as one
}

type form int

const (
	allOf form = iota
	anyOf
	negation
	oneFact
)

// fact is a part of a condition that is not understood further. Facts with different subjects
// count as independent, which tries more combinations than can occur, and never fewer.
type fact struct {
	subject string // an expression or a whole template
	equals  string // if set, the subject is compared with this constant
}

func (c condition) isAlways() bool { return c.form == allOf && len(c.parts) == 0 }

func not(c condition) condition {
	if c.form == negation {
		return c.parts[0]
	}
	return call(negation, "not", []condition{c})
}

func and(parts ...condition) condition {
	parts = slice.Without(parts, condition.isAlways)
	if len(parts) == 1 {
		return parts[0]
	}
	return call(allOf, "and", parts)
}

// or leaves out the parts that add nothing to the others.
func or(all ...condition) condition {
	var parts []condition
	for _, part := range slice.FlatMap(all, condition.alternatives) {
		if !part.implies(condition{form: anyOf, parts: parts}) {
			parts = slice.Filter(parts, func(known condition) bool { return !known.implies(part) })
			parts = append(parts, part)
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return call(anyOf, "or", parts)
}

func (c condition) alternatives() []condition {
	if c.form != anyOf {
		return []condition{c}
	}
	return slice.FlatMap(c.parts, condition.alternatives)
}

func call(form form, function string, parts []condition) condition {
	c := condition{form: form, parts: parts}
	if len(parts) == 0 || slices.ContainsFunc(parts, func(part condition) bool { return part.text == "" }) {
		return c
	}
	c.text = function
	for _, part := range parts {
		if strings.Contains(part.text, " ") {
			c.text += " (" + part.text + ")"
		} else {
			c.text += " " + part.text
		}
	}
	return c
}

func (c condition) canHold() bool { return len(combination{}.ways(c, true)) > 0 }

func (c condition) implies(other condition) bool { return !and(c, not(other)).canHold() }

// conditionOf reads a patch's enabledIf. The class declares which variables are booleans.
func conditionOf(class, patch *yaml.Node) condition {
	text := strings.TrimSpace(manifest.Text(patch, "enabledIf"))
	if text == "" {
		return condition{}
	}
	tree := parse.New("enabledIf")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err == nil {
		if c, known := printsTrue(class, tree.Root); known {
			return c
		}
	}
	return condition{form: oneFact, fact: fact{subject: text}}
}

// printsTrue returns the condition under which a part of a template prints true.
func printsTrue(class *yaml.Node, list *parse.ListNode) (c condition, known bool) {
	never := condition{form: anyOf}
	if list == nil {
		return never, true
	}
	nodes := slice.Filter(list.Nodes, func(node parse.Node) bool { return strings.TrimSpace(node.String()) != "" })
	if len(nodes) != 1 {
		return never, len(nodes) == 0
	}
	switch node := nodes[0].(type) {
	case *parse.TextNode:
		if strings.TrimSpace(node.String()) == "true" {
			return condition{}, true
		}
		return never, strings.TrimSpace(node.String()) == "false"
	case *parse.ActionNode:
		return truthOf(node.Pipe), isBoolean(class, node.Pipe)
	case *parse.IfNode:
		then, knowsThen := printsTrue(class, node.List)
		otherwise, knowsOtherwise := printsTrue(class, node.ElseList)
		test := truthOf(node.Pipe)
		known = knowsThen && knowsOtherwise && len(node.Pipe.Decl) == 0
		return or(and(test, then), and(not(test), otherwise)), known
	}
	return never, false
}

// asCall returns the function that gives an expression its value, and the arguments. For
// anything but a call, it returns the expression without brackets as the only argument.
func asCall(node parse.Node) (function string, arguments []parse.Node) {
	pipe, isPipe := node.(*parse.PipeNode)
	if !isPipe {
		return "", []parse.Node{node}
	}
	last := len(pipe.Cmds) - 1
	words := slices.Clone(pipe.Cmds[last].Args)
	if last > 0 {
		words = append(words, &parse.PipeNode{NodeType: parse.NodePipe, Cmds: pipe.Cmds[:last]})
	}
	if name, isCall := words[0].(*parse.IdentifierNode); isCall {
		return name.Ident, words[1:]
	}
	if len(words) == 1 {
		return asCall(words[0])
	}
	return "", []parse.Node{pipe}
}

// truthOf returns the condition under which an if takes an expression for true.
func truthOf(node parse.Node) condition {
	function, arguments := asCall(node)
	c := condition{form: oneFact, fact: fact{subject: node.String()}}
	switch {
	case function == "":
		node = arguments[0]
		c.fact.subject = node.String()
	case function == "and":
		c = and(slice.Map(arguments, truthOf)...)
	case function == "or":
		c = or(slice.Map(arguments, truthOf)...)
	case (function == "not" || function == "empty") && len(arguments) == 1:
		c = not(truthOf(arguments[0]))
	case (function == "eq" || function == "ne") && len(arguments) == 2:
		c = equality(arguments[0], arguments[1])
		if function == "ne" {
			c = not(c)
		}
	}
	c.text = node.String()
	return c
}

func equality(a, b parse.Node) condition {
	operand := func(node parse.Node) string {
		if node.Type() == parse.NodePipe {
			return "(" + node.String() + ")"
		}
		return node.String()
	}
	isConstant := func(node parse.Node) bool {
		return node.Type() == parse.NodeString || node.Type() == parse.NodeNumber || node.Type() == parse.NodeBool
	}
	text := "eq " + operand(a) + " " + operand(b)
	c := condition{form: oneFact, fact: fact{subject: text}, text: text}
	if isConstant(b) {
		c.fact = fact{a.String(), b.String()}
	} else if isConstant(a) {
		c.fact = fact{b.String(), a.String()}
	}
	return c
}

// isBoolean reports whether an expression prints true exactly when an if takes it for true.
func isBoolean(class *yaml.Node, node parse.Node) bool {
	function, arguments := asCall(node)
	switch function {
	case "not", "empty", "eq", "ne", "lt", "le", "gt", "ge", "semverCompare", "has", "hasKey", "contains":
		return true
	case "and", "or":
		return slice.All(arguments, func(argument parse.Node) bool { return isBoolean(class, argument) })
	case "":
		field, isField := arguments[0].(*parse.FieldNode)
		return isField && manifest.Text(schemaOf(class, field.Ident), "type") == "boolean"
	}
	return false
}
