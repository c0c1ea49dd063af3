package valuetemplate

import (
	"slices"
	"text/template/parse"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/gotree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

var (
	plainFormat = memo.Regexp(`^(?:[^%]|%[svq%])*$`)
	randomCall  = memo.Regexp(`^(?:gen[A-Z].*|bcrypt|htpasswd|derivePassword|encryptAES|randInt|shuffle|ago)$`)
)

// rewriter puts calls of the monitor's hooks into a parsed template.
type rewriter struct {
	isRandom bool // it has met a call that matches randomCall
}

func (r *rewriter) rewrite(list *parse.ListNode) {
	if list == nil {
		return
	}
	branch := func(b parse.BranchNode) {
		r.rewritePipe(b.Pipe, onTest)
		r.rewrite(b.List)
		r.rewrite(b.ElseList)
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			r.rewritePipe(node.Pipe, onCopy)
		case *parse.TemplateNode:
			r.rewritePipe(node.Pipe, onCopy)
		case *parse.IfNode:
			branch(node.BranchNode)
		case *parse.WithNode:
			branch(node.BranchNode)
		case *parse.RangeNode:
			branch(node.BranchNode)
		}
	}
	// Printing nothing counts as work, so that a loop with an empty body ends too.
	list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(&parse.TextNode{NodeType: parse.NodeText, Pos: list.Pos}))
}

// rewritePipe monitors the arguments of each call, and then the result with last, unless that is "".
func (r *rewriter) rewritePipe(p *parse.PipeNode, last string) {
	if p == nil {
		return
	}
	var commands []*parse.CommandNode
	for i, command := range p.Cmds {
		hooks := hooksFor(command)
		for j, argument := range command.Args {
			switch argument := argument.(type) {
			case *parse.PipeNode:
				r.rewritePipe(argument, "")
			case *parse.ChainNode:
				inner, _ := argument.Node.(*parse.PipeNode)
				r.rewritePipe(inner, "")
			case *parse.IdentifierNode:
				r.isRandom = r.isRandom || randomCall().MatchString(argument.Ident)
			}
			for _, hook := range hooks {
				// A constant takes its type from the function that it is given to, so most are left alone.
				if kind := argument.Type(); j > 0 && kind != parse.NodeNil && (kind != parse.NodeNumber || hook == onRepeat) {
					command.Args[j] = gotree.Value(argument.Position(), hook, command.Args[j])
				}
			}
		}
		for _, hook := range hooks {
			if i > 0 {
				commands = append(commands, gotree.Call(command.Pos, hook))
			}
		}
		commands = append(commands, command)
	}
	p.Cmds = commands
	if last != "" {
		gotree.Then(p, last)
	}
}

// hooksFor returns the hooks for the arguments of a call, by what the call does with them.
func hooksFor(command *parse.CommandNode) []string {
	function, isCall := command.Args[0].(*parse.IdentifierNode)
	if !isCall {
		return []string{onTransform}
	}
	switch function.Ident {
	case "print", "println", "quote", "squote", "cat", "toString", "list":
		return []string{onCopy}
	case "and", "or", "not", "empty", "default", "len", "index", "hasKey", "first", "last":
		return []string{onTest}
	case "until", "untilStep", "seq", "repeat", "indent", "nindent":
		return []string{onTransform, onRepeat}
	case "printf":
		if format, isText := command.Args[min(1, len(command.Args)-1)].(*parse.StringNode); isText && plainFormat().MatchString(format.Text) {
			return []string{onCopy}
		}
	}
	return []string{onTransform}
}
