package rules

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// bashOnly returns the word that makes a piece of a script bash's own, and what to write for sh.
// The word is "" for any other piece.
func bashOnly(node syntax.Node) (word, instead string) {
	switch n := node.(type) {
	case *syntax.TestClause:
		return "[[", "use [ ]"
	case *syntax.ArithmCmd, *syntax.CStyleLoop:
		return "((", "use $(( )) and [ ]"
	case *syntax.LetClause:
		return "let", "use $(( ))"
	case *syntax.ProcSubst:
		return n.Op.String(), "use a pipe or a file"
	case *syntax.ArrayExpr:
		return "an array", "use a text with spaces"
	case *syntax.ExtGlob:
		return n.Op.String(), "use find"
	case *syntax.SglQuoted:
		if n.Dollar {
			return "$'", "use printf"
		}
	case *syntax.CaseItem:
		if n.Op != syntax.Break {
			return n.Op.String(), "end each branch with ;;"
		}
	case *syntax.WordIter:
		return bracesIn(n.Items)
	case *syntax.CallExpr:
		return bashOnlyCall(n)
	case *syntax.Redirect:
		if n.Op == syntax.WordHdoc {
			return "<<<", "use a pipe"
		}
		if n.Op == syntax.RdrAll || n.Op == syntax.AppAll {
			return n.Op.String(), "use > FILE 2>&1"
		}
	case *syntax.BinaryCmd:
		if n.Op == syntax.PipeAll {
			return "|&", "use 2>&1 |"
		}
	case *syntax.FuncDecl:
		if n.RsrvWord {
			return "function", "write NAME() { ...; }"
		}
	case *syntax.DeclClause:
		if n.Variant.Value == "declare" || n.Variant.Value == "typeset" {
			return n.Variant.Value, "use a plain assignment"
		}
	case *syntax.Assign:
		if n.Append {
			return "+=", "repeat the variable in the value"
		}
	case *syntax.ParamExp:
		changesCase := n.Exp != nil && strings.ContainsAny(n.Exp.Op.String(), ",^")
		if n.Slice != nil || n.Repl != nil || n.Index != nil || n.Excl || changesCase {
			return "this way to expand a variable", "use sed or cut"
		}
	}
	return "", ""
}

// bashBuiltins has what to write for each of the commands that sh lacks.
var bashBuiltins = map[string]string{
	"source": "use . FILE", "pushd": "use cd", "popd": "use cd", "shopt": "remove it",
	"mapfile": "use read in a loop", "readarray": "use read in a loop",
}

func bashOnlyCall(call *syntax.CallExpr) (word, instead string) {
	if len(call.Args) == 0 {
		return "", ""
	}
	words := slice.Map(call.Args, (*syntax.Word).Lit)
	switch program := words[0]; {
	case bashBuiltins[program] != "":
		return program, bashBuiltins[program]
	case program == "set" && slices.Contains(words, "pipefail"):
		return "pipefail", "remove it"
	case (program == "[" || program == "test") && slices.Contains(words, "=="):
		return "==", "use ="
	}
	return bracesIn(call.Args)
}

// braces matches a word such as {1..5} or /etc/{a,b}. After a =, braces are usually for the program.
var braces = memo.Regexp(`^[\w./-]*(\{(\d+\.\.\d+|[\w/-][\w./-]*(,[\w./-]*)+)\})`)

func bracesIn(words []*syntax.Word) (word, instead string) {
	for _, each := range words {
		if match := braces().FindStringSubmatch(each.Lit()); match != nil {
			return match[1], "write out each word"
		}
	}
	return "", ""
}
