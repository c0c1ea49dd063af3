package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const (
	longestField = 40 // lines
	mostNotes    = 10
)

// shown hides the content of Secrets in a change, unless that was switched off.
func (p *Printer) shown(change diff.Change) diff.Change {
	if p.ShowSecrets {
		return change
	}
	return change.Masked()
}

func changeTitle(change diff.Change) string {
	mark := map[diff.Kind]string{diff.Added: "+", diff.Removed: "-", diff.Changed: "~"}[change.Kind]
	return fmt.Sprintf("%s %s %s", mark, change.ID, change.Kind)
}

// changeBody is what stands under an object's title: each changed path and how dyff
// describes it. A document without a name is shown itself.
func changeBody(change diff.Change) []string {
	if change.Kind != diff.Changed && change.ID.Name+change.ID.GenerateName == "" {
		return []string{"  " + oneLine(cmp.Or(change.From, change.To))}
	}
	var lines []string
	for i, field := range change.Fields {
		if i == 0 || field.Path.String() != change.Fields[i-1].Path.String() {
			lines = append(lines, "  "+cmp.Or(field.Path.String(), "(top level)"))
		}
		lines = append(lines, indented("    ", shortened(fieldLines(field), longestField))...)
	}
	return lines
}

// repeatLines shows a repeated change once, and then where it was made, with one line for each kind and field.
func repeatLines(repeat *diff.Repeat) []string {
	title := fmt.Sprintf("~ the same change in %d places", len(repeat.Places))
	if repeat.Partly {
		title += ", as part of the value"
	}
	var where []string
	kindAndField := func(at diff.Place) string { return at.ID.Kind + " " + at.Path }
	for _, places := range slice.GroupBy(repeat.Places, kindAndField) {
		objects := places[0].ID.String()
		if len(places) > 1 {
			objects = fmt.Sprintf("%d %s objects", len(places), places[0].ID.Kind)
		}
		where = append(where, fmt.Sprintf("  at %s of %s", cmp.Or(places[0].Path, "the top level"), objects))
	}
	change := indented("  ", shortened(fieldLines(repeat.Field), longestField))
	return slices.Concat([]string{title}, change, shortened(where, longestField))
}

func indented(indent string, lines []string) []string {
	return slice.Map(lines, func(line string) string { return indent + line })
}

// firstShown remembers where each change was first shown, since an edit to a base
// makes the same change in many files.
type firstShown map[string]string

// resultLines describes the difference within one file. seen may be nil.
func (p *Printer) resultLines(file string, result *diff.Result, seen firstShown) []string {
	var lines []string
	if opaque := result.Opaque; opaque != nil {
		line := opaque.Cause
		if opaque.Pos.Line > 0 {
			line = fmt.Sprintf("line %d: %s", opaque.Pos.Line, line)
		}
		lines = append(lines, line)
		if opaque.Next != "" && opaque.Pos.Line == 0 {
			lines = append(lines, "help: "+opaque.Next)
		}
	}
	tell := func(title string, body []string) {
		key := title + strings.Join(body, "\n")
		if first, repeated := seen[key]; repeated && first != file && len(body) > 0 {
			lines = append(lines, title+", as in "+first)
			return
		}
		if seen != nil {
			seen[key] = file
		}
		lines = append(append(lines, title), body...)
	}
	repeats, rest := diff.Repeats([]diff.File{{Result: result}})
	for _, repeat := range repeats {
		told := repeatLines(repeat)
		tell(told[0], told[1:])
	}
	for _, change := range rest[0].Changes {
		tell(changeTitle(change), changeBody(p.shown(change)))
	}
	return append(lines, shortened(slice.Map(result.Notes, noteLine), mostNotes)...)
}

func noteLine(note diff.QuoteNote) string {
	what := "gained quotes"
	if note.Lost {
		what = "lost its quotes"
	}
	return fmt.Sprintf("note: %s of %s %s, so its type may change once it is filled in", note.Path, note.ID, what)
}

var markStyles = map[string]style{"+": green, "-": red, "~": yellow, "±": yellow, "⇆": yellow, "note:": dim}

// changeLines prints the lines of a difference, coloured by their marks.
func (p *Printer) changeLines(indent string, lines []string) {
	if p.Format == Markdown {
		p.block("diff", slice.Map(lines, markFirst))
		return
	}
	for _, line := range lines {
		mark, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		p.styled(markStyles[mark], "%s%s", indent, line)
	}
}

// markFirst moves a + or - to the first column, where a diff block colours by it.
func markFirst(line string) string {
	rest := strings.TrimLeft(line, " ")
	if strings.HasPrefix(rest, "+ ") || strings.HasPrefix(rest, "- ") {
		return rest[:1] + line[:len(line)-len(rest)] + rest[1:]
	}
	return line
}

// section is the part of a report that is about one file: a heading, the lines under it, and a gap.
func (p *Printer) section(path, verdict string, lines []string) {
	if p.Format == Markdown {
		p.Line("**%s**: %s", markup.Code(path), markup.Text(verdict))
		p.Line("")
	} else {
		p.styled(bold, "%s: %s", path, verdict)
	}
	if len(lines) > 0 {
		p.changeLines("  ", lines)
		p.Line("")
	}
}

type jsonID struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`

	GenerateName string `json:"generateName,omitempty"`
}

type jsonField struct {
	Change diff.Kind `json:"change"`
	Path   string    `json:"path"`
	From   *string   `json:"from,omitempty"`
	To     *string   `json:"to,omitempty"`
}

type jsonChange struct {
	Change diff.Kind `json:"change"`
	jsonID
	Fields []jsonField `json:"fields"`
}

type jsonQuoteNote struct {
	jsonID
	Path   string `json:"path"`
	Quotes string `json:"quotes"`
}

type jsonResult struct {
	Objects []jsonChange    `json:"objects"`
	Notes   []jsonQuoteNote `json:"notes"`
	Reason  string          `json:"reason,omitempty"`
}

// jsonYAML gives a value as YAML text, which keeps its type and its quotes.
func jsonYAML(node *yaml.Node) *string {
	if node == nil {
		return nil
	}
	return new(strings.TrimSuffix(yamlText(node), "\n"))
}

func (p *Printer) jsonChange(change diff.Change) jsonChange {
	fields := slice.Map(p.shown(change).Fields, func(f diff.Field) jsonField {
		return jsonField{Change: f.Kind, Path: f.Path.String(), From: jsonYAML(f.From), To: jsonYAML(f.To)}
	})
	return jsonChange{Change: change.Kind, jsonID: jsonID(change.ID), Fields: fields}
}

func (p *Printer) jsonResult(result *diff.Result) jsonResult {
	result = cmp.Or(result, &diff.Result{})
	converted := jsonResult{
		Objects: slice.Map(result.Changes, p.jsonChange),
		Notes: slice.Map(result.Notes, func(note diff.QuoteNote) jsonQuoteNote {
			quotes := "gained"
			if note.Lost {
				quotes = "lost"
			}
			return jsonQuoteNote{jsonID: jsonID(note.ID), Path: note.Path, Quotes: quotes}
		}),
	}
	if result.Opaque != nil {
		converted.Reason = result.Opaque.Cause
	}
	return converted
}
