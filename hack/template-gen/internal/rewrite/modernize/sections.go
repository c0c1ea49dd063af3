package modernize

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// section is the lines of one field of a kustomization, counted from 0. It has the comments
// above the key, and those below the last entry that still belong to the list.
type section struct{ start, key, end int }

// page is the text of a kustomization, cut into sections.
type page struct {
	lines    []string
	newline  string
	sections map[string]section // by the key in lower case; none if the file is in flow style
	end      int                // of the document
}

var (
	// belowList matches a commented-out entry, one of kubebuilder's markers, or an indented comment.
	belowList    = memo.Regexp(`^(#\s*(- |\+kubebuilder:)|\s+#|#\s{2,}\w+:)`)
	commentedKey = memo.Regexp(`^# ?[a-z]\w*:\s*$`)
	noContent    = memo.Regexp(`^\s*(#|$)`)
	documentEnd  = memo.Regexp(`^(---|\.\.\.)(\s|$)`)
)

const byteOrderMark = "\uFEFF"

func newPage(text []byte) page {
	p := page{newline: "\n", sections: map[string]section{}}
	if bytes.Contains(text, []byte("\r\n")) {
		p.newline = "\r\n"
	}
	p.lines = slices.Collect(strings.Lines(strings.TrimPrefix(string(text), byteOrderMark)))
	root := parse(text)
	if !manifest.IsMap(root) || root.Style&yaml.FlowStyle != 0 || root.Column > 1 {
		return p
	}
	if last := len(p.lines) - 1; !strings.HasSuffix(p.lines[last], "\n") {
		p.lines[last] += p.newline
	}
	start := root.Line - 1
	p.end = len(p.lines)
	if i := slices.IndexFunc(p.lines[start:], documentEnd().MatchString); i >= 0 {
		p.end = start + i
	}
	for i := 0; i < len(root.Content); i += 2 {
		key, next := root.Content[i], p.end
		if i+2 < len(root.Content) {
			next = root.Content[i+2].Line - 1
		}
		if next < key.Line || key.Line <= start { // a merge key brought it from elsewhere
			clear(p.sections)
			break
		}
		own := section{start, key.Line - 1, p.endOfField(key.Line-1, next)}
		p.sections[strings.ToLower(key.Value)], start = own, own.end
	}
	return p
}

// endOfField finds where a field ends, between the line of its key and that of the next key.
func (p page) endOfField(key, next int) int {
	end := next
	for end > key+1 && noContent().MatchString(p.lines[end-1]) {
		end--
	}
	for at := end; at < next && !commentedKey().MatchString(p.lines[at]); at++ {
		if belowList().MatchString(p.lines[at]) {
			end = at + 1
		}
	}
	return end
}

func (p page) section(field string) (found section, exists bool) {
	found, exists = p.sections[strings.ToLower(field)]
	return found, exists
}

// textLike joins lines, with the byte order mark of the text that they came from.
func textLike(old []byte, lines []string) []byte {
	text := strings.Join(lines, "")
	if bytes.HasPrefix(old, []byte(byteOrderMark)) {
		text = byteOrderMark + text
	}
	return []byte(text)
}

// bringTogether moves a field next to another, so that no comment loses its place when the two become one.
func bringTogether(text []byte, field, other string, goesFirst bool) []byte {
	p := newPage(text)
	moved, _ := p.section(field)
	fixed, exists := p.section(other)
	if !exists {
		return text
	}
	to := fixed.end
	if goesFirst {
		to = fixed.start
	}
	own := p.lines[moved.start:moved.end]
	if to <= moved.start {
		return textLike(text, slices.Concat(p.lines[:to], own, p.lines[to:moved.start], p.lines[moved.end:]))
	}
	above, between := p.lines[:moved.start], p.lines[moved.end:to]
	if len(above) == 0 && len(between) > 0 && isBlank(between[0]) {
		between = between[1:]
	}
	return textLike(text, slices.Concat(above, between, own, p.lines[to:]))
}

// addEmptyList adds a field that is missing, below another field or else at the end, with any comments above it.
func addEmptyList(text []byte, field, below string, comments ...string) []byte {
	p := newPage(text)
	if _, exists := p.section(field); exists || len(p.sections) == 0 {
		return text
	}
	at := p.end
	if above, exists := p.section(below); exists {
		at = above.end
	}
	var added []string
	if !isBlank(p.lines[at-1]) {
		added = append(added, p.newline)
	}
	for _, comment := range comments {
		added = append(added, "# "+comment+p.newline)
	}
	return textLike(text, slices.Insert(p.lines, at, append(added, field+": []"+p.newline)...))
}

// withoutField removes a field, and leaves the comments and the paragraphs around it as they are.
func withoutField(name string, text []byte, field string) ([]byte, error) {
	p := newPage(text)
	own, exists := p.section(field)
	if !exists {
		return alter(name, text, func(file *edit.File) {
			key, _ := edit.Field(file.Documents[0], field)
			removeField(file.Documents[0], key)
		})
	}
	above := slices.Concat(p.lines[:own.key], commentsIn(p.lines[own.key:own.end]))
	below := p.lines[own.end:]
	for len(above) > 0 && isBlank(above[len(above)-1]) && (len(below) == 0 || isBlank(below[0])) {
		above = above[:len(above)-1]
	}
	for len(above) == 0 && len(below) > 0 && isBlank(below[0]) {
		below = below[1:]
	}
	return textLike(text, slices.Concat(above, below)), nil
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// commentsIn gives a comment at the end of a line a line of its own.
func commentsIn(lines []string) (comments []string) {
	for _, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			comments = append(comments, line)
		} else if _, comment, found := strings.Cut(line, " #"); found {
			comments = append(comments, "#"+comment)
		}
	}
	return comments
}

var commentedPath = memo.Regexp(`^(\s*#\s*-\s+)(["']?[^\s:#]+\.(ya?ml|json)["']?\s*(#.*\s*)?)$`)

// addPathToCommentedPatches keeps the commented-out entries of patchesStrategicMerge ready to be uncommented under
// patches.
func addPathToCommentedPatches(text []byte) []byte {
	p := newPage(text)
	own, exists := p.section(mergePatchesField)
	if !exists {
		return text
	}
	for at := own.key; at < own.end; at++ {
		p.lines[at] = commentedPath().ReplaceAllString(p.lines[at], "${1}path: $2")
	}
	return textLike(text, p.lines)
}
