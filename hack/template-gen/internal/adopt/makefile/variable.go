package makefile

import (
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
)

// origin is where a variable was set. A later origin wins over an earlier one.
type origin int

const (
	fromEnvironment origin = iota
	fromFile
	fromCommandLine
	overriding
)

type variable struct {
	text     string
	simple   bool // its text is expanded already
	origin   origin
	exported bool

	appends   bool      // it is a target's +=, which adds to the value that the target inherits
	inherited *variable // that value, unless it is the global one
}

type table map[string]variable

type assignment struct {
	name, operator, text string
	origin               origin
	exported             bool
	unsure               bool // it may not count
	ofPattern            bool // it applies when a target is made, and the text of its := is expanded already
}

// patternAssignment is `%.yaml: NAME = value`.
type patternAssignment struct {
	pattern string
	assignment
}

func parseAssignment(line string) (a assignment, isAssignment bool) {
	head, text, isAssignment := cutOutside(line, '=')
	name := strings.TrimRight(head, ":?+!")
	a = assignment{operator: head[len(name):] + "=", text: strings.TrimLeft(text, " \t"), origin: fromFile}
	for isAssignment {
		word, rest := firstWord(strings.TrimSpace(name))
		switch {
		case rest != "" && word == "override":
			a.origin = overriding
		case rest != "" && word == "export":
			a.exported = true
		case rest != "" && word == "private":
			a.unsure = true
		default:
			a.name = strings.TrimSpace(name)
			return a, a.name != "" && indexOutside(a.name, ": \t;") < 0
		}
		name = rest
	}
	return a, false
}

// prepared expands what make expands when it reads an assignment.
func (p *parser) prepared(a assignment) assignment {
	a.name = unknown.WithoutUnset(p.expand(a.name, p.in))
	a.unsure = a.unsure || p.isUnsure()
	return a
}

func (p *parser) assignGlobal(a assignment) {
	a = p.prepared(a)
	if a.exported {
		p.exported[a.name] = true
	}
	if old, isSet := p.variables[a.name]; !isSet || old.origin <= a.origin {
		p.assign(p.variables, a, p.in)
	}
}

func (p *parser) assignForTarget(target string, a assignment) {
	a = p.prepared(a)
	if !strings.Contains(target, "%") {
		if p.targetVariables[target] == nil {
			p.targetVariables[target] = table{}
		}
		p.assignSpecific(p.targetVariables[target], a)
		return
	}
	a.ofPattern = true
	if strings.HasPrefix(a.operator, ":") {
		a.text = p.expand(a.text, p.in)
	}
	// Those of a longer pattern apply later, and so win.
	p.patternVariables = append(p.patternVariables, patternAssignment{target, a})
	byLength := func(a, b patternAssignment) int { return len(a.pattern) - len(b.pattern) }
	slices.SortStableFunc(p.patternVariables, byLength)
}

// assignSpecific sets a variable of a target or a pattern.
func (m *Makefile) assignSpecific(own table, a assignment) {
	global, isGlobal := m.variables[a.name]
	old, isOwn := own[a.name]
	switch {
	case a.operator == "?=" && isGlobal && !isOwn && isEmpty(global.text) == maybe: // it may not be set after all
		own[a.name] = unknownVariable(a)
	case a.operator == "?=" && isGlobal:
	case m.isGiven(a.name) && (global.origin == overriding || a.operator == "+=" && (a.ofPattern || isOwn)):
		own[a.name] = unknownVariable(a) // make is erratic here
	case isOwn && old.origin > a.origin && old.appends: // the override stays, but may no longer append
		a.origin = old.origin
		own[a.name] = unknownVariable(a)
	case isOwn && old.origin > a.origin:
	case global.origin == fromCommandLine && a.origin != overriding:
		own[a.name] = global
	case a.operator == "+=" && !isOwn && !a.unsure:
		own[a.name] = variable{text: a.text, origin: a.origin, exported: a.exported, appends: true}
	default:
		m.assign(own, a, scope{specific: own})
	}
}

// isGiven reports whether the command line sets a variable.
func (m *Makefile) isGiven(name string) bool {
	return slices.ContainsFunc(m.overrides, func(word string) bool { return strings.HasPrefix(word, name+"=") })
}

func unknownVariable(a assignment) variable {
	return variable{text: unknown.Variable(a.name), simple: true, origin: a.origin, exported: a.exported}
}

func (m *Makefile) assign(into table, a assignment, in scope) {
	old, isSet := into[a.name]
	v := variable{text: a.text, origin: a.origin, exported: a.exported || old.exported}
	switch {
	case a.operator == "?=" && isSet:
		return
	case a.operator == "!=":
		v.text, v.simple = m.shell(m.expand(a.text, in)), true
	case a.operator == "+=" && isSet:
		if old.simple {
			v.text = m.expand(a.text, in)
		}
		if isEmpty(v.text) == yes {
			return
		}
		v.text, v.simple, v.appends = m.appended(old.text, v.text), old.simple, old.appends
	case strings.HasPrefix(a.operator, ":") && a.ofPattern:
		v.simple = true
	case strings.HasPrefix(a.operator, ":"):
		v.text, v.simple = m.expand(a.text, in), true
	}
	if a.unsure && (!isSet || v != old) {
		v.text, v.simple, v.appends = unknown.Variable(a.name), true, false
	}
	into[a.name] = v
}

func (m *Makefile) appended(old, more string) string {
	switch {
	case isEmpty(old) == yes:
		return more
	case !m.step(len(old)) || len(old)+len(more) > maxLength:
		return unknown.Value
	}
	return old + " " + more
}

// scopeOf adds a target's variables to those that it inherits.
func (m *Makefile) scopeOf(target string, parent scope) scope {
	ofPatterns := table{}
	for _, a := range m.patternVariables {
		if stem, fits := match(a.pattern, target); fits && stem != "" {
			m.assignSpecific(ofPatterns, a.assignment)
		}
	}
	specific := table{}
	maps.Copy(specific, parent.specific)
	for _, own := range []table{ofPatterns, m.targetVariables[target]} {
		for name, v := range own {
			if inherited, isInherited := specific[name]; isInherited {
				v.inherited = &inherited
			}
			specific[name] = v
		}
	}
	return scope{specific: specific, unsure: parent.unsure}
}

func (m *Makefile) value(name string, in scope) string {
	if local, isLocal := in.locals[name]; isLocal {
		return local
	}
	if v, isSpecific := in.specific[name]; isSpecific {
		return m.valueOf(name, v, in)
	}
	return m.globalValue(name, in)
}

func (m *Makefile) globalValue(name string, in scope) string {
	v, isSet := m.variables[name]
	switch {
	case isSet:
		return m.valueOf(name, v, in)
	case unknown.In(name):
		return unknown.Value
	}
	return unknown.Unset(name)
}

func (m *Makefile) valueOf(name string, v variable, in scope) string {
	text := v.text
	if !v.simple {
		text = m.expand(text, in)
	}
	if !v.appends {
		return text
	}
	inherited := m.globalValue(name, in)
	if v.inherited != nil {
		inherited = m.valueOf(name, *v.inherited, in)
	}
	if isEmpty(inherited) == yes {
		return text
	}
	return inherited + " " + text
}

// Exports is what make exports to every recipe.
func (m *Makefile) Exports() map[string]string {
	m.steps = 0
	return m.environment(scope{})
}

// environment is what make exports to a recipe.
func (m *Makefile) environment(in scope) map[string]string {
	env := map[string]string{}
	exportsAll := m.exportsAll || m.explicit[".EXPORT_ALL_VARIABLES"] != nil
	for _, variables := range []table{m.variables, in.specific} {
		for name, v := range variables {
			isExported, isNamed := m.exported[name]
			if isExported || !isNamed && (v.exported || exportsAll) {
				env[name] = ""
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		env[name] = m.value(name, in)
	}
	env[overridesVariable] = strings.Join(m.overrides, "\n")
	return env
}
