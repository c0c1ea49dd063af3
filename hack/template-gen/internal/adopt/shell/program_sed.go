package shell

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// substitution is one s command of sed.
type substitution struct {
	address *regexp.Regexp // of the lines that it applies to, or nil for all
	pattern *regexp.Regexp
	literal string // what the pattern matches, if it has no operator but the dot
	result  string // a template for Regexp.Expand
	global  bool
}

func (m *model) sed(in *invocation, args []string) error {
	var scripts, names []string
	var inPlace, extended, otherFlag bool
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case (arg == "-e" || arg == "--expression") && i+1 < len(args):
			i++
			scripts = append(scripts, args[i])
		case arg == "-E" || arg == "-r" || arg == "-Ei" || arg == "-ri":
			extended, inPlace = true, inPlace || strings.HasSuffix(arg, "i")
		case strings.HasPrefix(arg, "-i") || strings.HasPrefix(arg, "--in-place"):
			inPlace = true
		case strings.HasPrefix(arg, "-") && arg != "-":
			otherFlag = true
		case arg != "": // the empty word of `sed -i ''`
			names = append(names, arg)
		}
	}
	if len(scripts) == 0 && len(names) > 0 {
		scripts, names = names[:1], names[1:]
	}
	script := pieceMarker().ReplaceAllString(strings.Join(scripts, "\n"), unknown.Value)
	commands, header, understood := parseSed(script, extended)
	apply := func(stream string) string {
		if !understood || otherFlag {
			return m.spoil(stream, "sed does more than replace text")
		}
		for _, s := range commands {
			stream = m.edit(stream, func(text string) string { return s.apply(text, nil) }, s.applyToPiece)
		}
		return header + stream
	}
	if !inPlace {
		in.print(apply(m.inputs(in, names)))
		return nil
	}
	for _, name := range names {
		m.write(resolve(in.dir, name), apply(m.inputs(in, []string{name})))
	}
	return nil
}

var insertAtTop = memo.Regexp(`^1 ?(?:i\\?\s*([^\\\n]+)|s/\^/([^\\/&]+)\\n/)$`)

// parseSed reads a script of s commands, or one that puts a line on top.
func parseSed(script string, extended bool) (commands []substitution, header string, understood bool) {
	if found := insertAtTop().FindStringSubmatch(script); found != nil {
		return nil, found[1] + found[2] + "\n", true
	}
	script = strings.Trim(script, betweenCommands)
	for script != "" {
		command, rest := cutSubstitution(script, extended)
		if command == nil {
			return nil, "", false
		}
		commands = append(commands, *command)
		script = strings.TrimLeft(rest, betweenCommands)
	}
	return commands, "", true
}

const betweenCommands = "; \t\n"

// cutSubstitution reads s/OLD/NEW/, with an /ADDRESS/ before it or a g after it. It returns nil for anything else.
func cutSubstitution(script string, extended bool) (command *substitution, rest string) {
	command = &substitution{}
	if after, hasAddress := strings.CutPrefix(script, "/"); hasAddress {
		address, after, _ := cutUnescaped(after, '/')
		command.address, _ = compile(address, extended)
		if command.address == nil {
			return nil, ""
		}
		script = strings.TrimLeft(after, " ")
	}
	if len(script) < 2 || script[0] != 's' {
		return nil, ""
	}
	pattern, rest, _ := cutUnescaped(script[2:], script[1])
	result, rest, isClosed := cutUnescaped(rest, script[1])
	rest, command.global = strings.CutPrefix(rest, "g")
	command.pattern, command.literal = compile(pattern, extended)
	command.result = expandTemplate(result)
	if command.address != nil {
		command.literal = ""
	}
	hasOtherFlag := rest != "" && !strings.ContainsAny(rest[:1], betweenCommands)
	if !isClosed || command.pattern == nil || hasOtherFlag {
		return nil, ""
	}
	return command, rest
}

// matches reports whether the command applies to a line.
func (s substitution) matches(line string) bool {
	line = strings.TrimSuffix(line, "\n")
	return (s.address == nil || s.address.MatchString(line)) && s.pattern.MatchString(line)
}

func cutUnescaped(text string, delimiter byte) (before, after string, found bool) {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == delimiter:
			return before, text[i+1:], true
		case text[i] == '\\' && i+1 < len(text):
			i++
			if text[i] != delimiter {
				before += `\`
			}
		}
		before += text[i : i+1]
	}
	return before, "", false
}

// compile translates a POSIX regular expression. It returns nil for one that is unknown, or that Go's differ from.
func compile(pattern string, extended bool) (compiled *regexp.Regexp, literal string) {
	if pattern == "" || unknown.In(pattern) {
		return nil, ""
	}
	var translated strings.Builder
	isLiteral := true
	for i := 0; i < len(pattern); i++ {
		escaped := pattern[i] == '\\' && i+1 < len(pattern)
		if escaped {
			i++
		}
		char := pattern[i : i+1]
		isAnchor := char == "^" && (i == 0 || pattern[i-1] == '[') || char == "$" && i == len(pattern)-1
		isOperator := strings.ContainsAny(char, "(){}+?|") && escaped != extended ||
			!escaped && (strings.ContainsAny(char, "*[]") || isAnchor)
		switch {
		case isOperator:
			isLiteral = false
			translated.WriteString(char)
		case escaped && strings.ContainsAny(char, "123456789<>"):
			return nil, ""
		case escaped && strings.ContainsAny(char, "sSwWbnt"):
			isLiteral = false
			translated.WriteString(`\` + char)
		case char == "." && !escaped:
			translated.WriteString(char)
		default:
			translated.WriteString(regexp.QuoteMeta(char))
		}
		literal += char
	}
	compiled, _ = regexp.Compile(translated.String()) // nil if it is not valid
	if !isLiteral {
		literal = ""
	}
	return compiled, literal
}

var resultSyntax = memo.Regexp(`(?s)\\.|[&$]`)

func expandTemplate(result string) string {
	return resultSyntax().ReplaceAllStringFunc(result, func(found string) string {
		switch last := found[len(found)-1:]; {
		case found == "&":
			return "${0}"
		case last == "$":
			return "$$"
		case last >= "0" && last <= "9":
			return "${" + last + "}"
		}
		return cmp.Or(map[string]string{`\n`: "\n", `\t`: "\t"}[found], found[1:])
	})
}

// apply edits a text as sed does, and notes each replacement in seen.
func (s substitution) apply(text string, seen map[string]string) string {
	var edited strings.Builder
	most := 1
	if s.global {
		most = -1
	}
	for line := range strings.Lines(text) {
		if !s.matches(line) {
			edited.WriteString(line)
			continue
		}
		done := 0
		for _, at := range s.pattern.FindAllStringSubmatchIndex(strings.TrimSuffix(line, "\n"), most) {
			result := string(s.pattern.ExpandString(nil, s.result, line, at))
			if old := line[at[0]:at[1]]; seen != nil && old != result && old != "" {
				seen[old] = result
			}
			edited.WriteString(line[done:at[0]] + result)
			done = at[1]
		}
		edited.WriteString(line[done:])
	}
	return edited.String()
}

// addToReplace adds to a piece's replacements, and checks that they then give what sed gives.
func (s substitution) addToReplace(p *piece) {
	before, replace := Replace(p.text, p.replace), map[string]string{}
	want := s.apply(before, replace)
	if p.text == "" {
		s.apply(s.literal, replace)
	}
	maps.DeleteFunc(replace, func(old, _ string) bool { return p.text != "" && !strings.Contains(p.text, old) })
	for old, result := range p.replace {
		replace[old] = s.apply(result, nil)
	}
	p.replace = replace
	if Replace(p.text, replace) != want || p.text == "" && s.literal == "" || p.envsubst {
		p.problem = cmp.Or(p.problem, "sed's edit is not a replacement of literal text")
	}
	for old, result := range replace {
		if isValue := secret.IsName(old) || strings.Contains(strings.ToLower(old), "placeholder"); isValue {
			replace[old] = openMarker().ReplaceAllLiteralString(result, unknown.Unset(ValueName(old)))
		} else if unknown.IsOpen(result) {
			p.problem = cmp.Or(p.problem, "what sed writes depends on "+unknown.Describe(unknown.WithoutUnset(result)))
		}
	}
}

var imageLine = memo.Regexp(`\bimage: *["']?([^\s"']+)`)

// applyToPiece also notes each image that the substitution sets, even to what it was.
func (s substitution) applyToPiece(p *piece) {
	for line := range strings.Lines(p.actual.Text) {
		if s.matches(line) {
			for _, found := range imageLine().FindAllStringSubmatch(s.apply(line, nil), 1) {
				p.actual.Images = append(slices.Clip(p.actual.Images), found[1])
			}
		}
	}
	p.actual.Text = s.apply(p.actual.Text, nil)
	s.addToReplace(p)
}
