package topology

import (
	"errors"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
)

// watch follows a running Go template. It notices when a placeholder decides the
// result, and stops a template that would use up time or memory. To that end, the
// parsed template is rewritten to pass its values through the functions below.
type watch struct {
	hasRandomCall bool

	printed        strings.Builder
	sawPlaceholder bool
	work           int // in bytes and values that were passed around
}

const (
	passesThrough = "_passesThrough" // the value is only copied, so placeholders in it do not matter
	looksAt       = "_looksAt"       // the value matters, but not what it contains
	looksInto     = "_looksInto"     // everything in the value matters
	counts        = "_counts"        // a number says how much to make

	mostWork     = 16 << 20
	workPerValue = 64
	largestCount = 4096
)

var (
	errTooCostly = errors.New("the template does too much work")
	plainFormat  = regexp.MustCompile(`^(?:[^%]|%[svq%])*$`)
	randomCall   = regexp.MustCompile(`^(?:gen[A-Z].*|bcrypt|htpasswd|derivePassword|encryptAES|randInt|shuffle|ago)$`)
)

func addWatch(parsed *template.Template) *watch {
	w := &watch{}
	for _, t := range parsed.Templates() {
		w.rewrite(t.Root)
	}
	parsed.Funcs(template.FuncMap{
		passesThrough: func(value any) (any, error) { return value, w.spend(value) },
		looksAt:       w.lookAt,
		looksInto:     w.lookInto,
		counts:        w.count,
	})
	return w
}

func (w *watch) reset() { *w = watch{hasRandomCall: w.hasRandomCall} }

func (w *watch) Write(text []byte) (int, error) {
	w.printed.Write(text)
	return len(text), w.spend(string(text))
}

func (w *watch) spend(value any) error {
	if !visitStrings(value, func(text string) bool { w.work += workPerValue + len(text); return w.work < mostWork }) {
		return errTooCostly
	}
	return nil
}

func (w *watch) lookAt(value any) (any, error) {
	text, _ := value.(string)
	object, _ := value.(map[string]any)
	w.sawPlaceholder = w.sawPlaceholder || isMasked(text)
	for key := range object {
		w.sawPlaceholder = w.sawPlaceholder || isMasked(key)
	}
	return value, w.spend(value)
}

func (w *watch) lookInto(value any) (any, error) {
	err := w.spend(value)
	if err == nil && !visitStrings(value, func(text string) bool { return !isMasked(text) }) {
		w.sawPlaceholder = true
	}
	return value, err
}

func (w *watch) count(value any) (any, error) {
	if number, isInt := value.(int); isInt && math.Abs(float64(number)) > largestCount {
		return nil, errTooCostly
	}
	text, _ := value.(string)
	if w.work += len(text) * workPerValue; w.work > mostWork {
		return nil, errTooCostly
	}
	return value, nil
}

// visitStrings visits each key and each value, with "" for those that are not strings, until visit returns false.
func visitStrings(value any, visit func(string) bool) bool {
	text, _ := value.(string)
	goesOn := visit(text)
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Map:
		for entries := v.MapRange(); goesOn && entries.Next(); {
			goesOn = visit(entries.Key().String()) && visitStrings(entries.Value().Interface(), visit)
		}
	case reflect.Slice:
		for i := 0; goesOn && i < v.Len(); i++ {
			goesOn = visitStrings(v.Index(i).Interface(), visit)
		}
	}
	return goesOn
}

func call(function string, at parse.Pos, arguments ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: append([]parse.Node{parse.NewIdentifier(function).SetPos(at)}, arguments...)}
}

func pipe(command *parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: command.Pos, Cmds: []*parse.CommandNode{command}}
}

func (w *watch) rewrite(list *parse.ListNode) {
	if list == nil {
		return
	}
	branch := func(b parse.BranchNode) {
		w.rewritePipe(b.Pipe, looksAt)
		w.rewrite(b.List)
		w.rewrite(b.ElseList)
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			w.rewritePipe(node.Pipe, passesThrough)
		case *parse.TemplateNode:
			w.rewritePipe(node.Pipe, passesThrough)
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

// rewritePipe watches the arguments of each call, and then the result with last, unless that is "".
func (w *watch) rewritePipe(p *parse.PipeNode, last string) {
	if p == nil {
		return
	}
	var commands []*parse.CommandNode
	for i, command := range p.Cmds {
		watchers := watchersOf(command)
		for j, argument := range command.Args {
			switch argument := argument.(type) {
			case *parse.PipeNode:
				w.rewritePipe(argument, "")
			case *parse.ChainNode:
				inner, _ := argument.Node.(*parse.PipeNode)
				w.rewritePipe(inner, "")
			case *parse.IdentifierNode:
				w.hasRandomCall = w.hasRandomCall || randomCall.MatchString(argument.Ident)
			}
			for _, watcher := range watchers {
				// A constant takes its type from the function that it is given to, so most are left alone.
				if kind := argument.Type(); j > 0 && kind != parse.NodeNil && (kind != parse.NodeNumber || watcher == counts) {
					command.Args[j] = pipe(call(watcher, argument.Position(), command.Args[j]))
				}
			}
		}
		for _, watcher := range watchers {
			if i > 0 {
				commands = append(commands, call(watcher, command.Pos))
			}
		}
		commands = append(commands, command)
	}
	if p.Cmds = commands; last != "" {
		p.Cmds = append(p.Cmds, call(last, p.Pos))
	}
}

// watchersOf says what a call does with its arguments.
func watchersOf(command *parse.CommandNode) []string {
	function, isCall := command.Args[0].(*parse.IdentifierNode)
	if !isCall {
		return []string{looksInto}
	}
	switch function.Ident {
	case "print", "println", "quote", "squote", "cat", "toString", "list":
		return []string{passesThrough}
	case "and", "or", "not", "empty", "default", "len", "index", "hasKey", "first", "last":
		return []string{looksAt}
	case "until", "untilStep", "seq", "repeat", "indent", "nindent":
		return []string{looksInto, counts}
	case "printf":
		if format, isText := command.Args[min(1, len(command.Args)-1)].(*parse.StringNode); isText && plainFormat.MatchString(format.Text) {
			return []string{passesThrough}
		}
	}
	return []string{looksInto}
}
