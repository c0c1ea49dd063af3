package shell

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file is about conditions on values that cannot be known. Commands that have one are
// interpreted twice, the second time with the other answer, and a rule counts if both give it.

const unsureReason = "it depends on a condition that cannot be decided without running a program"

// mustFlip reports whether a condition on these words gets the opposite answer.
func (m *model) mustFlip(words []string) bool {
	if !unknown.IsOpen(strings.Join(words, "")) {
		return false
	}
	m.guessed.Store(true)
	return m.flips
}

// test adapts the arguments of test and [.
func (m *model) test(args []string) []string {
	plain := slice.Map(args, unknown.WithoutUnset)
	if m.mustFlip(args) {
		return slices.Insert(plain, 1, "!")
	}
	return plain
}

// flipProgram succeeds if a condition on its arguments gets the opposite answer.
const flipProgram = "template-gen-flip"

func (m *model) flip(_ *invocation, args []string) error {
	if m.mustFlip(args) {
		return nil
	}
	return errFalse
}

// makeFlippable lets [[ ]] and case ask flipProgram. A flipped case takes its first branch.
func makeFlippable(statement *syntax.Stmt) {
	var operands syntax.Node
	var flipped []*syntax.Stmt
	switch command := statement.Cmd.(type) {
	case *syntax.TestClause:
		operands, flipped = command, []*syntax.Stmt{{Cmd: command, Negated: true}}
	case *syntax.CaseClause:
		if len(command.Items) == 0 {
			return
		}
		operands, flipped = command.Word, command.Items[0].Stmts
	default:
		return
	}
	values := &syntax.DblQuoted{}
	syntax.Walk(operands, func(node syntax.Node) bool {
		switch part := node.(type) {
		case *syntax.ParamExp:
			values.Parts = append(values.Parts, part)
		case *syntax.CmdSubst:
			values.Parts = append(values.Parts, part)
		case *syntax.Lit:
			part.Value = unknown.WithoutUnset(part.Value)
			values.Parts = append(values.Parts, part)
		default:
			return true
		}
		return false
	})
	ask := &syntax.CallExpr{Args: []*syntax.Word{literalWord(flipProgram), {Parts: []syntax.WordPart{values}}}}
	asWritten := &syntax.IfClause{Then: []*syntax.Stmt{{Cmd: statement.Cmd}}}
	statement.Cmd = &syntax.IfClause{Cond: []*syntax.Stmt{{Cmd: ask}}, Then: flipped, Else: asWritten}
}

// SameAs reports whether two rules make the same file in the same way.
func (r Rule) SameAs(other Rule) bool {
	other.Line, other.BuiltBy, other.Overwritten = r.Line, r.BuiltBy, r.Overwritten
	return reflect.DeepEqual(r, other)
}

// agreed gives a problem to each rule that only one of two readings has.
func (m *model) agreed(first, second []Rule) []Rule {
	rules := slices.Clone(first)
	for _, rule := range second {
		if !slices.ContainsFunc(first, func(other Rule) bool { return other.Output == rule.Output }) {
			rules = append(rules, rule)
		}
	}
	for i, rule := range rules {
		isInBoth := slices.ContainsFunc(first, rule.SameAs) && slices.ContainsFunc(second, rule.SameAs)
		if rule.Problem == "" && !isInBoth {
			rules[i].Problem = unsureReason
			m.skipAt(rule.Line, unsureReason)
		}
	}
	return rules
}

// markDiffering marks each file that has another text in the second reading.
func markDiffering(first, second []File) {
	for i, file := range first {
		differs := func(other File) bool { return other.Name == file.Name && other.Text.Text != file.Text.Text }
		if slices.ContainsFunc(second, differs) {
			first[i].Lost = cmp.Or(file.Lost, unsureReason)
		}
	}
}
