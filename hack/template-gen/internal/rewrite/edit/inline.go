package edit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// verbatim is the tag of a scalar that is written as it is.
const verbatim = "!verbatim"

// context is where a node is written.
type context struct {
	indent int // of the nearest key or dash in block style
	inFlow bool
	inJSON bool
}

func (w *writer) key(node *yaml.Node, c context) string {
	form := w.find(node)
	return strings.TrimPrefix(w.props(node)+" ", " ") + w.inline(node, c) + cmp.Or(form.colon, ":")
}

// afterGap is a value with the blanks that part it from its colon or dash.
func (w *writer) afterGap(node *yaml.Node, c context) string {
	form := w.find(node)
	gap := strings.TrimSuffix(shift(form.gap+"|", c.indent-form.indent), "|") // shift skips an empty last line
	if gap == "" && (!c.inJSON || IsNew(node)) {
		gap = " "
	}
	props, text := w.props(node), w.inline(node, c)
	if text == "" {
		return props
	}
	return props + gap + text
}

// inline writes a scalar, an alias or a flow collection.
func (w *writer) inline(node *yaml.Node, c context) string {
	form := w.find(node)
	switch {
	case node.Tag == verbatim:
		return node.Value
	case w.isAlias(node):
		return "*" + form.alias
	case node.Kind != yaml.ScalarNode:
		return w.flow(node, c)
	case form.node == nil || form.alias != "":
		return w.writeScalar(node, c)
	}
	old, text := restored(form.node), shift(form.text, c.indent-form.indent)
	switch {
	case old.Style != node.Style || c.inFlow && !form.inFlow && !manifest.IsQuoted(node):
		return w.writeScalar(node, c)
	case old.Value == node.Value && old.ShortTag() == node.ShortTag():
		return text
	case node.Style&yaml.LiteralStyle != 0:
		return w.literal(node.Value, old.Value, text, c)
	}
	if reworded := reword(text, old.Value, node.Value); strings.Contains(text, "\n") && readsAs(reworded, node, c) {
		return reworded
	}
	return w.writeScalar(node, c)
}

// endsInComments matches the end of a flow collection that has comments, and no comma after them.
var endsInComments = memo.Regexp(`^\s*,?(\s*#.*\n)+\s*$`)

func (w *writer) flow(node *yaml.Node, c context) string {
	form := w.find(node)
	if old := form.node; old != nil && old.Kind == node.Kind && len(old.Content) == 0 && len(node.Content) == 0 {
		return form.text
	}
	isJSON := strings.HasPrefix(strings.TrimLeft(form.text, "[{"+blanks), `"`) && strings.Contains(form.text, `":`)
	c.inFlow, c.inJSON = true, c.inJSON || isJSON
	separator := cmp.Or(form.separator, ","+cmp.Or(form.open, " "))
	if strings.Contains(separator, "#") {
		separator = ", "
	}
	var text strings.Builder
	content, closing := w.withMergeKey(node), form.close
	for i := 0; i < len(content); i++ {
		switch before := w.find(content[i]).before; {
		case i == 0:
			text.WriteString(form.open)
		case strings.Contains(before, ","):
			text.WriteString(before)
		case endsInComments().MatchString(closing) && len(form.node.Content) > 0 && slice.All(content[i:], IsNew):
			// The comments before the closing bracket stay with the last old entry.
			comments := strings.TrimRight(closing, blanks)
			margin := strings.Repeat(" ", max(form.node.Content[0].Column-1, 1))
			separator, closing = ","+w.newline+margin, closing[len(comments):]
			if !strings.HasPrefix(strings.TrimLeft(comments, blanks), ",") {
				comments = "," + comments
			}
			text.WriteString(comments + w.newline + margin)
		default:
			text.WriteString(separator)
		}
		if node.Kind == yaml.MappingNode {
			text.WriteString(w.key(content[i], c) + w.afterGap(content[i+1], c))
			i++
		} else {
			text.WriteString(strings.TrimPrefix(w.props(content[i])+" ", " ") + w.inline(content[i], c))
		}
	}
	if len(content) > 0 {
		text.WriteString(closing)
	}
	brackets := "[]"
	if node.Kind == yaml.MappingNode {
		brackets = "{}"
	}
	return brackets[:1] + shiftFlow(text.String()+brackets[1:], form, c)
}

// shiftFlow indents the lines of an outermost flow collection that has moved to the right.
func shiftFlow(text string, form *writtenForm, c context) string {
	if form.inFlow || form.node == nil {
		return text
	}
	return shift(text, max(c.indent-form.indent, 0))
}

// writeScalar writes a scalar anew, in the style that the node asks for if that can hold it.
func (w *writer) writeScalar(node *yaml.Node, c context) string {
	value := node.Value
	isPrintable := !strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) })
	hasLines := strings.Contains(value, "\n") && node.Style&yaml.DoubleQuotedStyle == 0
	wouldEscape := !manifest.IsQuoted(node) && strings.ContainsAny(value, `"\`)
	switch {
	case manifest.IsNull(node) && c.inFlow:
		return "null"
	case node.ShortTag() != "!!str":
		return value
	case c.inJSON:
	case !c.inFlow && (hasLines || node.Style&yaml.LiteralStyle != 0):
		return w.literal(value, "", "", c)
	case !manifest.IsQuoted(node) && readsAs(value, node, c):
		return value
	case isPrintable && (node.Style&yaml.SingleQuotedStyle != 0 || wouldEscape):
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	return strconv.Quote(value) // YAML has all of Go's escapes
}

// literal writes a | block. The header and the lines that the old text had keep their bytes.
func (w *writer) literal(value, oldValue, oldText string, c context) string {
	body := strings.TrimSuffix(value, "\n")
	oldLines := strings.Split(strings.ReplaceAll(oldText, "\r\n", "\n"), "\n")
	oldValues := strings.Split(oldValue, "\n")
	header, margin := oldLines[0], strings.Repeat(" ", c.indent+w.usualStep(yaml.MappingNode))
	first := slices.IndexFunc(oldValues, func(line string) bool { return strings.TrimSpace(line) != "" })
	if first >= 0 && first+1 < len(oldLines) {
		margin = strings.Repeat(" ", max(indentOf(oldLines[first+1])-indentOf(oldValues[first]), 0))
	}
	if header == "" || strings.HasSuffix(value, "\n") != strings.HasSuffix(oldValue, "\n") {
		header = "|"
		if body == value {
			header = "|-"
		}
	}
	var blankLines []string // an empty line may hold spaces, up to the margin
	for i, line := range oldLines[1:] {
		if i < len(oldValues) && oldValues[i] == "" {
			blankLines = append(blankLines, line)
		}
	}
	lines := []string{header}
	for line := range strings.SplitSeq(body, "\n") {
		if line != "" {
			line = margin + line
		} else if len(blankLines) > 0 {
			line, blankLines = blankLines[0], blankLines[1:]
		}
		lines = append(lines, line)
	}
	text := strings.Join(lines, w.newline)
	if strings.Contains(header, "+") || !strings.HasSuffix(body, "\n") && readsAs(text, manifest.String(value), c) {
		return text
	}
	return strconv.Quote(value)
}

// reword changes the words in which two values differ, and leaves a text's line breaks alone.
func reword(text, from, to string) string {
	oldWords, newWords := strings.Fields(from), strings.Fields(to)
	if len(oldWords) != len(newWords) {
		return ""
	}
	var result strings.Builder
	for i, word := range oldWords {
		if before, after, found := strings.Cut(text, word); found {
			result.WriteString(before + newWords[i])
			text = after
		}
	}
	return result.String() + text
}

// readsAs reports whether a text is one way to write a string.
func readsAs(text string, node *yaml.Node, c context) bool {
	if c.inFlow {
		text = "[" + text + "]"
	}
	documents, err := manifest.Decode("", []byte(strings.Repeat(" ", c.indent)+"key: "+text+"\n"))
	if err != nil || len(documents) != 1 {
		return false
	}
	read := manifest.Get(documents[0], "key")
	if items := manifest.Items(read); c.inFlow && len(items) == 1 {
		read = items[0]
	}
	isSameText := read != nil && read.Kind == yaml.ScalarNode && read.Value == node.Value
	return isSameText && manifest.ScalarOf(read) == manifest.ScalarOf(node)
}
