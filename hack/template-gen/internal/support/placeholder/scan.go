package placeholder

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// The limits on one text.
const (
	MaxNesting  = 100
	MaxMarks    = 500_000 // uses and escapes
	maxProblems = 20
)

// Scan finds every use in a text. The error has a finding for each expression that
// clusterctl rejects, and the result then holds the others. A finding quotes nothing
// from a line for which isSecret is true. isSecret may be nil if no finding is shown.
//
// clusterctl rewrites the old form ${ VAR } and passes the whole text, comments
// included, to drone/envsubst. That parser gives no positions, recurses once for
// each variable and copies the text for each $$. So the text is scanned here, by
// the same grammar, and envsubst applies the operators. A fuzz test compares the two.
func Scan(file, text string, isSecret func(line int) bool) (*Text, error) {
	if strings.Count(text, "${")+strings.Count(text, "$$") > MaxMarks {
		return &Text{}, finding.In(file, "the file exceeds the limit of %d variables and escapes", MaxMarks).
			Then("split the file")
	}
	s := &scanner{locator: newLocator(file, text), isSecret: isSecret}
	s.text = s.rewritten
	if nul := strings.IndexByte(s.text, 0); nul >= 0 {
		_, pos := s.locate(nul)
		return &s.found, finding.At(pos, "the file has a NUL byte, and clusterctl drops everything after it").
			Then("save the file as UTF-8 text")
	}
	var problems []*finding.Finding
	for s.at < len(s.text) && len(problems) < maxProblems {
		if problem := s.next(); problem != nil {
			problems = append(problems, problem)
		}
	}
	return &s.found, finding.Join(problems)
}

type scanner struct {
	*locator
	text  string
	at    int
	depth int
	found Text

	isSecret func(line int) bool
}

func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) sees(prefix string) bool { return strings.HasPrefix(s.rest(), prefix) }

// seesMark reports whether a use or an escape comes next.
func (s *scanner) seesMark() bool { return s.text[s.at] == '$' && (s.sees("${") || s.sees("$$")) }

// take consumes the first of the choices that comes next.
func (s *scanner) take(choices ...string) string {
	for _, choice := range choices {
		if s.sees(choice) {
			s.at += len(choice)
			return choice
		}
	}
	return ""
}

func (s *scanner) takeWhile(accept func(rune) bool) string {
	taken := s.text[s.at : len(s.text)-len(strings.TrimLeftFunc(s.rest(), accept))]
	s.at += len(taken)
	return taken
}

// next consumes one use, one escape, or the text up to the next of either.
func (s *scanner) next() *finding.Finding {
	start, uses := s.at, len(s.found.Uses)
	var next part
	switch {
	case s.sees("${"):
		var problem *finding.Finding
		next.use, problem = s.use()
		if problem != nil {
			s.at = max(s.at, start+len("${"))
			s.found.Uses = s.found.Uses[:uses]
			return problem
		}
	case s.take("$$") != "":
		_, pos := s.locate(start)
		s.found.Escapes = append(s.found.Escapes, pos)
		next.text = "$"
	default:
		s.at++
		for s.at < len(s.text) && !s.seesMark() {
			s.at++
		}
		next.text = s.text[start:s.at]
	}
	s.found.parts = append(s.found.parts, next)
	return nil
}

// IsNameRune reports whether a character may be in the name of a variable.
func IsNameRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

func (s *scanner) use() (*Use, *finding.Finding) {
	start := s.at
	use := &Use{Nested: s.depth > 0}
	use.Offset, use.Pos = s.locate(start)
	if s.depth >= MaxNesting {
		s.at = len(s.text)
		return nil, finding.At(use.Pos, "the nesting of variables exceeds the limit of %d levels", MaxNesting).
			Then("look for a missing }")
	}
	s.depth++
	defer func() { s.depth-- }()
	s.found.Uses = append(s.found.Uses, use)

	s.take("${")
	use.Operator = s.take("#")
	use.Name = s.takeWhile(IsNameRune)
	complete := use.Name != ""
	var problem *finding.Finding
	if complete && use.Operator == "" {
		complete, problem = s.operation(use)
	}
	if problem != nil {
		return nil, problem
	}
	if !complete || s.take("}") == "" {
		return nil, s.malformed(use)
	}
	last, _ := s.locate(s.at - 1)
	use.End = last + 1
	use.Default = joinOperands(use.operands)
	return use, nil
}

func joinOperands(operands []part) string {
	var joined strings.Builder
	for _, operand := range operands {
		joined.WriteString(operand.text)
		if operand.use != nil {
			joined.WriteString(For(operand.use.Name))
		}
	}
	return joined.String()
}

// operators are those that envsubst knows. Each comes before any shorter one that it starts with.
var operators = []string{
	":=", ":-", ":?", ":+", "=", // a default
	":",                   // a substring
	"//", "/#", "/%", "/", // a replacement
	"##", "#", "%%", "%", // without a prefix or a suffix
	",,", ",^", ",", "^^", "^,", "^", // another case
}

// operation consumes what stands between a name and its closing brace.
func (s *scanner) operation(use *Use) (complete bool, nested *finding.Finding) {
	operand := func(stops string) bool {
		var found part
		if s.sees("${") {
			found.use, nested = s.use()
		} else {
			found.text = s.literal(stops, use.Operator[0] == '/')
		}
		use.operands = append(use.operands, found)
		return found != part{}
	}
	separator := func(r rune) bool { return s.takeWhile(func(next rune) bool { return next == r }) != "" }

	use.Operator = s.take(operators...)
	switch {
	case use.GivesDefault():
		for complete = true; complete && !s.sees("}"); {
			complete = operand("}")
		}
	case use.Operator == "" || use.Operator[0] == ',' || use.Operator[0] == '^':
		complete = true
	case use.Operator == ":":
		_, width := utf8.DecodeRuneInString(s.rest()) // envsubst loses its place at a wide one
		complete = width == 1 && operand(":}") && (!separator(':') || operand("}"))
	case use.Operator[0] == '/':
		complete = operand("/") && separator('/') && (s.sees("}") || operand("}"))
	default:
		complete = operand("}")
	}
	return complete, nested
}

// literal consumes an operand's text. Only a replacement has escapes.
func (s *scanner) literal(stops string, escapes bool) string {
	var text strings.Builder
	for ; s.at < len(s.text) && !s.sees("${"); s.at++ {
		if escapes && (s.sees("$$") || s.sees(`\/`) || s.sees(`\\`)) {
			s.at++
		} else if strings.IndexByte(stops, s.text[s.at]) >= 0 {
			break
		}
		text.WriteByte(s.text[s.at])
	}
	return text.String()
}

// malformed explains a use that cannot be parsed beyond the scanner's position.
func (s *scanner) malformed(use *Use) *finding.Finding {
	rest := s.rest()
	const forShell = "write $${ if it is not meant for clusterctl"
	name := use.Name[:min(len(use.Name), 100)]
	isSecret := s.isSecret == nil || s.isSecret(use.Pos.Line)
	if isSecret && name != "" && !strings.HasPrefix(rest, "-") { // what looks like a name may be part of a password
		return finding.At(use.Pos, "clusterctl cannot parse a ${ in this Secret").
			Then("complete the ${NAME} expression, or %s", forShell)
	}
	shellDefault := regexp.MustCompile(`^-([^{}\n]{0,60})\}`).FindStringSubmatch(rest)
	line, _, _ := strings.Cut(rest, "\n")
	switch {
	case name == "":
		return finding.At(use.Pos, "${ is not followed by a variable's name").
			Then("put a name right after it, or %s", forShell)
	case use.Operator == "" && strings.HasPrefix(rest, "-"):
		word := "default"
		if shellDefault != nil && !isSecret {
			word = shellDefault[1]
		}
		return finding.At(use.Pos, "clusterctl rejects the shell's ${%s-%s}", name, word).
			Then("write ${%[1]s:-%[2]s} or ${%[1]s:=%[2]s}", name, word)
	case !strings.Contains(line, "}") && (use.Operator == "" || use.GivesDefault()):
		return finding.At(use.Pos, "${%s has no closing brace", name).Then("add the }, or %s", forShell)
	case use.Operator == "":
		next, _ := utf8.DecodeRuneInString(rest)
		return finding.At(use.Pos, "%q cannot follow ${%s", next, name).
			Then("use only letters, digits and _ in a name, or %s", forShell)
	}
	forms := map[byte]string{
		':': "${NAME:1:4} or ${NAME:=default}", '/': "${NAME/old/new}", '#': "${NAME#prefix} or ${#NAME}",
		'%': "${NAME%suffix}", ',': "${NAME,,}", '^': "${NAME^^}",
	}
	return finding.At(use.Pos, "clusterctl cannot parse the %s operation on %s", use.Operator, name).
		Then("write it as %s, where each operand is either text or a variable, or %s", forms[use.Operator[0]], forShell)
}
