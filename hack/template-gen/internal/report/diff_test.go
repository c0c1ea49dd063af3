package report

import (
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
)

// Two documents differ exactly when the report shows a change, and the report is inert.
func FuzzDiff(f *testing.F) {
	f.Add("kind: A\nl: [{name: a, v: 1}, x, [y]]\ns: \"a\\nb\"\nn: ~",
		"kind: A\nl: [x, {name: a, v: '1'}]\ns: \"a\\nc\\e\"\nn: !!binary aGk=")
	f.Add("kind: Secret\ndata: {a: b}", "kind: Secret\ndata: {a: '${A:=b}', ? [c]: !x d}")
	f.Fuzz(func(t *testing.T, from, to string) {
		before, fromErr := manifest.Parse("from", []byte(from))
		after, toErr := manifest.Parse("to", []byte(to))
		if fromErr != nil || toErr != nil || len(before) != 1 || len(after) != 1 {
			return
		}
		result := diff.Objects(before, after, diff.Options{})
		isSame := before[0].ID == after[0].ID && manifest.Equal(before[0].Node, after[0].Node)
		if result.Differs() == isSame {
			t.Fatalf("differs: %v", result.Differs())
		}
		files := []diff.File{{Path: "to", Kind: diff.Changed, Result: result}}
		for _, format := range []Format{Text, JSON, Markdown, GitHub} {
			text := NewPrinter(nil).rendered(format, func(p *Printer) { p.Diff(files) })
			hasControl := strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && markup.IsControl(r) })
			if hasControl || strings.Contains(text, "##[") {
				t.Fatalf("the %s report is not inert: %q", format, text)
			}
			if format == Text && result.Differs() && strings.Count(text, "\n") < 3 {
				t.Fatalf("the report shows no change: %q", text)
			}
		}
	})
}
