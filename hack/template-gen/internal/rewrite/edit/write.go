package edit

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// writer writes one document.
type writer struct {
	*layout
	out      strings.Builder
	lines    int                   // finished lines in out
	moved    map[int]int           // old lines to lines of out
	anchors  map[string]*yaml.Node // those written so far
	anchored map[*writtenForm]bool // the nodes that they are on
	leads    map[span]bool         // the leads among used
	used     map[span]bool         // the leads and tails written so far
	strays   map[span][]span       // comments of removed lines, by the lead that they now go above
}

func (w *writer) document(node *yaml.Node) {
	if node == nil {
		return
	}
	form := w.find(node)
	if w.isBlock(node) {
		w.block(node, form.step, false)
		return
	}
	w.put(w.inline(node, context{}))
	w.tail(form.tail)
}

// find returns how a node was written. For a new node that is the zero writtenForm.
func (w *writer) find(node *yaml.Node) *writtenForm {
	if form := w.forms[placeOf(node)]; form != nil {
		return form
	}
	return &writtenForm{}
}

// isBlock also makes a block of a {} or [] that has gained entries.
func (w *writer) isBlock(node *yaml.Node) bool {
	old := w.find(node).node
	return isBlock(node) || len(node.Content) > 0 && old != nil && old.Kind != yaml.AliasNode && len(old.Content) == 0
}

func (w *writer) put(text string) {
	w.out.WriteString(text)
	w.lines += strings.Count(text, "\n")
}

func (w *writer) indent(columns int) { w.put(strings.Repeat(" ", max(columns, 0))) }

func (w *writer) comments(parts []span, indent int) {
	for _, part := range parts {
		for line := range strings.Lines(w.of(part)) {
			if strings.Contains(line, gapMark) { // its indentation means something
				w.put(line)
			} else if strings.Contains(line, "#") {
				w.indent(indent)
				w.put(strings.TrimLeft(line, " \t"))
			}
		}
	}
}

func (w *writer) lead(form *writtenForm, indent int) {
	if part := form.lead; part != (span{}) && !w.used[part] {
		w.used[part] = true
		w.leads[part] = true
		w.comments(w.strays[part], indent)
		w.put(shift("\n"+w.of(part), indent-form.indent)[1:])
	}
}

// tail ends a line with the first of these tails that is not written yet.
func (w *writer) tail(parts ...span) {
	for _, part := range parts {
		if part.end > part.start && !w.used[part] {
			w.used[part] = true
			w.put(w.of(part))
			return
		}
	}
	w.put(w.newline)
}

// block writes a block collection. If begun is set, its first line is already indented.
func (w *writer) block(node *yaml.Node, indent int, begun bool) {
	content := w.withMergeKey(node)
	for i := 0; i < len(content); i++ {
		if i > 0 || !begun {
			if node.Kind == yaml.MappingNode && IsNew(content[i]) {
				w.leadAbove(content[i+1], indent)
			}
			w.leadsOf(content[i], node.Kind == yaml.SequenceNode, indent)
			w.indent(indent)
		}
		if node.Kind == yaml.SequenceNode {
			w.put("-")
			w.value(content[i], nil, indent)
			continue
		}
		w.track(content[i], 0)
		w.put(w.key(content[i], context{indent: indent}))
		w.value(content[i+1], w.find(content[i]), indent)
		i++
	}
}

// leadAbove writes a key's lead above its new parents if that has a gap or starts a paragraph.
func (w *writer) leadAbove(parent *yaml.Node, indent int) {
	if !manifest.IsMap(parent) || len(parent.Content) == 0 {
		return
	}
	key := w.find(parent.Content[0])
	if lead := w.of(key.lead); key.node == nil {
		w.leadAbove(parent.Content[1], indent)
	} else if strings.Contains(lead, gapMark) || strings.HasPrefix(lead, w.newline) {
		w.lead(key, indent)
	}
}

// leadsOf writes the comments above a key, or above all that shares a line with a dash.
func (w *writer) leadsOf(node *yaml.Node, isItem bool, indent int) {
	w.lead(w.find(node), indent)
	switch {
	case !isItem || !w.isCompact(node):
	case IsNew(node): // such as an item that was made from a key and its value
		manifest.Walk(node, func(_ manifest.Path, part *yaml.Node) { w.lead(w.find(part), indent) })
	default:
		w.leadsOf(w.withMergeKey(node)[0], node.Kind == yaml.SequenceNode, indent)
	}
}

func (w *writer) isCompact(item *yaml.Node) bool {
	form := w.find(item)
	hadDashAlone := form.isBlock && form.afterDash && !form.compact
	return w.isBlock(item) && !w.isAlias(item) && form.props == "" && !hadDashAlone
}

// value writes what follows a key's colon, or a dash if key is nil.
func (w *writer) value(node *yaml.Node, key *writtenForm, indent int) {
	form, afterDash := w.find(node), key == nil
	if afterDash {
		key = &writtenForm{node: form.node}
	}
	if !w.isBlock(node) || w.isAlias(node) {
		text := w.afterGap(node, context{indent: indent})
		hasNewKey := key.node == nil || afterDash && !form.afterDash
		isOneLine := form.text != "" && !strings.Contains(form.text, "\n")
		if hasNewKey && isOneLine && strings.TrimSpace(text) == form.text {
			text = " " + form.text // a value that had a line of its own joins its new key or dash
		}
		w.track(node, min(strings.Count(text, "\n"), strings.Count(form.gap+form.text, "\n")))
		w.put(text)
		if form.colon != "" { // it was a key, and the rest of its line belongs to its value
			w.tail(key.tail)
		} else {
			w.tail(form.tail, key.tail)
		}
		return
	}
	step := w.usualStep(node.Kind)
	if form.isBlock && form.afterDash == afterDash && form.node.Kind == node.Kind {
		step = form.step
	} else if afterDash {
		step = len("- ")
	}
	if afterDash && w.isCompact(node) {
		w.indent(step - 1)
		w.block(node, indent+step, true)
		return
	}
	w.put(w.props(node))
	if key.isBlock {
		w.tail(form.tail, key.tail)
	} else {
		w.tail(form.tail)
	}
	w.block(node, indent+step, false)
}

// track notes that a node and the lines after its first are about to be written.
func (w *writer) track(node *yaml.Node, moreLines int) {
	for n := 0; n <= moreLines && !IsNew(node); n++ {
		if _, known := w.moved[node.Line+n]; !known {
			w.moved[node.Line+n] = w.lines + 1 + n
		}
	}
}
