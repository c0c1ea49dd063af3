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

// rewritePipe passes the arguments of each call through hooks, and the result through resultHook if that is given.
func (r *rewriter) rewritePipe(p *parse.PipeNode, resultHook string) {
	if p == nil {
		return
	}
	var commands []*parse.CommandNode
	for i, command := range p.Cmds {
		hooks := hooksFor(command)
		r.rewriteArguments(command, hooks)
		if i > 0 { // the result of the command before is an argument too
			for _, hook := range hooks {
				commands = append(commands, gotree.Call(command.Pos, hook))
			}
		}
		commands = append(commands, command)
	}
	p.Cmds = commands
	if resultHook != "" {
		gotree.Then(p, resultHook)
	}
}

// rewriteArguments passes each argument of a command through some hooks.
func (r *rewriter) rewriteArguments(command *parse.CommandNode, hooks []string) {
	for i, argument := range command.Args {
		switch argument := argument.(type) {
		case *parse.PipeNode:
			r.rewritePipe(argument, "")
		case *parse.ChainNode:
			inner, _ := argument.Node.(*parse.PipeNode)
			r.rewritePipe(inner, "")
		case *parse.IdentifierNode:
			r.isRandom = r.isRandom || randomCall().MatchString(argument.Ident)
		}
		if i == 0 || argument.Type() == parse.NodeNil {
			continue
		}
		for _, hook := range hooks {
			// A number takes its type from the function that it is given to, so most are left alone.
			if argument.Type() != parse.NodeNumber || hook == onRepeat {
				command.Args[i] = gotree.Value(argument.Position(), hook, command.Args[i])
			}
		}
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
		format, isText := command.Args[min(1, len(command.Args)-1)].(*parse.StringNode)
		if isText && plainFormat().MatchString(format.Text) {
			return []string{onCopy}
		}
	}
	return []string{onTransform}
}
