package edit

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

const blanks = " \t\r\n"

// scanner follows a text along its parsed nodes, since the parser tells where each
// node starts but not where it ends. On syntax that it does not know it loses its
// way harmlessly: Bytes then finds that the result is wrong.
type scanner struct {
	*layout
	at int
}

func scan(text string, documents []*yaml.Node) *layout {
	l := &layout{text: text, newline: "\n", parsed: documents, forms: map[place]*writtenForm{}}
	l.steps = map[yaml.Kind]map[int]int{yaml.MappingNode: {}, yaml.SequenceNode: {}}
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		l.newline = "\r\n"
	}
	l.unended = !strings.HasSuffix(text, "\n")
	if l.unended {
		l.text += l.newline
	}
	s := scanner{layout: l}
	for _, document := range documents {
		l.comments = append(l.comments, nil)
		s.at = max(s.at, manifest.Offset(text, document))
		start, root := s.at, s.record(document)
		root.isBlock = isBlock(document)
		if root.isBlock {
			s.props()
			s.skip()
			root.step = s.column()
			s.at -= root.step
			start = s.at
			s.block(document)
		} else {
			s.inline(document, root)
			root.tail = s.tail()
		}
		l.documents = append(l.documents, span{start, s.at})
	}
	return l
}

func isBlock(node *yaml.Node) bool { return len(node.Content) > 0 && node.Style&yaml.FlowStyle == 0 }

func (s *scanner) record(node *yaml.Node) *writtenForm {
	form := &writtenForm{node: node}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	s.forms[placeOf(node)] = form
	return form
}

func (s *scanner) sees(chars string) bool {
	return s.at < len(s.text) && strings.IndexByte(chars, s.text[s.at]) >= 0
}

func (s *scanner) advance(n int) { s.at = min(s.at+n, len(s.text)) }

func (s *scanner) until(chars string) {
	for s.at < len(s.text) && !s.sees(chars) {
		s.at++
	}
}

// skip passes blanks and comments.
func (s *scanner) skip() {
	for s.sees(blanks + "#") {
		if s.sees("#") {
			s.until("\n")
		}
		s.advance(1)
	}
}

func (s *scanner) column() int {
	line := s.text[strings.LastIndexByte(s.text[:s.at], '\n')+1 : s.at]
	return len(strings.TrimPrefix(line, "\uFEFF"))
}

func (s *scanner) noteComment(part span) span {
	if last := len(s.comments) - 1; strings.Contains(s.of(part), "#") {
		s.comments[last] = append(s.comments[last], part)
	}
	return part
}

func (s *scanner) tail() span {
	start := s.at
	s.until("\n")
	s.advance(1)
	return s.noteComment(span{start, s.at})
}

// props reads an anchor and a tag, if they come next.
func (s *scanner) props() string {
	var props []string
	for end := s.at; ; end = s.at {
		s.skip()
		start := s.at
		if !s.sees("&!") {
			s.at = end
			return strings.Join(props, " ")
		}
		s.until(blanks)
		props = append(props, s.text[start:s.at])
	}
}

func (s *scanner) block(node *yaml.Node) {
	for i := 0; i < len(node.Content); i++ {
		start := s.at
		s.skip()
		indent := s.column()
		lead := s.noteComment(span{start, max(start, s.at-indent)})
		if node.Kind == yaml.SequenceNode {
			s.advance(1)
			s.value(node.Content[i], indent, true).lead = lead
			continue
		}
		key := s.key(node.Content[i])
		i++
		value := s.value(node.Content[i], indent, false)
		key.indent, key.lead, key.tail, key.isBlock = indent, lead, value.tail, value.isBlock
	}
}

func (s *scanner) key(node *yaml.Node) *writtenForm {
	key := s.record(node)
	s.inline(node, key)
	start := s.at
	s.skip()
	if s.sees(":") {
		s.advance(1)
		key.colon = s.text[start:s.at]
	} else {
		s.at = start
	}
	return key
}

// value reads what follows a colon or a dash, up to the end of its last line.
func (s *scanner) value(node *yaml.Node, indent int, afterDash bool) *writtenForm {
	form := s.record(node)
	form.indent, form.afterDash, form.isBlock = indent, afterDash, isBlock(node)
	if !form.isBlock {
		s.inline(node, form)
		form.tail = s.tail()
		return form
	}
	if node.Anchor != "" || node.Style&yaml.TaggedStyle != 0 {
		form.props = s.props()
	}
	start := s.at
	s.skip()
	form.step, form.compact = s.column()-indent, !strings.Contains(s.text[start:s.at], "\n")
	s.at = start
	if !form.compact {
		form.tail = s.tail()
	}
	if !afterDash {
		s.steps[node.Kind][form.step]++
	}
	s.block(node)
	return form
}

// inline reads a scalar, an alias or a flow collection.
func (s *scanner) inline(node *yaml.Node, form *writtenForm) {
	isAbsent := node.Kind == yaml.ScalarNode && node.Value == "" && node.Style&^yaml.TaggedStyle == 0
	if node.Anchor != "" || node.Style&yaml.TaggedStyle != 0 {
		form.props = s.props()
	}
	if isAbsent {
		return
	}
	start := s.at
	s.skip()
	form.gap, start = s.text[start:s.at], s.at
	switch node.Kind {
	case yaml.AliasNode:
		form.alias = node.Value
		s.advance(1 + len(node.Value))
	case yaml.ScalarNode:
		s.scalar(node)
	default:
		s.flow(node, form)
	}
	form.text = s.text[start:s.at]
}

func (s *scanner) flow(node *yaml.Node, form *writtenForm) {
	hasBrackets := s.sees("[{") // [a: b] holds a mapping that has none
	if hasBrackets {
		s.advance(1)
	}
	between := func() string {
		start := s.at
		s.skip()
		if s.sees(",") {
			s.advance(1)
			s.skip()
		}
		return s.text[start:s.at]
	}
	for i, entries := 0, 0; i < len(node.Content); i, entries = i+1, entries+1 {
		before := between()
		switch entries {
		case 0:
			form.open = before
		case 1:
			form.separator = before
		}
		if node.Kind == yaml.MappingNode {
			key := s.key(node.Content[i])
			key.before, key.indent, key.inFlow = before, form.indent, true
			i++
		}
		value := s.record(node.Content[i])
		value.before, value.indent, value.inFlow = before, form.indent, true
		s.inline(node.Content[i], value)
	}
	if hasBrackets {
		form.close = between()
		s.advance(1)
	}
}

func (s *scanner) scalar(node *yaml.Node) {
	if manifest.IsQuoted(node) && s.sees(`"'`) {
		s.quoted(s.text[s.at : s.at+1])
		return
	}
	isText := node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	if isText {
		s.until("\r\n")
	}
	// Folding changes only blanks, so the text holds the same other bytes as the value.
	for _, b := range []byte(node.Value) {
		if strings.IndexByte(blanks, b) < 0 {
			for s.sees(blanks) {
				s.at++
			}
			s.advance(1)
		}
	}
	if !isText {
		return
	}
	s.until("\r\n")
	// Under |+, the empty lines at the end are a part of the value.
	for rest := node.Value; strings.HasSuffix(rest, "\n\n"); rest = rest[:len(rest)-1] {
		s.until("\n")
		s.advance(1)
		s.until("\r\n")
	}
}

func (s *scanner) quoted(quote string) {
	for s.advance(1); s.at < len(s.text); s.advance(1) {
		switch {
		case quote == `"` && s.sees(`\`), quote == "'" && strings.HasPrefix(s.text[s.at:], "''"):
			s.advance(1)
		case s.sees(quote):
			s.advance(1)
			return
		}
	}
}
