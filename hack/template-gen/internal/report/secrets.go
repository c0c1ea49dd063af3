package report

import (
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// notes are a finding's notes, without the lines of a program's output that may be secret.
func (p *Printer) notes(f *finding.Finding) (notes []finding.Note) {
	if p.ShowSecrets {
		return f.Notes
	}
	hidden := finding.Note{Text: "| " + secret.Hidden}
	var secretLines map[int]int // the quotes of one finding are from one output
	if i := slices.IndexFunc(f.Notes, func(note finding.Note) bool { return note.Quote != nil }); i >= 0 {
		if quote := f.Notes[i].Quote; quote.IsData {
			hidden.Text = "what it printed on stdout is not shown, because that may hold a secret; " +
				"--show-secrets shows it"
		} else {
			secretLines = secret.Lines(quote.Output)
		}
	}
	for _, note := range f.Notes {
		if note.Quote == nil {
			notes = append(notes, note)
			continue
		}
		_, isSecret := secretLines[note.Quote.Line]
		if !isSecret && !note.Quote.IsData {
			notes = append(notes, finding.Note{Text: secret.WithoutCredentials(note.Text)})
		} else if len(notes) == 0 || notes[len(notes)-1] != hidden {
			notes = append(notes, hidden)
		}
	}
	return notes
}

// masked is a file's text without its secrets.
func (p *Printer) masked(name, text string) string {
	if p.feedsSecret(name, text) {
		return secret.MaskAll(text)
	}
	if source.IsKustomizationName(path.Base(name)) {
		text = secret.MaskURLs(text)
	}
	return secret.MaskText(text)
}
