// Package makefile reads the recipes of a Makefile without running make, which
// would run the Makefile's $(shell …) calls. It knows the part of GNU make that
// Makefiles use to name files: variables, conditionals, includes, pattern rules,
// $(eval …) and the common text functions.
package makefile

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
)

// Reader reads the Makefiles of one project.
type Reader struct {
	Files *tree.Tree
	// Shell returns what a command would print.
	Shell func(command string) string
	// Unset returns what stands in a recipe for a variable or a function whose value is unknown.
	Unset func(name string) string
}

// Makefile is what one Makefile runs.
type Makefile struct {
	Recipes []Recipe          // in the order of the file
	Env     map[string]string // the variables that it exports to them
}

// Recipe is the commands of one target, as `make -n` would print them.
type Recipe struct {
	Target, Text string
}

// Read reads a Makefile and the files that it includes.
func (r Reader) Read(name string) Makefile {
	p := &parser{Reader: r, dir: path.Dir(name), variables: map[string]variable{}, targetVariables: map[string][]assignment{}}
	for name, value := range map[string]string{"CURDIR": r.Files.Abs(p.dir), "PWD": r.Files.Abs(p.dir), "MAKE": "make"} {
		p.variables[name] = variable{text: value, expanded: true}
	}
	p.include(path.Base(name))
	read := Makefile{Env: map[string]string{}}
	for _, name := range p.exported {
		read.Env[name] = p.value(name, scope{markUnset: true})
	}
	for _, target := range p.targets() {
		p.steps = 0
		read.Recipes = append(read.Recipes, Recipe{target, p.recipe(target, scope{markUnset: true})})
	}
	return read
}

// targets lists what the Makefile can make. A pattern rule makes the files that something depends on.
func (p *parser) targets() (targets []string) {
	var wanted []string
	for _, rule := range p.rules {
		wanted = append(wanted, rule.prerequisites...)
	}
	seen := map[string]bool{}
	for _, rule := range p.rules {
		for _, name := range slices.Concat(rule.targets, wanted) {
			if _, fits := rule.stem(name); fits && len(rule.lines) > 0 && !seen[name] && !strings.Contains(name, "%") {
				seen[name], targets = true, append(targets, name)
			}
		}
	}
	return targets
}

// ruleFor chooses as make does: a target's own rule, or else the pattern that leaves the shortest stem.
func (p *parser) ruleFor(target string) (best *rule, stem string) {
	for _, r := range p.rules {
		if len(r.lines) > 0 && slices.Contains(r.targets, target) {
			stem, _ = match(r.pattern, target)
			return r, stem
		}
	}
	for _, r := range p.rules {
		if found, fits := r.stem(target); fits && len(r.lines) > 0 && (best == nil || len(found) < len(stem)) {
			best, stem = r, found
		}
	}
	return best, stem
}

func (r *rule) stem(target string) (stem string, fits bool) {
	for _, pattern := range r.targets {
		dir, name := "", target
		if strings.Contains(pattern, "%") && !strings.Contains(pattern, "/") { // such a pattern fits a file in any directory
			dir, name = path.Split(target)
		}
		if stem, fits = match(pattern, name); fits {
			return dir + stem, true
		}
	}
	return "", false
}

var editsInPlace = regexp.MustCompile(`(?i)sed\)? +-i`)

func (p *parser) recipe(target string, in scope) (text string) {
	r, stem := p.ruleFor(target)
	if p.steps += stepsPerRecipe; r == nil || slices.Contains(in.callers, r) || p.steps > maxSteps {
		return ""
	}
	in.callers = append(slices.Clone(in.callers), r)
	global := p.variables
	p.variables = maps.Clone(global)
	defer func() { p.variables = global }()
	for _, a := range p.targetVariables[target] {
		p.assign(a)
	}
	prerequisites := mapWords(r.prerequisites, func(word string) string { return strings.Replace(word, "%", stem, 1) })
	first := append(strings.Fields(prerequisites), "")[0]
	in = in.with(map[string]string{
		"@": target, "@D": path.Dir(target), "@F": path.Base(target), "*": stem, "^": prerequisites, "<": first, "<D": path.Dir(first),
	})
	if slices.ContainsFunc(r.lines, editsInPlace.MatchString) { // then what it edits matters too
		for prerequisite := range strings.FieldsSeq(prerequisites) {
			text += p.recipe(prerequisite, in)
		}
	}
	for _, line := range r.lines {
		for command := range strings.Lines(p.expand(line, in) + "\n") {
			if !strings.HasSuffix(text, "\\\n") {
				command = strings.TrimLeft(command, "@-+ \t")
			}
			text += command + p.nestedMake(command, in)
		}
	}
	return text
}

// nestedMake returns the recipes that `$(MAKE) TARGET NAME=VALUE` runs in the same Makefile.
func (p *parser) nestedMake(command string, in scope) (text string) {
	words := strings.Fields(command)
	if len(words) == 0 || words[0] != "make" || strings.ContainsAny(command, "$;&|\\") || slices.Contains(words, "-C") || slices.Contains(words, "-f") {
		return ""
	}
	passed := map[string]string{}
	for _, word := range words {
		if name, value, isVariable := strings.Cut(word, "="); isVariable {
			passed[name] = strings.Trim(value, `"'`)
		}
	}
	for _, target := range words[1:] {
		text += p.recipe(target, in.with(passed))
	}
	return text
}
