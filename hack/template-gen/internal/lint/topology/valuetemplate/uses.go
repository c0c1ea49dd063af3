package valuetemplate

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Use is a place where a Go template reads its data, such as .image.name.
type Use struct {
	Chain      []string // from the root of the data; empty for the root itself
	Line       int
	IsRelative bool // it is inside a with, which gave the start of the chain
}

// IsMasked reports whether a placeholder is part of a field's name.
func (u Use) IsMasked() bool { return slices.ContainsFunc(u.Chain, placeholder.IsMasked) }

// readsPlaceholder reports whether the value that is read holds a placeholder, or lies inside one.
func (u Use) readsPlaceholder(data any) bool {
	for _, key := range u.Chain {
		if object, isObject := data.(map[string]any); isObject {
			data = object[key]
		}
	}
	return u.IsMasked() || holdsPlaceholder(data)
}

// dot is what the dot stands for. Inside range, that is not known.
type dot struct {
	chain   []string
	isKnown bool
}

type useFinder struct {
	source string
	uses   []Use
}

func findUses(root *parse.ListNode, source string) []Use {
	f := useFinder{source: source}
	f.visit(root, dot{isKnown: true})
	return f.uses
}

// resolve returns the part of the data that a node names.
func resolve(node parse.Node, current dot) dot {
	switch node := node.(type) {
	case *parse.DotNode:
		return current
	case *parse.FieldNode:
		return dot{slices.Concat(current.chain, node.Ident), current.isKnown}
	case *parse.VariableNode:
		return dot{node.Ident[1:], node.Ident[0] == "$"}
	case *parse.PipeNode:
		if len(node.Cmds) == 1 && len(node.Cmds[0].Args) == 1 {
			return resolve(node.Cmds[0].Args[0], current)
		}
	}
	return dot{}
}

func (f *useFinder) visit(node parse.Node, current dot) {
	branch := func(b parse.BranchNode, inside dot) {
		f.visit(b.Pipe, current)
		f.visit(b.List, inside)
		f.visit(b.ElseList, current)
	}
	switch node := node.(type) {
	case *parse.DotNode, *parse.FieldNode, *parse.VariableNode:
		if named := resolve(node, current); named.isKnown {
			line := 1 + strings.Count(f.source[:node.Position()], "\n")
			isRelative := node.Type() != parse.NodeVariable && len(current.chain) > 0
			f.uses = append(f.uses, Use{named.chain, line, isRelative})
		}
	case *parse.IfNode:
		branch(node.BranchNode, current)
	case *parse.RangeNode:
		branch(node.BranchNode, dot{})
	case *parse.WithNode:
		branch(node.BranchNode, resolve(node.Pipe, current))
	case *parse.ActionNode:
		f.visit(node.Pipe, current)
	case *parse.TemplateNode:
		f.visit(node.Pipe, current)
	case *parse.ChainNode:
		f.visit(node.Node, current)
	case *parse.ListNode:
		for i := 0; node != nil && i < len(node.Nodes); i++ {
			f.visit(node.Nodes[i], current)
		}
	case *parse.PipeNode:
		for i := 0; node != nil && i < len(node.Cmds); i++ {
			for _, argument := range node.Cmds[i].Args {
				f.visit(argument, current)
			}
		}
	}
}
