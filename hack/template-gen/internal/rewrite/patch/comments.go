package patch

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Comment is one line of comment.
type Comment struct {
	Text string // from the # on
	On   string // the field that it stands at, or "" if it is above or below the whole object
}

// commentsAround returns the comments that open and close a document, which the
// parser gives to no node of the object.
func commentsAround(text string) []Comment {
	lines := strings.Split(text, "\n")
	isContent := func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && line[0] != '#'
	}
	first := slices.IndexFunc(lines, isContent)
	if first < 0 {
		return commentLines(text, "")
	}
	last := len(lines)
	for lines[last-1] == "" || lines[last-1][0] == '#' { // an indented # may be part of a block of text
		last--
	}
	return commentLines(strings.Join(slices.Concat(lines[:first], lines[last:]), "\n"), "")
}

func commentsWithin(object *yaml.Node) []Comment {
	var comments []Comment
	manifest.Walk(object, func(at manifest.Path, node *yaml.Node) {
		if text := commentsOf(node); text != "" {
			comments = append(comments, commentLines(text, at.String())...)
		}
		for key := range manifest.Fields(node) {
			if text := commentsOf(key); text != "" {
				comments = append(comments, commentLines(text, at.Key(key.Value).String())...)
			}
		}
	})
	return comments
}

func commentsOf(node *yaml.Node) string {
	return strings.TrimSpace(node.HeadComment + "\n" + node.LineComment + "\n" + node.FootComment)
}

func commentLines(text, on string) []Comment {
	var comments []Comment
	for line := range strings.FieldsFuncSeq(text, isLineBreak) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") {
			comments = append(comments, Comment{line, on})
		}
	}
	return comments
}

func isLineBreak(r rune) bool { return strings.ContainsRune("\n\r\u0085\u2028\u2029", r) }

// commentsFoundIn returns the texts of those comments that one of the texts has.
func commentsFoundIn(comments []Comment, texts [][]byte) map[string]bool {
	found, lengths := map[string]bool{}, map[int]bool{}
	for _, comment := range comments {
		lengths[len(comment.Text)] = true
	}
	for _, text := range texts {
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			for i := range len(line) {
				if line[i] == '#' && lengths[len(line)-i] {
					found[line[i:]] = true
				}
			}
		}
	}
	return found
}

// without drops the comments that were found. Those on one field are dropped all or none,
// since a part of them may make no sense.
func without(comments []Comment, found map[string]bool) []Comment {
	isIncomplete := map[string]bool{}
	for _, c := range comments {
		isIncomplete[c.On] = isIncomplete[c.On] || c.On != "" && !found[c.Text]
	}
	return slice.Filter(comments, func(c Comment) bool { return !found[c.Text] || isIncomplete[c.On] })
}

// WithoutCommentsIn returns copies of objects without the comments that one of the texts has.
// It reads the texts once, where MissingComments would read them for each object.
func WithoutCommentsIn(objects []Object, texts ...[]byte) []Object {
	found := commentsFoundIn(slice.FlatMap(objects, func(o Object) []Comment { return o.Comments }), texts)
	return slice.Map(objects, func(o Object) Object {
		o.Comments = without(o.Comments, found)
		return o
	})
}

// MissingComments returns, as lines for the top of a file, the comments that none of
// the texts has. A comment on a field that did not change has no place in a patch.
func MissingComments(comments []Comment, texts ...[]byte) (lines []byte) {
	if len(comments) == 0 {
		return nil
	}
	found := commentsFoundIn(comments, texts)
	for _, onField := range slice.GroupBy(comments, func(c Comment) string { return c.On }) {
		for i, comment := range without(onField, found) {
			if i == 0 && comment.On != "" {
				lines = append(lines, Heading(comment.On)...)
			}
			found[comment.Text] = true
			lines = append(lines, comment.Text+"\n"...)
		}
	}
	return lines
}

// Heading is a line of comment that says what the next lines are about.
func Heading(subject string) []byte {
	words := strings.FieldsFunc(subject, func(r rune) bool { return r <= ' ' || isLineBreak(r) })
	return []byte("# On " + strings.Join(words, " ") + ":\n")
}
