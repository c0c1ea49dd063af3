package makefile

import (
	"maps"
	"strings"
)

// The limits stop variables that refer to themselves, or double at each step.
const (
	maxDepth       = 50
	maxSteps       = 500_000
	stepsPerRecipe = 2000
	maxLength      = 1 << 20
)

type variable struct {
	text     string
	expanded bool
}

// scope is the surroundings of one expansion.
type scope struct {
	locals    map[string]string // $@, the arguments of call, the variable of foreach, and what a nested make is given
	markUnset bool              // in a path, an empty variable would leave the path of another file
	depth     int
	callers   []*rule // the recipes that led here, through $(MAKE)
}

func (s scope) with(more map[string]string) scope {
	locals := map[string]string{}
	maps.Copy(locals, s.locals)
	maps.Copy(locals, more)
	s.locals = locals
	return s
}

func (p *parser) assign(a assignment) {
	name, operator, text := a.name, a.operator, a.text
	old, isSet := p.variables[name]
	switch {
	case operator == "?=" && isSet:
	case operator == "!=":
		p.variables[name] = variable{text: "$(shell " + text + ")"}
	case operator == "+=" && old.expanded:
		p.variables[name] = variable{old.text + " " + p.expand(text, scope{markUnset: true}), true}
	case operator == "+=":
		p.variables[name] = variable{text: strings.TrimSpace(old.text + " " + text)}
	case strings.HasPrefix(operator, ":"):
		p.variables[name] = variable{p.expand(text, scope{markUnset: true}), true}
	default:
		p.variables[name] = variable{text: text}
	}
}

func (p *parser) expand(text string, in scope) string {
	if in.depth++; in.depth > maxDepth {
		return p.Unset("recursion")
	}
	var expanded strings.Builder
	for {
		before, after, _ := strings.Cut(text, "$")
		if expanded.WriteString(before); after == "" {
			return expanded.String()
		}
		if p.steps++; p.steps > maxSteps || expanded.Len() > maxLength {
			return p.Unset("recursion")
		}
		switch end := closing(after); {
		case after[0] == '$':
			expanded.WriteByte('$')
			text = after[1:]
		case end > 0:
			expanded.WriteString(p.reference(after[1:end], in))
			text = after[end+1:]
		default:
			expanded.WriteString(p.value(after[:1], in))
			text = after[1:]
		}
	}
}

// closing finds the bracket that closes the one at the start of a text, or returns 0.
func closing(text string) int {
	closer, depth := map[byte]byte{'(': ')', '{': '}'}[text[0]], 0
	for i := 0; closer != 0 && i < len(text); i++ {
		switch text[i] {
		case text[0]:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return 0
}

// splitOutside splits a text at each separator that is not within brackets.
func splitOutside(text string, separator byte) (parts []string) {
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case separator:
			parts, start = append(parts, text[start:i]), i+1
		case '(', '{':
			i += closing(text[i:])
		}
	}
	return append(parts, text[start:])
}

func (p *parser) value(name string, in scope) string {
	if local, isLocal := in.locals[name]; isLocal {
		return local
	}
	switch v, isSet := p.variables[name]; {
	case !isSet && in.markUnset:
		return p.Unset(name)
	case v.expanded:
		return v.text
	default:
		return p.expand(v.text, in)
	}
}

// reference expands what stands between $( and ).
func (p *parser) reference(text string, in scope) string {
	if end := strings.IndexAny(text, " \t\n"); end > 0 && !strings.ContainsAny(text[:end], "$:") {
		return p.function(text[:end], strings.TrimLeft(text[end:], " \t\n"), in)
	}
	name, substitution, _ := strings.Cut(p.expand(text, in), ":")
	from, to, substitutes := strings.Cut(substitution, "=")
	switch {
	case !substitutes:
		return p.value(name, in)
	case !strings.Contains(from, "%"):
		from, to = "%"+from, "%"+to
	}
	return patsubst(from, to, p.value(name, in))
}
