package makefile

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
)

// answer is ordered, so that min is "and" and max is "or".
type answer int

const (
	no answer = iota
	maybe
	yes
)

func (a answer) not() answer { return yes - a }

func answerOf(holds bool) answer {
	if holds {
		return yes
	}
	return no
}

// isEmpty says whether make would find nothing in a text.
func isEmpty(text string) answer {
	if unknown.IsOpen(text) {
		return maybe
	}
	return answerOf(unknown.WithoutUnset(text) == "")
}

// condition is an ifeq, or one of its like, whose endif is still to come. If it cannot be
// decided, all of its branches are read, and what they set is unknown.
type condition struct {
	branch answer // whether the lines that are being read count
	taken  answer // whether this branch or an earlier one does
}

func (p *parser) hasBranch(wanted answer) bool {
	return slices.ContainsFunc(p.conditions, func(c condition) bool { return c.branch == wanted })
}

func (p *parser) isActive() bool { return !p.hasBranch(no) }
func (p *parser) isUnsure() bool { return p.in.unsure || p.hasBranch(maybe) }

// conditional reads ifeq, else, endif and their like, and reports whether the line was one.
func (p *parser) conditional(line string) bool {
	word, rest := firstWord(line)
	last := len(p.conditions) - 1
	switch {
	case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, word):
		holds := p.holds(word, rest)
		p.conditions = append(p.conditions, condition{holds, holds})
	case word == "else" && last >= 0:
		taken, holds := p.conditions[last].taken, yes
		p.conditions[last].branch = taken.not()
		if rest != "" {
			holds = p.holds(firstWord(rest))
		}
		p.conditions[last] = condition{min(taken.not(), holds), max(taken, holds)}
	case word == "endif" && last >= 0:
		p.conditions = p.conditions[:last]
	default:
		return false
	}
	return true
}

func (p *parser) holds(word, rest string) answer {
	if !p.isActive() {
		return no
	}
	switch word {
	case "ifdef":
		return p.isDefined(rest)
	case "ifndef":
		return p.isDefined(rest).not()
	case "ifeq":
		return p.areEqual(rest)
	}
	return p.areEqual(rest).not()
}

func (p *parser) isDefined(reference string) answer {
	name := unknown.WithoutUnset(p.expand(reference, p.in))
	if unknown.In(name) {
		return maybe
	}
	return isEmpty(p.variables[name].text).not()
}

func (p *parser) areEqual(operands string) answer {
	left, right, isValid := splitOperands(operands)
	left, right = unknown.WithoutUnset(p.expand(left, p.in)), unknown.WithoutUnset(p.expand(right, p.in))
	if !isValid || unknown.In(left+right) {
		return maybe
	}
	return answerOf(left == right)
}

// splitOperands reads (a,b), or two texts in quotes. make drops only the blanks around the comma.
func splitOperands(text string) (left, right string, isValid bool) {
	if end := closing(text); end > 0 {
		left, right, isValid = cutOutside(text[1:end], ',')
		return strings.TrimRight(left, " \t"), strings.TrimLeft(right, " \t"), isValid
	}
	left, text, _ = cutQuoted(text)
	right, _, isValid = cutQuoted(strings.TrimSpace(text))
	return left, right, isValid
}

func cutQuoted(text string) (quoted, rest string, isValid bool) {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		return "", "", false
	}
	return strings.Cut(text[1:], text[:1])
}
