// Package gotree helps to put calls into the parse tree of a Go template, and reads text/template's errors.
package gotree

import (
	"regexp"
	"strconv"
	"text/template/parse"
)

// Call makes a call of a function.
func Call(at parse.Pos, function string, arguments ...parse.Node) *parse.CommandNode {
	return command(at, append([]parse.Node{parse.NewIdentifier(function).SetPos(at)}, arguments...))
}

// Value makes a call that can stand as an argument: (function arguments).
func Value(at parse.Pos, function string, arguments ...parse.Node) *parse.PipeNode {
	return Pipe(at, Call(at, function, arguments...).Args...)
}

// Pipe makes a pipeline of one command.
func Pipe(at parse.Pos, words ...parse.Node) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: at, Cmds: []*parse.CommandNode{command(at, words)}}
}

func command(at parse.Pos, words []parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: words}
}

// Then passes the result of a pipeline through a function.
func Then(pipe *parse.PipeNode, function string) {
	pipe.Cmds = append(pipe.Cmds, Call(pipe.Pos, function))
}

// SplitError returns the line that an error names, or 0, and its reason.
// The reason leaves out the action, which may have been rewritten.
func SplitError(err error) (line int, reason string) {
	const context = `(?:executing ".*?" at <.*?>: )?(?:error calling _\w+: )?`
	pattern := regexp.MustCompile(`(?s)^template: [^:]*:(\d+)(?::\d+)?: ` + context + `(.*)$`)
	parts := pattern.FindStringSubmatch(err.Error())
	if parts == nil {
		return 0, err.Error()
	}
	line, _ = strconv.Atoi(parts[1]) // digits
	return line, parts[2]
}
