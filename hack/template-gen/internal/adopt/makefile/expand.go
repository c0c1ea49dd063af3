package makefile

import (
	"maps"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// The limits stop variables that refer to themselves, or double at each step.
const (
	maxDepth     = 50
	maxSteps     = 500_000
	bytesPerStep = 100
	maxLength    = 1 << 20
)

// step counts work on a text of some size, and reports whether it may be done.
func (m *Makefile) step(size int) bool {
	m.steps += 1 + size/bytesPerStep
	return m.steps <= maxSteps
}

// scope is the surroundings of one expansion.
type scope struct {
	specific table             // the variables of the target, and of those that depend on it
	locals   map[string]string // $@, the arguments of call, and the variable of foreach
	depth    int
	unsure   bool // make may never get here
}

func (s scope) with(more map[string]string) scope {
	locals := map[string]string{}
	maps.Copy(locals, s.locals)
	maps.Copy(locals, more)
	s.locals = locals
	return s
}

// expand passes on whether the line that is being read may not count, for what $(eval …) sets.
func (p *parser) expand(text string, in scope) string {
	in.unsure = p.isUnsure()
	return p.Makefile.expand(text, in)
}

func (m *Makefile) expand(text string, in scope) string {
	in.depth++
	var expanded strings.Builder
	for {
		before, after, _ := strings.Cut(text, "$")
		expanded.WriteString(before)
		if after == "" {
			return expanded.String()
		}
		if in.depth > maxDepth {
			return unknown.Value
		}
		var part string
		switch end := closing(after); {
		case after[0] == '$':
			part, text = "$", after[1:]
		case !m.step(end):
			return unknown.Value
		case end > 0:
			part, text = m.reference(joined(after[1:end]), in), after[end+1:]
		case after[0] == '(' || after[0] == '{': // it is never closed
			return unknown.Value
		default:
			part, text = m.value(after[:1], in), after[1:]
		}
		if !m.step(len(part)) || expanded.Len()+len(part) > maxLength {
			return unknown.Value
		}
		expanded.WriteString(part)
	}
}

// reference expands what stands between $( and ).
func (m *Makefile) reference(text string, in scope) string {
	if end := strings.IndexAny(text, " \t\n"); end > 0 && !strings.ContainsAny(text[:end], "$:") {
		return m.function(text[:end], strings.TrimLeft(text[end:], " \t\n"), in)
	}
	name, substitution, _ := strings.Cut(m.expand(text, in), ":")
	value := m.value(unknown.WithoutUnset(name), in)
	from, to, substitutes := strings.Cut(substitution, "=")
	if !substitutes {
		return value
	}
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	return m.textFunction("patsubst", []string{from, to, value})
}

// closing finds the bracket that closes the one at the start of a text, or returns 0.
func closing(text string) int {
	if text == "" || text[0] != '(' && text[0] != '{' {
		return 0
	}
	closer, depth := byte(')'), 0
	if text[0] == '{' {
		closer = '}'
	}
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			depth++
		case closer:
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return 0
}

// indexOutside finds the first of some characters that is not within a reference, or returns -1.
func indexOutside(text, chars string) int {
	for i := 0; i < len(text); i++ {
		if strings.IndexByte(chars, text[i]) >= 0 {
			return i
		}
		// Between a function's arguments, every pair of parentheses counts.
		isReference := i > 0 && text[i-1] == '$' && (text[i] == '(' || text[i] == '{')
		if isReference || chars == "," && text[i] == '(' {
			end := closing(text[i:])
			if end == 0 {
				return -1
			}
			i += end
		}
	}
	return -1
}

func cutOutside(text string, separator byte) (before, after string, found bool) {
	if i := indexOutside(text, string(separator)); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, "", false
}

// words splits a list. A variable that is not set gives no word.
func words(text string) []string {
	return slice.Filter(strings.Fields(text), func(word string) bool { return isEmpty(word) != yes })
}
