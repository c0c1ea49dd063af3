package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Findings prints findings in the printer's format. JSON is left to each report.
func (p *Printer) Findings(findings []*finding.Finding) {
	for _, f := range p.withDeprecationsAsAsked(findings) {
		switch p.Format {
		case GitHub:
			p.annotate(f.Severity, f.Pos, cmp.Or(f.Rule, "template-gen"), append([]string{f.Cause}, p.details(f)...))
		case Markdown:
			p.markdownFinding(f)
		default:
			p.textFinding(f)
		}
	}
}

// details are the lines under a finding's cause.
func (p *Printer) details(f *finding.Finding) []string {
	var lines []string
	for _, note := range p.notes(f) {
		if note.Pos.File != "" {
			note.Text += " (" + p.pos(note.Pos) + ")"
		}
		lines = append(lines, "note: "+note.Text)
	}
	lines = shortened(lines, mostNotes)
	if f.Next != "" {
		lines = append(lines, "help: "+f.Next)
	}
	if len(f.Targets) > 0 && (len(f.Targets) > 1 || f.Targets[0] != f.Pos.File) {
		lines = append(lines, "affects: "+andMore(p.paths(f.Targets)))
	}
	return lines
}

func (p *Printer) textFinding(f *finding.Finding) {
	line, colour := f.Cause, red
	if f.Severity == finding.Warning {
		colour = yellow
	}
	if f.Rule != "" {
		line += " [" + f.Rule + "]"
	}
	p.styled(colour, "%s: %s: %s", cmp.Or(p.pos(f.Pos), "template-gen"), f.Severity, line)
	p.excerpt(f, colour)
	for _, detail := range p.details(f) {
		p.Line("  %s", detail)
	}
	if p.Debug {
		for line := range strings.Lines(f.Stack) {
			p.Line("  %s", strings.TrimSuffix(line, "\n"))
		}
	}
}

func (p *Printer) markdownFinding(f *finding.Finding) {
	p.Line("- **%s** %s %s %s", f.Severity, markup.Code(p.pos(f.Pos)), markup.Text(f.Cause), markup.Code(f.Rule))
	for _, detail := range p.details(f) {
		label, text, _ := strings.Cut(detail, " ")
		p.Line("  - %s %s", label, markup.Text(text))
	}
}

// Failure reports the errors that ended a command. p is stderr, and out has printed the command's report, if any.
func (p *Printer) Failure(err error, out *Printer) {
	const most = 100
	errs := finding.All(err)
	if len(errs) > most {
		rest := finding.New("%d more errors are not shown", len(errs)-most).Then("fix these first")
		errs = append(slices.Clip(errs[:most]), rest)
	}
	p.Findings(errs)
	out.annotateFailure(errs, p)
	if out.Format == SARIF && !out.hasWritten { // an upload of an empty file fails, and hides the cause
		out.sarifLint(&lint.Report{Err: finding.Join(errs)})
	}
}

type jsonPos struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

type jsonNote struct {
	Text string `json:"text"`
	jsonPos
}

type jsonFinding struct {
	Rule     string `json:"rule,omitempty"`
	Severity string `json:"severity"`
	jsonPos
	Message string     `json:"message"`
	Next    string     `json:"next,omitempty"`
	Notes   []jsonNote `json:"notes,omitempty"`
	Targets []string   `json:"targets,omitempty"`
}

func (p *Printer) jsonPos(pos finding.Pos) jsonPos {
	return jsonPos{p.Path(pos.File), pos.Line, pos.Column}
}

func (p *Printer) jsonFindings(findings []*finding.Finding) []jsonFinding {
	if p.Deprecations == NoDeprecations {
		findings = slice.Without(findings, isDeprecation)
	}
	return slice.Map(findings, p.jsonFinding)
}

func (p *Printer) jsonFinding(f *finding.Finding) jsonFinding {
	notes := slice.Map(p.notes(f), func(note finding.Note) jsonNote { return jsonNote{note.Text, p.jsonPos(note.Pos)} })
	return jsonFinding{
		Rule:     f.Rule,
		Severity: f.Severity.String(),
		jsonPos:  p.jsonPos(f.Pos),
		Message:  f.Cause,
		Next:     f.Next,
		Notes:    notes,
		Targets:  p.paths(f.Targets),
	}
}
