package makefile

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

type rule struct {
	targets, prerequisites []string
	pattern                string // of a static pattern rule
	lines                  []string
}

type assignment struct{ name, operator, text string }

// parser is the state of make while it reads.
type parser struct {
	Reader
	dir             string
	variables       map[string]variable
	targetVariables map[string][]assignment // as in `target: NAME = value`
	exported        []string
	rules           []*rule
	current         *rule  // the rule that a line with a tab belongs to
	branches        []bool // for each open conditional, whether its lines count
	decided         []bool // and whether a branch was taken
	nesting, steps  int
}

var (
	assignmentLine = regexp.MustCompile(`^(?:(?:export|override)\s+)*([^\s:#=]+?)\s*(::?=|\?=|\+=|!=|=)\s*(.*)$`)
	continuation   = regexp.MustCompile(`\s*\\\n\s*`)
	comment        = regexp.MustCompile(`(^|[^\\])#.*`)
)

func (p *parser) include(name string) {
	if file, err := p.Files.Read(p.resolve(name)); err == nil {
		p.variables["MAKEFILE_LIST"] = variable{text: strings.TrimSpace(p.variables["MAKEFILE_LIST"].text + " " + name), expanded: true}
		p.parse(manifest.Clean(string(file.Data)))
	}
}

// parse reads a file, or the argument of $(eval …).
func (p *parser) parse(text string) {
	const deepest = 10
	if p.steps += len(text) / 100; p.nesting > deepest || p.steps > maxSteps {
		return
	}
	p.nesting++
	defer func() { p.nesting-- }()
	lines := strings.Split(text, "\n")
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
				p.include(name)
			}
		case word == "export":
			names, _, _ := strings.Cut(rest, "=")
			p.exported = append(p.exported, strings.Fields(strings.TrimRight(names, ":?+!"))...)
			p.statement(rest)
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

// statement reads an assignment, the first line of a rule, or a line that only calls functions.
func (p *parser) statement(line string) {
	p.current = nil
	if found := assignmentLine.FindStringSubmatch(line); found != nil {
		p.assign(p.assignmentOf(found))
		return
	}
	parts := splitOutside(line, ':')
	if len(parts) < 2 {
		p.expand(line, scope{}) // for what $(eval …) does
		p.current = nil
		return
	}
	if found := assignmentLine.FindStringSubmatch(strings.TrimSpace(line[len(parts[0])+1:])); found != nil && len(splitOutside(line, '=')) > 1 {
		for _, target := range strings.Fields(p.expand(parts[0], scope{})) {
			p.targetVariables[target] = append(p.targetVariables[target], p.assignmentOf(found))
		}
		return
	}
	prerequisites := strings.ReplaceAll(p.expand(parts[len(parts)-1], scope{}), "|", " ")
	r := &rule{targets: strings.Fields(p.expand(parts[0], scope{})), prerequisites: strings.Fields(prerequisites)}
	if len(parts) > 2 {
		r.pattern = strings.TrimSpace(p.expand(parts[1], scope{}))
	}
	p.current, p.rules = r, append(p.rules, r)
}

func (p *parser) assignmentOf(found []string) assignment {
	return assignment{p.expand(found[1], scope{}), found[2], strings.ReplaceAll(found[3], `\#`, "#")}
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
