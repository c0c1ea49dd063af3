package report

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// jsonEdits names the files that a command changed.
type jsonEdits struct {
	Edited  []string `json:"edited"`
	Created []string `json:"created"`
	Deleted []string `json:"deleted"`
	Written []string `json:"written"`
}

func (p *Printer) jsonEdits(edited *change.Edited) jsonEdits {
	sources, created, deleted := editedNames(edited)
	outputs := slice.Map(edited.Outputs, func(output change.Output) string { return output.Name })
	return jsonEdits{p.paths(sources), p.paths(created), p.paths(deleted), p.paths(outputs)}
}

func editedNames(edited *change.Edited) (sources, created, deleted []string) {
	for _, source := range edited.Sources {
		switch {
		case source.Old == nil:
			created = append(created, source.Name)
		case source.New == nil:
			deleted = append(deleted, source.Name)
		default:
			sources = append(sources, source.Name)
		}
	}
	return sources, created, deleted
}

// Conversion reports what convert did or would do. In a dry run as text, only the diff
// goes to p, so that git can apply it; the rest goes to log.
func (p *Printer) Conversion(done *change.Conversion, dryRun bool, log *Printer) {
	summary := fmt.Sprintf(tense(dryRun, "%s converted and %s regenerated", "%s and %s would change")+", proven on %s",
		count(len(done.Sources), "source"), count(len(done.Outputs), "output"), count(done.Proven, "template"))
	if len(done.Sources) == 0 {
		summary = "nothing to convert in " + count(done.Proven, "template")
	}
	p.conversion(done, summary, dryRun, log)
}

// Modernization is Conversion for `convert kustomize`.
func (p *Printer) Modernization(done *change.Conversion, dryRun bool, log *Printer) {
	summary := "nothing to convert in " + count(done.Selected, "kustomization")
	if len(done.Sources) > 0 {
		summary = fmt.Sprintf("%s %s, with the same bytes from %s",
			count(len(done.Sources), "file"), tense(dryRun, "changed", "would change"), count(done.Proven, "build"))
	} else if len(done.Manual) > 0 {
		summary = "nothing was converted"
	}
	p.conversion(done, summary, dryRun, log)
}

func (p *Printer) conversion(done *change.Conversion, summary string, dryRun bool, log *Printer) {
	if n := len(done.Manual); n > 0 {
		summary += "; " + count(n, "place") + " to fix by hand"
	}
	patch := ""
	if dryRun {
		patch = p.unifiedDiff(done.Edited, log)
	}
	switch {
	case p.Format == JSON:
		p.json(struct {
			jsonVersion
			OK     bool `json:"ok"`
			DryRun bool `json:"dryRun"`
			jsonEdits
			Proven     int           `json:"proven"`
			Unselected []string      `json:"unselected"`
			Overlays   []string      `json:"overlays"`
			Unread     []string      `json:"unread"`
			Manual     []jsonFinding `json:"manual"`
			Notes      []jsonFinding `json:"notes"`
			Diff       string        `json:"diff,omitempty"`
		}{
			version1, len(done.Manual) == 0, dryRun, p.jsonEdits(done.Edited), done.Proven,
			p.paths(done.Unselected), p.paths(done.Overlays), p.paths(done.Unread),
			p.jsonFindings(done.Manual), p.jsonFindings(done.Notes), patch,
		})
		return
	case !dryRun:
		sources, created, deleted := editedNames(done.Edited)
		p.fileList("edited", sources)
		p.fileList("created", created)
		p.fileList("deleted", deleted)
	case p.Format == Markdown && patch != "":
		p.block("diff", diffLines(patch))
	case p.Format == Text && !IsTerminal(p.out) && !underActions():
		p.Raw(patch)
		p = log
	case patch != "":
		for _, line := range diffLines(patch) {
			p.styled(map[byte]style{'+': green, '-': red}[line[0]], "%s", line)
		}
	}
	p.withActions(func(p *Printer) {
		p.Findings(done.Manual)
		p.endList()
		p.Line("%s", summary)
		p.conversionNotes(done)
	})
}

func (p *Printer) conversionNotes(done *change.Conversion) {
	list := func(text string, names []string, help string) {
		if len(names) > 0 {
			p.aside(text+": "+firstOf(p.paths(names), 3), help)
		}
	}
	list("also converted, because of shared sources", done.Unselected, "")
	list("also converted and proven, though no target builds them", done.Overlays, "")
	for _, note := range done.Notes {
		at := note.Pos
		switch {
		case at.File != "":
			at.File = p.Path(at.File)
			p.aside(at.String()+": "+note.Cause, note.Next)
		case len(note.Targets) > 0:
			list(note.Cause, note.Targets, note.Next)
		default:
			p.aside(note.Cause, note.Next)
		}
	}
	list("not converted, because no target reads "+verb(len(done.Unread), "it", "them"), done.Unread,
		"list hand-written templates under `keep` in template-gen.yaml, and run convert again")
}

func diffLines(patch string) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(patch, "\r\n", "\n"), "\n"), "\n")
}

// unifiedDiff covers the sources and the outputs.
func (p *Printer) unifiedDiff(edited *change.Edited, log *Printer) string {
	var patch strings.Builder
	add := func(file edit.Change) {
		text, complete := p.fileDiff(file)
		patch.WriteString(text)
		if !complete {
			log.Line("%s: the diff hides a secret, so git can apply it only with --show-secrets", p.Path(file.Name))
		}
	}
	for _, source := range edited.Sources {
		add(source)
	}
	for _, output := range edited.Outputs {
		if output.Private && !p.ShowSecrets {
			log.Line("%s is left out of the diff, because it holds a value from --set or --values", p.Path(output.Name))
		} else {
			add(output.Change)
		}
	}
	return patch.String()
}

// fileDiff gives less context where that keeps a secret out. Failing that, it hides the secret.
func (p *Printer) fileDiff(file edit.Change) (text string, complete bool) {
	from, to := "a/"+p.Path(file.Name), "b/"+p.Path(file.Name)
	if file.Old == nil {
		from = "/dev/null"
	} else if file.New == nil {
		to = "/dev/null"
	}
	unified := func(old, now string, context int) string {
		edits := udiff.Lines(old, now) // they fit the text, so there is no error
		text, _ := udiff.ToUnified(markup.Visible(from), markup.Visible(to), old, edits, context)
		return text
	}
	old, now := string(file.Old), string(file.New)
	if p.ShowSecrets {
		return unified(old, now, udiff.DefaultContextLines), true
	}
	maskedOld, maskedNow := p.masked(file.Name, old), p.masked(file.Name, now)
	for context := udiff.DefaultContextLines; context > 0; context-- {
		text := unified(old, now, context)
		if maskedOld == old && maskedNow == now || text == unified(maskedOld, maskedNow, context) {
			return text, true
		}
	}
	return unified(maskedOld, maskedNow, udiff.DefaultContextLines), false
}
