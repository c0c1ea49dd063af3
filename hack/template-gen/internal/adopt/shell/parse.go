package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
)

// parse reads shell commands, and adapts them to the model.
func parse(text, name string) (*syntax.File, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), name)
	if err != nil {
		return nil, err
	}
	var statements []*syntax.Stmt
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			node.Background = false
			statements = append(statements, node)
		case *syntax.CmdSubst:
			withoutInput(node.Stmts)
		case *syntax.WhileClause:
			withoutInput(node.Do)
			node.Do = counted(node.Do)
		case *syntax.ForClause:
			node.Do = counted(node.Do)
		case *syntax.Redirect:
			substitution, found := node.Word.Parts[0].(*syntax.ProcSubst)
			if found && node.Op == syntax.RdrIn { // < <(…) as <<< "$(…)", which needs no named pipe
				node.Op = syntax.WordHdoc
				printed := &syntax.CmdSubst{Stmts: substitution.Stmts}
				node.Word.Parts[0] = &syntax.DblQuoted{Parts: []syntax.WordPart{printed}}
			}
			markUnset(node.Word.Parts)
		case *syntax.CallExpr:
			if len(node.Args) > 0 && node.Args[0].Lit() != "[" && node.Args[0].Lit() != "test" {
				for _, word := range node.Args {
					markUnset(word.Parts)
				}
			}
		}
		return true
	})
	for _, statement := range statements {
		makeFlippable(statement)
	}
	return file, nil
}

// counted gives a loop's body a command. A body that only assigns would use up no steps.
func counted(body []*syntax.Stmt) []*syntax.Stmt {
	return slices.Insert(body, 0, &syntax.Stmt{Cmd: &syntax.CallExpr{Args: []*syntax.Word{literalWord(":")}}})
}

func literalWord(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: text}}}
}

// withoutInput takes stdin from commands that are not meant to read it. The model lets
// an unknown program read all of stdin, which would leave nothing for the loop or the pipe.
func withoutInput(statements []*syntax.Stmt) {
	for _, statement := range statements {
		call, isCall := statement.Cmd.(*syntax.CallExpr)
		if isCall && len(call.Args) > 0 && call.Args[0].Lit() == "cat" {
			continue
		}
		empty := &syntax.Redirect{Op: syntax.RdrIn, Word: literalWord("/dev/null")}
		statement.Redirs = slices.Insert(statement.Redirs, 0, empty)
	}
}

// markUnset turns $NAME into ${NAME-marker}. A variable that is not set would
// otherwise vanish from a path, and leave the path of another file.
func markUnset(parts []syntax.WordPart) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.DblQuoted:
			markUnset(part.Parts)
		case *syntax.ParamExp:
			isPlain := !part.Excl && !part.Length && part.Index == nil && part.Slice == nil && part.Repl == nil
			if isPlain && part.Exp == nil && part.Param != nil && syntax.ValidName(part.Param.Value) {
				marker := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: unknown.Unset(part.Param.Value)}}}
				part.Short, part.Exp = false, &syntax.Expansion{Op: syntax.DefaultUnset, Word: marker}
			}
		}
	}
}
