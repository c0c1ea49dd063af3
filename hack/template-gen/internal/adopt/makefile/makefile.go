// Package makefile says which commands make would run, without running make, which would
// run the Makefile's $(shell …) calls. It knows the part of GNU make that Makefiles use to
// name files: variables, conditionals, includes, pattern rules, $(eval …) and the common
// text functions. It takes every file to be out of date, as `make -B` does.
//
// Where it is unsure, it does not guess. A value gets a marker of package unknown, and a
// command that may or may not run is Unsure.
package makefile

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Names are the files that make looks for, in its order.
var Names = []string{"GNUmakefile", "makefile", "Makefile"}

// Reader reads the Makefiles of one project.
type Reader struct {
	Files *tree.Tree
	// Shell returns what a command would print in a directory of the project.
	Shell func(dir, command string) string
}

// Call is how make is started.
type Call struct {
	Dir  string // within the project
	Args []string
	Env  map[string]string
}

// Target is a target of the Makefile in a directory, which is also where its commands start.
type Target struct{ Dir, Name string }

// Command is one line of a recipe, as `make -n` would print it.
type Command struct {
	Target Target
	Text   string
	Env    map[string]string
	Unsure bool // whether it runs depends on what cannot be known
}

// Makefile is what make knows once it has read a Makefile and its includes.
type Makefile struct {
	Reader
	dir       string
	goals     []string
	overrides []string // the command line's NAME=VALUE, which a nested make inherits

	variables        table
	targetVariables  map[string]table
	patternVariables []patternAssignment
	exported         map[string]bool
	exportsAll       bool

	rules    []*rule
	explicit map[string][]*rule // by target
	patterns []*rule

	steps int
}

// overridesVariable carries the command line's variables to a nested make, one on each line.
const overridesVariable = "MAKEOVERRIDES"

// Read reads the Makefile that a call names.
func (r Reader) Read(call Call) (*Makefile, error) {
	m := &Makefile{
		Reader: r, dir: call.Dir, overrides: strings.Split(call.Env[overridesVariable], "\n"),
		variables: table{}, targetVariables: map[string]table{},
		exported: map[string]bool{}, explicit: map[string][]*rule{},
	}
	name, err := m.readArgs(call.Args)
	if err != nil {
		return nil, err
	}
	m.setFirstVariables(call.Env)
	p := &parser{Makefile: m}
	for _, word := range m.overrides {
		if a, isAssignment := parseAssignment(word); isAssignment {
			a.origin, a.exported = fromCommandLine, true
			p.assignGlobal(a)
		}
	}
	p.include(name)
	if p.problem == nil && m.steps > maxSteps {
		p.problem = errors.New("its variables grow without end")
	}
	return m, p.problem
}

var harmlessFlags = []string{"-s", "-B", "-k", "-w", "--silent", "--no-print-directory"}

// readArgs takes the goals, the variables and the directory, and returns the Makefile's name.
func (m *Makefile) readArgs(args []string) (name string, err error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if (arg == "-C" || arg == "-f") && i+1 < len(args) {
			i++
			arg += args[i]
		}
		switch {
		case strings.HasPrefix(arg, "-C") || strings.HasPrefix(arg, "--directory="):
			m.dir = m.resolve(strings.TrimPrefix(strings.TrimPrefix(arg, "-C"), "--directory="))
		case strings.HasPrefix(arg, "-f") && name == "":
			name = arg[len("-f"):]
		case strings.HasPrefix(arg, "-j") || slices.Contains(harmlessFlags, arg):
		case strings.HasPrefix(arg, "-"):
			return "", errors.New("init does not know the flag " + arg)
		case strings.Contains(arg, "="):
			m.overrides = append(m.overrides, arg)
		default:
			m.goals = append(m.goals, targetNames(arg)...)
		}
	}
	isFile := func(name string) bool { return m.Files.IsFile(m.resolve(name)) }
	name = cmp.Or(name, slice.Find(Names, isFile))
	if !isFile(name) {
		return "", errors.New("there is no Makefile")
	}
	return name, nil
}

func (m *Makefile) setFirstVariables(env map[string]string) {
	set := func(name, value string) { m.variables[name] = variable{text: value, simple: true} }
	set("MAKE", "make")
	set("RM", "rm -f")
	for name, value := range env {
		m.variables[name] = variable{text: value, simple: true, exported: true}
	}
	for name := range strings.FieldsSeq("HOME USER PATH MAKE_VERSION MAKE_HOST MAKEFLAGS MAKELEVEL .FEATURES") {
		set(name, unknown.Variable(name))
	}
	set("CURDIR", m.Files.Abs(m.dir))
	set("PWD", m.Files.Abs(m.dir))
	set("MAKEFILE_LIST", "")
	set("MAKECMDGOALS", strings.Join(m.goals, " "))
	if len(m.goals) == 0 { // the caller may go on to ask about any target
		set("MAKECMDGOALS", unknown.Variable("MAKECMDGOALS"))
	}
}

func (m *Makefile) resolve(name string) string {
	if path.IsAbs(name) {
		return m.Files.Name(name)
	}
	return path.Join(m.dir, name)
}

// Value expands a variable.
func (m *Makefile) Value(name string) string {
	m.steps = 0
	return m.value(name, scope{})
}

// DefaultGoal is the target that make takes if it is given none.
func (m *Makefile) DefaultGoal() string {
	all := slice.FlatMap(m.rules, func(r *rule) []string { return r.targets })
	return slice.Find(append(targetNames(m.Value(".DEFAULT_GOAL")), all...), isOrdinary)
}

// Targets lists what the Makefile can make, in its order. A pattern rule makes the files that something depends on.
func (m *Makefile) Targets() []string {
	wanted := slice.FlatMap(m.rules, func(r *rule) []string { return r.prerequisites })
	all := slice.FlatMap(m.rules, func(r *rule) []string {
		if !r.isPattern() {
			return r.targets
		}
		return slice.Filter(wanted, func(name string) bool {
			_, fits := r.match(name)
			return fits
		})
	})
	return distinct(slice.Filter(all, isOrdinary))
}

// distinct keeps the first of equal names.
func distinct(names []string) []string {
	groups := slice.GroupBy(names, func(name string) string { return name })
	return slice.Map(groups, func(group []string) string { return group[0] })
}

// isOrdinary is false for a pattern, and for a special target such as .PHONY.
func isOrdinary(target string) bool {
	return !strings.Contains(target, "%") && (!strings.HasPrefix(target, ".") || strings.Contains(target, "/"))
}

// PassesVariables reports whether a target has variables of its own, which its prerequisites inherit.
func (m *Makefile) PassesVariables(target string) bool {
	return len(m.scopeOf(target, scope{}).specific) > 0
}
