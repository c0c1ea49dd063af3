package gotemplate

import (
	"slices"
	"strconv"
	"text/template/parse"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/gotree"
)

// key is one place where a template reads a value.
type key struct {
	path     []string // none for a call of index
	pos      finding.Pos
	top      bool   // the path starts at the values themselves
	tested   bool   // by a condition or default, so it may be unset
	inBranch bool   // not read in every run
	fallback string // the literal that default gives it
}

// scope is what is known about the place of a node.
type scope struct {
	dotIsTop, dollarIsTop bool
	tested, inBranch      bool
	fallback              string
}

// rewriter puts calls of a run's hooks into a parse tree.
type rewriter struct {
	source *marked
	keys   []key
}

func (w *rewriter) rewrite(tree *parse.Tree) {
	isMain := tree.Name == name
	// A defined template is taken to be called with the dot, as most are.
	w.list(tree.Root, scope{dotIsTop: true, dollarIsTop: true, inBranch: !isMain})
}

func (w *rewriter) list(list *parse.ListNode, s scope) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			w.pipe(node.Pipe, s)
			gotree.Then(node.Pipe, "_spend")
		case *parse.TemplateNode:
			if node.Pipe == nil {
				empty := &parse.StringNode{NodeType: parse.NodeString, Pos: node.Pos, Quoted: `""`}
				node.Pipe = gotree.Pipe(node.Pos, empty)
			}
			w.pipe(node.Pipe, s)
			gotree.Then(node.Pipe, "_step")
		case *parse.IfNode:
			w.branch(&node.BranchNode, s, "_truth")
		case *parse.WithNode:
			w.branch(&node.BranchNode, s, "_truth")
		case *parse.RangeNode:
			w.branch(&node.BranchNode, s, "_range")
		}
	}
}

func (w *rewriter) branch(node *parse.BranchNode, s scope, hook string) {
	head := s
	head.tested = node.NodeType != parse.NodeRange
	w.pipe(node.Pipe, head)
	gotree.Then(node.Pipe, hook)
	s.inBranch = true
	w.list(node.ElseList, s)
	s.dotIsTop = s.dotIsTop && node.NodeType == parse.NodeIf
	w.list(node.List, s)
}

// pipe goes from right to left, since a default covers all that is piped to it.
func (w *rewriter) pipe(pipe *parse.PipeNode, s scope) {
	var reversed []*parse.CommandNode
	for i, cmd := range slices.Backward(pipe.Cmds) {
		function := ""
		if identifier, isCall := cmd.Args[0].(*parse.IdentifierNode); isCall {
			function = identifier.Ident
			reversed = append(reversed, gotree.Call(cmd.Pos, "_spend"))
		}
		covered := s
		covered.fallback = ""
		if function == "default" || function == "required" {
			covered.tested = true
			if function == "default" && len(cmd.Args) > 1 {
				covered.fallback = literal(cmd.Args[1])
			}
		}
		logical := function == "and" || function == "or" || function == "not"
		for j, arg := range cmd.Args {
			switch {
			case function == "":
				cmd.Args[j] = w.operand(arg, s)
			case j == 1 && (function == "default" || function == "required"): // the default itself, or the message
				cmd.Args[j] = w.operand(arg, scope{s.dotIsTop, s.dollarIsTop, s.tested, s.inBranch, ""})
			case j > 0 && logical:
				cmd.Args[j] = gotree.Value(cmd.Pos, "_truth", w.operand(arg, covered))
			case j > 0:
				cmd.Args[j] = w.operand(arg, covered)
			}
		}
		if function == "index" {
			w.index(cmd, s)
		}
		reversed = append(reversed, cmd)
		if logical && i > 0 {
			reversed = append(reversed, gotree.Call(cmd.Pos, "_truth"))
		}
		s = covered
	}
	slices.Reverse(reversed)
	pipe.Cmds = reversed
}

// index makes `index . "my-key"` read a key as .Key does.
func (w *rewriter) index(cmd *parse.CommandNode, s scope) {
	var path []string
	if len(cmd.Args) > 2 && isTop(cmd.Args[1], s) {
		if text, isText := cmd.Args[2].(*parse.StringNode); isText {
			path = []string{text.Text}
		}
	}
	cmd.Args = append(gotree.Call(cmd.Pos, "_index", w.key(cmd, path, path != nil, s)).Args, cmd.Args[1:]...)
}

func isTop(node parse.Node, s scope) bool {
	isDollar := node.Type() == parse.NodeVariable && node.String() == "$"
	return node.Type() == parse.NodeDot && s.dotIsTop || isDollar && s.dollarIsTop
}

func (w *rewriter) operand(node parse.Node, s scope) parse.Node {
	var base parse.Node
	var path []string
	switch node := node.(type) {
	case *parse.PipeNode:
		w.pipe(node, s)
	case *parse.FieldNode:
		base, path = &parse.DotNode{NodeType: parse.NodeDot, Pos: node.Pos}, node.Ident
	case *parse.VariableNode:
		base = &parse.VariableNode{NodeType: parse.NodeVariable, Pos: node.Pos, Ident: node.Ident[:1]}
		path = node.Ident[1:]
	case *parse.ChainNode:
		base, path = w.operand(node.Node, s), node.Field
	}
	if len(path) == 0 {
		return node
	}
	return gotree.Value(node.Position(), "_key", w.key(node, path, isTop(base, s), s), base)
}

// key records a key, and returns its number as a literal.
func (w *rewriter) key(at parse.Node, path []string, top bool, s scope) parse.Node {
	number := len(w.keys)
	w.keys = append(w.keys, key{path, w.source.pos(at), top, s.tested, s.inBranch, s.fallback})
	return &parse.NumberNode{
		NodeType: parse.NodeNumber, Pos: at.Position(), IsInt: true, Int64: int64(number), Text: strconv.Itoa(number),
	}
}

func literal(node parse.Node) string {
	if text, isText := node.(*parse.StringNode); isText {
		return text.Text
	}
	return node.String()
}
