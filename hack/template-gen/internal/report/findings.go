package report

import (
	"cmp"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Findings prints findings in the printer's format. JSON is left to each report.
func (p *Printer) Findings(findings []*finding.Finding) {
	for _, f := range findings {
		switch p.Format {
		case GitHub:
			p.annotate(f.Severity, f.Pos, cmp.Or(f.Rule, "template-gen"), append([]string{sentence(f)}, p.details(f)...))
		case Markdown:
			p.markdownFinding(f)
		default:
			p.textFinding(f)
		}
	}
}

func sentence(f *finding.Finding) string {
	if f.Next == "" {
		return f.Cause
	}
	return f.Cause + ". " + f.Next
}

func (p *Printer) details(f *finding.Finding) []string {
	var lines []string
	for _, note := range f.Notes {
		if note.Pos.File != "" {
			note.Text += " (" + p.pos(note.Pos) + ")"
		}
		lines = append(lines, note.Text)
	}
	if len(f.Targets) > 0 && (len(f.Targets) > 1 || f.Targets[0] != f.Pos.File) {
		lines = append(lines, reach(f)+andMore(p.paths(f.Targets)))
	}
	return lines
}

func reach(f *finding.Finding) string {
	if f.Rule != "" {
		return "reaches: "
	}
	return "needed by: "
}

func (p *Printer) textFinding(f *finding.Finding) {
	line, colour := sentence(f), red
	if f.Severity == finding.Warning {
		line, colour = "warning: "+line, yellow
	}
	if f.Rule != "" {
		line += " [" + f.Rule + "]"
	}
	p.styled(colour, "%s: %s", cmp.Or(p.pos(f.Pos), "template-gen"), line)
	for _, detail := range p.details(f) {
		p.Line("  %s", detail)
	}
}

func (p *Printer) markdownFinding(f *finding.Finding) {
	p.Line("- **%s** %s %s %s", f.Severity, markdownCode(p.pos(f.Pos)), markdownText(sentence(f)), markdownCode(f.Rule))
	for _, detail := range p.details(f) {
		p.Line("  - %s", markdownText(detail))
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
	return mapped(findings, func(f *finding.Finding) jsonFinding {
		return jsonFinding{
			Rule: f.Rule, Severity: f.Severity.String(), jsonPos: p.jsonPos(f.Pos), Message: f.Cause, Next: f.Next,
			Notes:   mapped(f.Notes, func(note finding.Note) jsonNote { return jsonNote{note.Text, p.jsonPos(note.Pos)} }),
			Targets: p.paths(f.Targets),
		}
	})
}
