package patch

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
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

// WithoutCommentsIn returns copies of objects without the comments that one of the texts has.
// It reads the texts once, where MissingComments would read them for each object.
func WithoutCommentsIn(objects []Object, texts ...[]byte) []Object {
	var all []Comment
	for _, object := range objects {
		all = append(all, object.Comments...)
	}
	found, objects := commentsFoundIn(all, texts), slices.Clone(objects)
	for i := range objects {
		objects[i].Comments = slices.DeleteFunc(slices.Clone(objects[i].Comments), func(c Comment) bool { return found[c.Text] })
	}
	return objects
}

// MissingComments returns, as lines for the top of a file, the comments that none of
// the texts has. A comment on a field that did not change has no place in a patch.
func MissingComments(comments []Comment, texts ...[]byte) []byte {
	if len(comments) == 0 {
		return nil
	}
	found := commentsFoundIn(comments, texts)
	var lines []byte
	on := ""
	for _, comment := range comments {
		if found[comment.Text] {
			continue
		}
		if comment.On != on && comment.On != "" {
			lines = append(lines, Heading(comment.On)...)
		}
		found[comment.Text], on = true, comment.On
		lines = append(lines, comment.Text+"\n"...)
	}
	return lines
}

// Heading is a line of comment that says what the next lines are about.
func Heading(subject string) []byte {
	return []byte("# On " + strings.Trim(strings.Map(func(r rune) rune {
		if r < ' ' || isLineBreak(r) {
			return ' '
		}
		return r
	}, subject), " ") + ":\n")
}
