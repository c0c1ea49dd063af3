package edit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

var documentStart = memo.Regexp(`(?m)^---[ \t]*\r?\n`)

// write returns the text of documents, and where the old lines are in it. It leaves out
// the comments that were taken elsewhere.
func write(l *layout, documents []*yaml.Node, taken map[span]bool) (text string, moved map[int]int) {
	moved = map[int]int{}
	end, removeStart := 0, false
	between := func(upTo int) {
		part := l.text[end:upTo]
		if at := documentStart().FindStringIndex(part); at != nil && removeStart {
			part, removeStart = part[:at[0]]+part[at[1]:], false
		}
		text += part
	}
	for i, document := range documents {
		var comments []span
		if i < len(l.documents) {
			removeStart = removeStart || document == nil && i > 0
			between(l.documents[i].start)
			end = l.documents[i].end
			comments = slices.DeleteFunc(l.comments[i], func(comment span) bool { return taken[comment] })
			removeStart = document == nil && len(moved) == 0
			if document != nil && same(restored(l.parsed[i]), document) {
				above := strings.Count(text, "\n")
				for n := range strings.Count(l.of(l.documents[i]), "\n") {
					moved[l.parsed[i].Line+n] = above + 1 + n
				}
				text += l.of(l.documents[i])
				continue
			}
		} else if document != nil {
			between(len(l.text))
			end = len(l.text)
			text += "---" + l.newline
		}
		w := writeDocument(l, document, comments)
		above := strings.Count(text, "\n")
		for from, to := range w.moved {
			moved[from] = above + to
		}
		text += w.out.String()
	}
	between(len(l.text))
	if l.unended {
		text = strings.TrimSuffix(text, l.newline)
	}
	return text, moved
}

// writeDocument writes twice. The first time finds the comments whose lines are gone.
func writeDocument(l *layout, document *yaml.Node, comments []span) *writer {
	attempt := func(strays map[span][]span) *writer {
		w := &writer{
			layout: l, strays: strays, moved: map[int]int{}, anchors: map[string]*yaml.Node{},
			anchored: map[*writtenForm]bool{}, leads: map[span]bool{}, used: map[span]bool{},
		}
		w.document(document)
		w.comments(strays[span{}], 0)
		return w
	}
	first, strays := attempt(nil), map[span][]span{}
	for _, comment := range comments {
		if first.used[comment] {
			continue
		}
		var next span
		for lead := range first.leads {
			if lead.start >= comment.end && (next == span{} || lead.start < next.start) {
				next = lead
			}
		}
		strays[next] = append(strays[next], comment)
	}
	if len(strays) == 0 {
		return first
	}
	return attempt(strays)
}
