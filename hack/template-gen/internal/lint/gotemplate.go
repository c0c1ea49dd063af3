package lint

import (
	"regexp"
	"strings"
	"text/template/parse"
)

// fieldUse is a use of a field of a Go template's data, at a byte offset.
type fieldUse struct {
	name   string
	offset int
}

var simplePlaceholder = regexp.MustCompile(`\$\{[^{}]*\}`)

// rootFields lists the fields of its data that a Go template uses. One that does not parse has none.
func rootFields(text string) []fieldUse {
	const blank = "ǂ" // a letter, so that a placeholder may stand within a field's name
	text = simplePlaceholder.ReplaceAllStringFunc(text, func(placeholder string) string {
		return blank + strings.Repeat("_", len(placeholder)-len(blank))
	})
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		return nil
	}
	var uses []fieldUse
	visitFields(tree.Root, true, func(name string, node parse.Node) {
		if !strings.Contains(name, blank) {
			uses = append(uses, fieldUse{name, int(node.Position())})
		}
	})
	return uses
}

// visitFields follows the dot, which within range and with is no longer the root.
func visitFields(node parse.Node, dotIsRoot bool, visit func(string, parse.Node)) {
	branch := func(b parse.BranchNode, keepsDot bool) {
		visitFields(b.Pipe, dotIsRoot, visit)
		visitFields(b.List, dotIsRoot && keepsDot, visit)
		if b.ElseList != nil {
			visitFields(b.ElseList, dotIsRoot, visit)
		}
	}
	switch node := node.(type) {
	case *parse.FieldNode:
		if dotIsRoot {
			visit(node.Ident[0], node)
		}
	case *parse.VariableNode:
		if node.Ident[0] == "$" && len(node.Ident) > 1 {
			visit(node.Ident[1], node)
		}
	case *parse.IfNode:
		branch(node.BranchNode, true)
	case *parse.RangeNode:
		branch(node.BranchNode, false)
	case *parse.WithNode:
		branch(node.BranchNode, false)
	case *parse.ActionNode:
		visitFields(node.Pipe, dotIsRoot, visit)
	case *parse.ChainNode:
		visitFields(node.Node, dotIsRoot, visit)
	case *parse.ListNode:
		for _, child := range node.Nodes {
			visitFields(child, dotIsRoot, visit)
		}
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			for _, argument := range command.Args {
				visitFields(argument, dotIsRoot, visit)
			}
		}
	}
}
