package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// call is what a command of a script runs.
type call struct {
	shell    string // "sh", "bash", "." for a file that is sourced, or "" for any other program
	operand  string // that program, or else the file or the script that the shell gets
	isInline bool   // the operand is a script, as in bash -c '...'
	line     int    // of the operand, from 0
}

// whySh says why sh runs an inline script. It is empty if another shell does.
func (c call) whySh() string {
	if c.shell == "sh" {
		return "the command gives it to sh"
	}
	return ""
}

var inlineOption = memo.Regexp(`^-[a-z]*c$`)

// callOf returns the zero call for a node that is no command.
func callOf(node syntax.Node) (c call) {
	command, isCommand := node.(*syntax.CallExpr)
	if !isCommand {
		return c
	}
	for _, arg := range command.Args {
		word := textOf(arg.Parts, bareEscape())
		switch {
		case c.shell == "" && word == "sudo":
		case c.shell == "" && slices.Contains([]string{"sh", "bash", "."}, path.Base(word)):
			c.shell = path.Base(word)
		case c.shell != "" && strings.HasPrefix(word, "-"):
			c.isInline = c.isInline || inlineOption().MatchString(word)
		default:
			c.operand, c.line = word, int(arg.Pos().Line())-1
			return c
		}
	}
	return call{}
}

// What a backslash escapes, without quotes and within double quotes.
var bareEscape, quotedEscape = memo.Regexp(`\\(.)`), memo.Regexp("\\\\([\"$`\\\\])")

// textOf returns a word without its quotes, and with a plain word for each expansion.
func textOf(parts []syntax.WordPart, escape *regexp.Regexp) (text string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += escape.ReplaceAllString(part.Value, "$1")
		case *syntax.SglQuoted:
			if part.Dollar { // its escapes may stand for any syntax
				return "x"
			}
			text += part.Value
		case *syntax.DblQuoted:
			text += textOf(part.Parts, quotedEscape())
		default:
			text += "x"
		}
	}
	return text
}
