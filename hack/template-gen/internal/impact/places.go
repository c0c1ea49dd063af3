package impact

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// place is a line of a template's text. Its source is looked up last, since that builds the template again.
type place struct {
	template *template
	line     int    // 0 for the template as a whole
	word     string // what to look for in a value of several lines
}

// source is the line that a maintainer edits.
func (p place) source() finding.Pos {
	if p.line == 0 {
		return p.template.topOfSource()
	}
	traced := p.template.traced()
	switch {
	case traced == nil && p.template.target.IsFile():
		return finding.Pos{File: p.template.target.Sources[0], Line: p.line}
	case traced == nil:
		return finding.Pos{File: p.template.output(), Line: p.line}
	case traced.IsOwnSource():
		return traced.SourceOf(p.lineOfWord())
	}
	pos := traced.SourceOf(p.line)
	if value := traced.ValueAt(p.line); value != nil && p.word != "" {
		pos = value.Object.PosWithin(value.Path, max(0, strings.Index(value.Node.Value, p.word)), p.word)
	}
	pos.Column = 0
	return pos
}

// lineOfWord looks for the word in all that is nested in the line.
func (p place) lineOfWord() int {
	lines := project.SplitLines(p.template.built.Data)
	if p.line > len(lines) {
		return p.line
	}
	block := lines[p.line-1 : lines.BlockEnd(p.line-1)]
	return p.line + max(0, slices.IndexFunc(block, func(line string) bool { return strings.Contains(line, p.word) }))
}

// placeOf is the line of a leaf in the later template, or else of what is left around it.
func (c *change) placeOf(s stored, leaf diff.Leaf) place {
	parent := leaf.Path[:max(0, len(leaf.Path)-1)].In(s.now.Node)
	if leaf.To != nil && leaf.To.Line > 0 && (leaf.To.Kind == yaml.ScalarNode || !manifest.IsMap(parent)) {
		return place{template: c.after, line: leaf.To.Line, word: firstNewLine(leaf)}
	}
	return c.placeAt(s.now, leaf.Path)
}

// firstNewLine is for a text of several lines, and is empty for any other value.
func firstNewLine(leaf diff.Leaf) string {
	if leaf.From == nil || !strings.Contains(leaf.To.Value, "\n") {
		return ""
	}
	known := lineSetOf(leaf.From.Value)
	for line := range strings.Lines(leaf.To.Value) {
		if text := strings.TrimSpace(line); !known[text] {
			return text
		}
	}
	return ""
}

// placeAt is the line of a path in an object of the later template, or of its nearest parent that has one.
func (c *change) placeAt(object manifest.Object, path manifest.Path) place {
	for end := len(path); end > 0; end-- {
		if line := path[:end].Line(object.Node); line > 0 {
			return place{template: c.after, line: line}
		}
	}
	return place{template: c.after, line: object.Node.Line}
}

// fieldsOf names the leaves of an update as its template writes them.
func (c *change) fieldsOf(u *update, leaves []diff.Leaf) []field {
	return slice.Map(leaves, func(leaf diff.Leaf) field {
		name := u.nameOf(leaf)
		if u.after.APIVersion != u.now.APIVersion {
			name = cmp.Or(writtenName(u.after, leaf.To), writtenName(u.before, leaf.From), name)
		}
		return field{name, c.placeOf(u.stored, leaf)}
	})
}

func (s stored) nameOf(leaf diff.Leaf) string { return fieldName(leaf.Path, s.old.Node, s.now.Node) }

// writtenName finds a converted value in the object that it came from.
func writtenName(object *project.Object, value *yaml.Node) (name string) {
	for value != nil && value.Line == 0 && len(value.Content) > 0 { // convert has made a list's item from an entry
		value = value.Content[len(value.Content)-1]
	}
	manifest.Walk(object.Node, func(at manifest.Path, node *yaml.Node) {
		if name == "" && value != nil && node.Line == value.Line && node.Column == value.Column {
			name = fieldName(at, object.Node)
		}
	})
	return name
}

// fieldName is a path as far as the first list, or the first value whose keys are
// secret. It leaves out the start that all fields of a template or a kubeadm config share.
func fieldName(path manifest.Path, versions ...*yaml.Node) string {
	for end := 1; end < len(path); end++ {
		isList := func(version *yaml.Node) bool { return manifest.IsList(path[:end].In(version)) }
		if slices.ContainsFunc(versions, isList) || secret.At(path[:end], versions...).IsOpaque() {
			path = path[:end]
			break
		}
	}
	name := strings.TrimPrefix(path.String(), kubeadmConfig+".")
	return strings.TrimPrefix(strings.TrimPrefix(name, machineSpec), "kubeadmConfigSpec.")
}
