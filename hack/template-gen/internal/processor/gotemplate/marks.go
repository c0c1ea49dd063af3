package gotemplate

import (
	"crypto/rand"
	"slices"
	"sort"
	"strings"
	"text/template/parse"
	"unicode"
	"unicode/utf8"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// The limits on a template's form.
const (
	maxNesting    = 1000
	maxMarks      = 100_000
	maxExamined   = 8 << 20 // the bytes that are read after marks, stray ones too
	maxActionSize = 16 << 10
)

// marked is a text in which each action starts with an opener that occurs nowhere else.
type marked struct {
	text, opener string
	actions      []action
}

type action struct {
	offset int // in the marked text
	pos    finding.Pos
}

// pos is where the action that holds a node starts.
func (m *marked) pos(node parse.Node) finding.Pos {
	after := sort.Search(len(m.actions), func(i int) bool { return m.actions[i].offset > int(node.Position()) })
	return m.actions[after-1].pos
}

// marker reads a text from the top, and decides for each << whether it starts an action.
type marker struct {
	blocks     []block
	depth      int
	declared   map[string]bool
	functions  []string
	lastLineOf map[string]int // where a line that is one keyword alone last stands
}

// block is an if, range, with, define or block that has not ended.
type block struct {
	pos     finding.Pos
	keyword string
	depth   int // the marker's, outside it
}

func mark(file, text string) (*marked, error) {
	result := &marked{opener: "<<" + rand.Text()[:16]}
	m := &marker{declared: map[string]bool{}, functions: functionNames(), lastLineOf: keywordLines(text)}
	var out strings.Builder
	pos, copied := finding.Pos{File: file, Line: 1, Column: 1}, 0
	marks, examined := 0, 0
	for start := nextMark(text, 0); start >= 0; start = nextMark(text, max(copied, start+len("<<"))) {
		at := start + len("<<")
		body, closed := bodyOf(text[at:min(len(text), at+maxActionSize)])
		marks++
		examined += len(body)
		if marks > maxMarks || examined > maxExamined {
			return nil, tooManyMarks(file)
		}
		if !closed {
			continue
		}
		end := at + len(body) + len(">>")
		words := tokens(body)
		if !m.isAction(body, words) || m.isHereDocument(text, start, end, words) {
			continue
		}
		pos = pos.After(text[copied:start])
		out.WriteString(text[copied:start])
		result.actions = append(result.actions, action{out.Len(), pos})
		out.WriteString(result.opener + text[at:end])
		m.track(words, pos)
		if m.depth > maxNesting {
			return nil, finding.At(pos, "the template exceeds the limit of %d nested blocks", maxNesting).
				Then("nest the blocks less deeply")
		}
		pos = pos.After(text[start:end])
		copied = end
	}
	if len(m.blocks) > 0 {
		open := m.blocks[len(m.blocks)-1]
		return nil, finding.At(open.pos, "this %s has no end", open.keyword).Then("close it with << end >>")
	}
	result.text = out.String() + text[copied:]
	return result, nil
}

// nextMark returns the offset of the first << from an offset on, or -1. It skips a longer run, as in <<<.
func nextMark(text string, from int) int {
	for {
		skipped := strings.Index(text[from:], "<<")
		if skipped < 0 {
			return -1
		}
		start := from + skipped
		from = len(text) - len(strings.TrimLeft(text[start:], "<"))
		if from == start+len("<<") {
			return start
		}
	}
}

func tooManyMarks(file string) error {
	return finding.In(file, "the template exceeds the limit of %d << delimiters, or of %d MiB between << and >>",
		maxMarks, maxExamined>>20).
		Then("split the template into several files")
}

// bodyOf returns the text up to the >> that closes a mark, or else as far as it has
// read. Outside quotes and comments, a < means that the mark was not closed.
func bodyOf(text string) (body string, closed bool) {
	if strings.HasPrefix(text, "/*") || strings.HasPrefix(text, "- /*") {
		comment, rest, _ := strings.Cut(text, "*/")
		trim, _, found := strings.Cut(rest[:min(len(rest), len(" ->>"))], ">>")
		return comment + "*/" + trim, found && (trim == "" || trim == " -")
	}
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && c == '<', quote == '"' && c == '\n':
			return text[:i], false
		case quote == 0 && strings.HasPrefix(text[i:], ">>"):
			return text[:i], true
		case quote == 0 && (c == '"' || c == '`'):
			quote = c
		case c == quote:
			quote = 0
		case quote == '"' && c == '\\':
			i++
		}
	}
	return text, false
}

var tokenPattern = memo.Regexp(`"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|/\*|:=|[$.\pL\pN_]+|\S`)

// tokens splits a body into words, without its trim markers.
func tokens(body string) []string {
	const space = " \t\r\n"
	if len(body) > 1 && body[0] == '-' && strings.Contains(space, body[1:2]) {
		body = body[1:]
	}
	if n := len(body); n > 1 && body[n-1] == '-' && strings.Contains(space, body[n-2:n-1]) {
		body = body[:n-1]
	}
	return tokenPattern().FindAllString(body, -1)
}

// isAction holds the rule that docs/processors.md states.
func (m *marker) isAction(body string, words []string) bool {
	if len(words) == 0 {
		return false
	}
	first, rest := words[0], words[1:]
	// With a value in it, an action that is malformed is a mistake and not plain text.
	readsValue := !strings.Contains(body, "\n") && slices.ContainsFunc(words, m.isValue)
	switch {
	case first == "/*":
		return slices.Equal(words[max(0, len(words)-2):], []string{"*", "/"})
	case first == "else" && len(rest) > 1 && slices.Contains(openers, rest[0]):
		return m.isAction(strings.Replace(body, "else", "", 1), rest)
	case len(rest) == 0 && slices.Contains(closers, first):
		return len(m.blocks) > 0
	case slices.Contains(openers, first) || first == "template" || m.isFunction(first):
		return len(rest) > 0 && (readsValue || m.parses(body, words, 0))
	case m.isValue(first):
		return readsValue && !strings.HasPrefix(first, "$") || m.parses(body, words, parse.SkipFuncCheck)
	case first[0] == '$':
		return len(rest) > 1 && rest[0] == ":=" || m.isMisspelt(first)
	case first == "(":
		return (readsValue || slices.ContainsFunc(rest, m.isFunction)) && m.parses(body, words, 0)
	case len(rest) == 0:
		return (first[0] == '"' || first[0] == '`') && strings.ContainsAny(first, "<>")
	case unicode.IsLower(rune(first[0])) && first != "true" && first != "false": // a function that does not exist
		return readsValue && slices.ContainsFunc(rest, isCapitalKey) && m.parses(body, words, parse.SkipFuncCheck)
	}
	return rest[0] == "|" && m.parses(body, words, 0)
}

var (
	openers = []string{"if", "range", "with", "define", "block"}
	closers = []string{"end", "else", "break", "continue"}
)

func (m *marker) isFunction(word string) bool { return slices.Contains(m.functions, word) }

// isValue reports whether a word is a key, the dot within a block, or a variable that was declared.
func (m *marker) isValue(word string) bool {
	variable, path, _ := strings.Cut(word, ".")
	initial, _ := utf8.DecodeRuneInString(path)
	switch {
	case word == "." || word == "$":
		return len(m.blocks) > 0
	case variable == "" || variable == "$":
		return unicode.IsLetter(initial) || initial == '_'
	}
	return m.declared[variable]
}

// isMisspelt reports whether a word such as $itme.Name is a key of a variable that was never declared.
func (m *marker) isMisspelt(word string) bool {
	_, path, _ := strings.Cut(word, ".")
	return len(m.declared) > 0 && isCapitalKey("."+path)
}

func isCapitalKey(word string) bool {
	return len(word) > 1 && word[0] == '.' && unicode.IsUpper(rune(word[1]))
}

// parses reports whether a body is a well-formed action here.
func (m *marker) parses(body string, words []string, mode parse.Mode) bool {
	known, before, after := map[string]any{}, "", ""
	for _, word := range words {
		if variable, _, _ := strings.Cut(word, "."); m.declared[variable] {
			before += "<<" + variable + " := 0>>"
		} else if m.isFunction(word) {
			known[word] = true
		}
	}
	if slices.Contains(openers, words[0]) {
		after = "<<end>>"
	}
	tree := parse.New(name)
	tree.Mode = mode
	_, err := tree.Parse(before+"<<"+body+">>"+after, "<<", ">>", map[string]*parse.Tree{}, known)
	return err == nil
}

// isHereDocument tells `cat << end >> file` from the end of a block: a file's name
// follows it, and a later line is that word alone.
func (m *marker) isHereDocument(text string, start, end int, words []string) bool {
	if len(words) != 1 || m.lastLineOf[words[0]] < end {
		return false
	}
	before := text[max(0, start-maxActionSize):start]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ := strings.Cut(text[end:min(len(text), end+maxActionSize)], "\n")
	return strings.TrimSpace(before) != "" && strings.TrimSpace(after) != "" && !strings.Contains(before+after, "<<")
}

func keywordLines(text string) map[string]int {
	last, offset := map[string]int{}, 0
	for line := range strings.Lines(text) {
		if word := strings.TrimSpace(line); slices.Contains(closers, word) {
			last[word] = offset
		}
		offset += len(line)
	}
	return last
}

// track keeps track of the blocks and variables that an action opens.
func (m *marker) track(words []string, pos finding.Pos) {
	switch first := words[0]; {
	case first == "/*":
		return
	case slices.Contains(openers, first):
		m.blocks = append(m.blocks, block{pos, first, m.depth})
		m.depth++
	case first == "else" && len(words) > 1: // the parser nests an else if
		m.depth++
	case first == "end":
		m.depth, m.blocks = m.blocks[len(m.blocks)-1].depth, m.blocks[:len(m.blocks)-1]
	}
	for _, word := range words[:max(0, slices.Index(words, ":="))] {
		if word[0] == '$' {
			m.declared[word] = true
		}
	}
}
