package makefile

import (
	"errors"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// parser is the state of make while it reads.
type parser struct {
	*Makefile
	current    *rule // the rule that a line with a tab belongs to
	conditions []condition
	including  []string // the files that are being read
	in         scope    // that of the $(eval …) whose text is being read
	problem    error
}

var continuation = memo.Regexp(`\s*\\\n\s*`)

func (p *parser) include(name string) {
	file, err := p.Files.Read(p.resolve(name))
	if err != nil {
		return
	}
	if slices.Contains(p.including, file.Path) {
		p.problem = errors.New(file.Path + " includes itself")
		return
	}
	p.assignGlobal(assignment{name: "MAKEFILE_LIST", operator: "+=", text: name, origin: overriding})
	p.including = append(p.including, file.Path)
	p.parse(manifest.Clean(string(file.Data)))
	p.including = p.including[:len(p.including)-1]
}

// parse reads a file, or the argument of $(eval …).
func (p *parser) parse(text string) {
	lines := strings.Split(text, "\n")
	for len(lines) > 0 && p.problem == nil && p.step(len(lines[0])) {
		length := 1
		for length < len(lines) && isContinued(lines[length-1]) {
			length++
		}
		line := strings.ReplaceAll(strings.Join(lines[:length], "\n"), "\n\t", "\n")
		lines = lines[length:]
		if strings.HasPrefix(line, "\t") && p.current != nil {
			p.addToRecipe(line[1:])
			continue
		}
		line = strings.TrimLeft(withoutComment(joined(line)), " \t")
		if head, isDefine := cutDefine(line); isDefine {
			lines = p.define(head, lines)
		} else if line != "" && !p.conditional(line) && p.isActive() {
			p.statement(line)
		}
	}
	p.current = nil
}

func isContinued(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

// joined makes one line of continued lines.
func joined(text string) string {
	if !strings.Contains(text, "\\\n") {
		return text
	}
	return continuation().ReplaceAllString(text, " ")
}

// withoutComment leaves the blanks before the comment, which are a part of a variable's value.
func withoutComment(line string) string {
	before, after, found := cutOutside(line, '#')
	if rest, isEscaped := strings.CutSuffix(before, `\`); found && isEscaped {
		return rest + "#" + withoutComment(after)
	}
	return before
}

func (p *parser) addToRecipe(text string) {
	if p.isActive() {
		p.current.recipe = append(p.current.recipe, recipeLine{text, p.isUnsure()})
	}
}

var defineLine = memo.Regexp(`^((?:(?:export|override)\s+)*)define\s+([^\s:+?=].*)$`)

// cutDefine returns the first line of a define without that word.
func cutDefine(line string) (head string, isDefine bool) {
	if !strings.Contains(line, "define") {
		return "", false
	}
	found := defineLine().FindStringSubmatch(line)
	if found == nil {
		return "", false
	}
	return found[1] + found[2], true
}

// define reads a variable of several lines, and returns the lines after it.
func (p *parser) define(head string, lines []string) (rest []string) {
	depth := 1
	end := slices.IndexFunc(lines, func(line string) bool {
		switch word, _ := firstWord(strings.TrimLeft(line, " ")); word {
		case "define":
			depth++
		case "endef":
			depth--
		}
		return depth == 0
	})
	if end < 0 {
		return nil
	}
	if !strings.Contains(head, "=") {
		head += "="
	}
	if a, isAssignment := parseAssignment(head); isAssignment && p.isActive() {
		a.text, p.current = strings.Join(lines[:end], "\n"), nil
		p.assignGlobal(a)
	}
	return lines[end+1:]
}

func firstWord(line string) (word, rest string) {
	end := strings.IndexAny(line+" ", " \t(")
	return line[:end], strings.TrimSpace(line[end:])
}

// statement reads an assignment, a directive, the first line of a rule, or a line that only calls functions.
func (p *parser) statement(line string) {
	p.current = nil
	if a, isAssignment := parseAssignment(line); isAssignment {
		p.assignGlobal(a)
		return
	}
	switch word, rest := firstWord(line); word {
	case "include", "-include", "sinclude":
		for _, pattern := range targetNames(unknown.WithoutUnset(p.expand(rest, p.in))) {
			for _, name := range p.wildcard(pattern) {
				p.include(name)
			}
		}
	case "export", "unexport":
		p.exportsAll = p.exportsAll || word == "export" && rest == ""
		for _, name := range strings.Fields(p.expand(rest, p.in)) {
			p.exported[name] = word == "export"
		}
	case "undefine": // later lines would have to know whether it was defined
		p.assignGlobal(assignment{name: rest, operator: ":=", text: unknown.Variable(rest), origin: fromFile})
	case "vpath":
		p.assignGlobal(assignment{name: "VPATH", operator: ":=", text: unknown.Value, origin: fromFile})
	default:
		p.rule(line)
	}
}

func (p *parser) rule(line string) {
	head, rest, isRule := cutOutside(line, ':')
	if !isRule {
		p.expand(line, p.in) // for what $(eval …) does
		return
	}
	r := &rule{targets: targetNames(p.expand(strings.TrimSuffix(head, "&"), p.in)), unsure: p.isUnsure()}
	rest, r.doubleColon = strings.CutPrefix(rest, ":")
	if a, isAssignment := parseAssignment(rest); isAssignment {
		for _, target := range r.targets {
			p.assignForTarget(target, a)
		}
		return
	}
	rest, command, hasCommand := cutOutside(rest, ';')
	if pattern, after, isStatic := cutOutside(rest, ':'); isStatic {
		r.staticPattern, rest = strings.TrimSpace(p.expand(pattern, p.in)), after
	}
	rest = p.expand(rest, p.in)
	r.unsure = r.unsure || strings.Contains(rest, "$") // it is meant for .SECONDEXPANSION
	ordinary, orderOnly, _ := strings.Cut(rest, "|")
	r.prerequisites, r.orderOnly = targetNames(ordinary), targetNames(orderOnly)
	p.add(r)
	p.current = r
	if hasCommand {
		p.addToRecipe(command)
	}
}

// targetNames splits a list of targets, and spells each as make does.
func targetNames(text string) []string {
	return slice.Map(words(text), func(name string) string { return strings.TrimPrefix(name, "./") })
}
