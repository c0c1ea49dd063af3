package partial

import (
	"regexp/syntax"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

var programs memo.Map[string, *syntax.Prog]

// MayMatch reports whether the variables can be filled in so that the text matches a regular
// expression. It runs the expression's automaton, in which a variable may take any steps.
func (u Unknown) MayMatch(pattern string) bool {
	program, err := programs.Get(pattern, func() (*syntax.Prog, error) {
		parsed, err := syntax.Parse(`(?s:.*)(?:`+pattern+`)(?s:.*)`, syntax.Perl)
		if err != nil {
			return nil, err
		}
		return syntax.Compile(parsed.Simplify())
	})
	if err != nil {
		return true
	}
	m := matcher{program}
	states := m.reach([]state{{at: uint32(program.Start), isAtStart: true}}, false) //nolint:gosec // an index
	for i, literal := range u.Shape() {
		if i > 0 {
			states = m.reach(states, true)
		}
		for _, r := range literal {
			states = m.reach(m.step(states, r), false)
		}
	}
	return slices.ContainsFunc(states, func(s state) bool { return program.Inst[s.at].Op == syntax.InstMatch })
}

type state struct {
	at        uint32
	isAtStart bool // no character was read yet
	isAtEnd   bool // a $ was passed, so no character may follow
}

type matcher struct{ *syntax.Prog }

func readsRune(inst *syntax.Inst) bool {
	switch inst.Op {
	case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
		return true
	}
	return false
}

// step returns the states after one character.
func (m matcher) step(states []state, r rune) (next []state) {
	for _, s := range states {
		if inst := &m.Inst[s.at]; readsRune(inst) && !s.isAtEnd && inst.MatchRune(r) {
			next = append(next, state{at: inst.Out})
		}
	}
	return next
}

// reach returns the states that follow without reading a character. With anyText, it may read any text on the way.
func (m matcher) reach(states []state, anyText bool) (reached []state) {
	seen := map[state]bool{}
	for len(states) > 0 {
		s := states[len(states)-1]
		states = states[:len(states)-1]
		if seen[s] {
			continue
		}
		seen[s] = true
		reached = append(reached, s)
		inst := &m.Inst[s.at]
		out := state{inst.Out, s.isAtStart, s.isAtEnd}
		switch {
		case inst.Op == syntax.InstAlt || inst.Op == syntax.InstAltMatch:
			states = append(states, out, state{inst.Arg, s.isAtStart, s.isAtEnd})
		case inst.Op == syntax.InstCapture || inst.Op == syntax.InstNop:
			states = append(states, out)
		case inst.Op == syntax.InstEmptyWidth: // the bounds of lines and words are taken to hold
			if inst.Arg&uint32(syntax.EmptyBeginText) == 0 || s.isAtStart {
				out.isAtEnd = s.isAtEnd || inst.Arg&uint32(syntax.EmptyEndText) != 0
				states = append(states, out)
			}
		case anyText && readsRune(inst) && !s.isAtEnd:
			states = append(states, state{at: inst.Out})
		}
	}
	return reached
}
