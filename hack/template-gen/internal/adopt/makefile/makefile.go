// Package makefile reads the recipes of a Makefile without running make, which
// would run the Makefile's $(shell …) calls. It knows the part of GNU make that
// Makefiles use to name files: variables, conditionals, includes, pattern rules
// and the common text functions.
package makefile

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Reader reads the Makefiles of one project.
type Reader struct {
	Files *tree.Tree
	// Shell returns what a command would print.
	Shell func(command string) string
	// Unset returns what stands in a recipe for a variable or a function whose value is unknown.
	Unset func(name string) string
}

// Recipe is the commands of one target, as `make -n` would print them.
type Recipe struct {
	Target, Text string
}

type rule struct {
	targets, prerequisites []string
	pattern                string // of a static pattern rule
	lines                  []string
}

// parser is the state of make while it reads.
type parser struct {
	Reader
	dir       string
	variables map[string]variable
	rules     []*rule
	current   *rule  // the rule that a line with a tab belongs to
	branches  []bool // for each open conditional, whether its lines count
	decided   []bool // and whether a branch was taken
	steps     int
}

// Recipes returns the recipe of each target, in the order of the file.
func (r Reader) Recipes(name string) (recipes []Recipe) {
	p := &parser{Reader: r, dir: path.Dir(name), variables: map[string]variable{}}
	for name, value := range map[string]string{"CURDIR": r.Files.Abs(p.dir), "PWD": r.Files.Abs(p.dir), "MAKE": "make"} {
		p.variables[name] = variable{text: value, expanded: true}
	}
	p.include(path.Base(name), 0)
	var wanted []string // only a file that something depends on tells a pattern rule its stem
	for _, rule := range p.rules {
		wanted = append(wanted, rule.prerequisites...)
	}
	done := map[string]bool{}
	for _, rule := range p.rules {
		for _, target := range rule.targets {
			done[target] = done[target] || len(rule.lines) > 0 // a file's own rule wins over a pattern
		}
	}
	for _, rule := range p.rules {
		for _, target := range rule.targets {
			if len(rule.lines) > 0 && !strings.Contains(target, "%") {
				stem, _ := match(rule.pattern, target)
				recipes = append(recipes, Recipe{target, p.recipe(rule, target, stem)})
				continue
			}
			for _, name := range wanted {
				if stem, fits := match(target, name); fits && len(rule.lines) > 0 && !done[name] && !strings.Contains(name, "%") {
					done[name], recipes = true, append(recipes, Recipe{name, p.recipe(rule, name, stem)})
				}
			}
		}
	}
	return recipes
}

func (p *parser) recipe(r *rule, target, stem string) (text string) {
	prerequisites := mapWords(r.prerequisites, func(word string) string { return strings.Replace(word, "%", stem, 1) })
	automatic := map[string]string{
		"@": target, "@D": path.Dir(target), "@F": path.Base(target), "*": stem, "^": prerequisites,
		"<": append(strings.Fields(prerequisites), "")[0],
	}
	automatic["<D"] = path.Dir(automatic["<"])
	for _, line := range r.lines {
		for command := range strings.Lines(p.expand(line, scope{automatic, true, 0}) + "\n") {
			if !strings.HasSuffix(text, "\\\n") {
				command = strings.TrimLeft(command, "@-+ \t")
			}
			text += command
		}
	}
	return text
}

var (
	assignment   = regexp.MustCompile(`^(?:(?:export|override)\s+)*([^\s:#=]+?)\s*(::?=|\?=|\+=|!=|=)\s*(.*)$`)
	continuation = regexp.MustCompile(`\s*\\\n\s*`)
	comment      = regexp.MustCompile(`(^|[^\\])#.*`)
)

func (p *parser) include(name string, depth int) {
	const deepest = 10
	file, err := p.Files.Read(p.resolve(name))
	if err != nil || depth > deepest {
		return
	}
	p.variables["MAKEFILE_LIST"] = variable{text: strings.TrimSpace(p.variables["MAKEFILE_LIST"].text + " " + name), expanded: true}
	lines := strings.Split(manifest.Clean(string(file.Data)), "\n")
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		for strings.HasSuffix(line, `\`) && i+1 < len(lines) {
			i++
			line += "\n" + strings.TrimPrefix(lines[i], "\t")
		}
		active := !slices.Contains(p.branches, false)
		if strings.HasPrefix(line, "\t") && p.current != nil {
			if active {
				p.current.lines = append(p.current.lines, line[1:])
			}
			continue
		}
		line = strings.TrimSpace(comment.ReplaceAllString(continuation.ReplaceAllString(line, " "), "$1"))
		switch word, rest := firstWord(line); {
		case line == "" || p.conditional(word, rest):
		case word == "define":
			length := max(0, slices.IndexFunc(lines[i+1:], func(line string) bool { return strings.TrimSpace(line) == "endef" }))
			if name, _ := firstWord(rest); active {
				p.variables[name] = variable{text: strings.Join(lines[i+1:i+1+length], "\n")}
			}
			i = min(i+1+length, len(lines))
		case !active:
		case word == "include" || word == "-include":
			for _, name := range strings.Fields(p.expand(rest, scope{})) {
				p.include(name, depth+1)
			}
		default:
			p.statement(line)
		}
	}
}

func (p *parser) resolve(name string) string {
	if path.IsAbs(name) {
		return p.Files.Name(name)
	}
	return path.Join(p.dir, name)
}

func firstWord(line string) (word, rest string) {
	end := strings.IndexAny(line+" ", " \t(")
	return line[:end], strings.TrimSpace(line[end:])
}

// statement reads an assignment or the first line of a rule.
func (p *parser) statement(line string) {
	p.current = nil
	if found := assignment.FindStringSubmatch(line); found != nil {
		p.assign(p.expand(found[1], scope{}), found[2], strings.ReplaceAll(found[3], `\#`, "#"))
		return
	}
	parts := splitOutside(line, ':')
	if len(parts) < 2 || len(splitOutside(line, '=')) > 1 { // the latter sets a variable for one target
		return
	}
	prerequisites := strings.ReplaceAll(p.expand(parts[len(parts)-1], scope{}), "|", " ")
	p.current = &rule{targets: strings.Fields(p.expand(parts[0], scope{})), prerequisites: strings.Fields(prerequisites)}
	if len(parts) > 2 {
		p.current.pattern = strings.TrimSpace(p.expand(parts[1], scope{}))
	}
	p.rules = append(p.rules, p.current)
}

// conditional reads ifeq, else, endif and their like, and reports whether the line was one.
func (p *parser) conditional(word, rest string) bool {
	last := len(p.branches) - 1
	switch {
	case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, word):
		holds := p.holds(word, rest)
		p.branches, p.decided = append(p.branches, holds), append(p.decided, holds)
	case word == "else" && last >= 0:
		p.branches[last] = !p.decided[last] && (rest == "" || p.holds(firstWord(rest)))
		p.decided[last] = p.decided[last] || p.branches[last]
	case word == "endif" && last >= 0:
		p.branches, p.decided = p.branches[:last], p.decided[:last]
	default:
		return false
	}
	return true
}

func (p *parser) holds(word, rest string) bool {
	if strings.HasSuffix(word, "def") {
		return (p.variables[rest].text != "") == (word == "ifdef")
	}
	sides := strings.Fields(strings.ReplaceAll(rest, `"`, ""))
	if strings.HasPrefix(rest, "(") {
		sides = splitOutside(strings.TrimSuffix(rest[1:], ")"), ',')
	}
	sides = append(sides, "", "")
	return (strings.TrimSpace(p.expand(sides[0], scope{})) == strings.TrimSpace(p.expand(sides[1], scope{}))) == (word == "ifeq")
}
