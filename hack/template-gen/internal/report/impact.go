package report

import (
	"fmt"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/impact"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

type jsonVerdict struct {
	Effect  impact.Effect `json:"effect"`
	Message string        `json:"message"`
	File    string        `json:"file"`
	Line    int           `json:"line"`
	Outputs []string      `json:"outputs"`
}

func (p *Printer) jsonImpact(r *impact.Report) []jsonVerdict {
	return slice.Map(r.Verdicts, func(v impact.Verdict) jsonVerdict {
		return jsonVerdict{
			Effect:  v.Effect,
			Message: v.Message + " " + v.Advice,
			File:    p.Path(v.Pos.File),
			Line:    v.Pos.Line,
			Outputs: p.paths(v.Outputs),
		}
	})
}

// Impact reports only what a change does to users. err holds the targets that did not build.
func (p *Printer) Impact(r *impact.Report, err error) {
	if p.Format == JSON {
		p.json(struct {
			jsonVersion
			Since  string        `json:"since"`
			Impact []jsonVerdict `json:"impact"`
			Errors []jsonFinding `json:"errors"`
		}{version1, r.Ref, p.jsonImpact(r), p.jsonFindings(finding.All(err))})
		return
	}
	p.withActions(func(p *Printer) {
		if p.Format != Text { // there, they go to stderr
			p.Findings(finding.All(err))
		}
		p.verdicts(r, err != nil)
	})
	if p.Format == GitHub {
		p.Line("%s", impactSummary(r, err != nil))
	}
}

func (p *Printer) verdicts(r *impact.Report, isIncomplete bool) {
	switch p.Format {
	case Markdown:
		p.markdownImpact(r, isIncomplete)
	case GitHub:
		for _, v := range r.Verdicts {
			lines := append([]string{v.Message}, p.verdictDetails(v, r.Ref)...)
			p.annotateAs(looks[v.Effect].level, v.Pos, "impact: "+string(v.Effect), lines)
		}
	default:
		for _, v := range r.Verdicts {
			p.styled(looks[v.Effect].style, "%s: %s: %s", p.pos(v.Pos), v.Effect, v.Message)
			for _, detail := range p.verdictDetails(v, r.Ref) {
				p.Line("  %s", detail)
			}
		}
		p.Line("%s", impactSummary(r, isIncomplete))
	}
}

// looks says how each effect is shown: on a terminal, as an annotation and in Markdown.
var looks = map[impact.Effect]struct {
	style          style
	level, heading string
}{
	impact.Breaks:  {red, "error", "Breaking changes"},
	impact.Refused: {red, "error", "Refused when applied to a running cluster"},
	impact.Rolls:   {yellow, "warning", "Rolls machines"},
	impact.Changes: {plain, "notice", "Other changes"},
	impact.Unknown: {plain, "warning", "Not judged"},
}

func (p *Printer) verdictDetails(v impact.Verdict, ref string) (lines []string) {
	if v.IsPast {
		lines = append(lines, "note: the line is as of "+ref)
	}
	return append(lines, "help: "+v.Advice, "affects: "+andMore(p.paths(v.Outputs)))
}

func impactSummary(r *impact.Report, isIncomplete bool) string {
	var parts []string
	for _, effect := range impact.Effects {
		if n := len(verdictsOf(r, effect)); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, effect))
		}
	}
	if isIncomplete {
		parts = append(parts, "unknown for the templates that could not be built")
	}
	if len(parts) == 0 {
		parts = append(parts, "none")
	}
	return fmt.Sprintf("impact on users since %s: %s", r.Ref, strings.Join(parts, ", "))
}

func verdictsOf(r *impact.Report, effect impact.Effect) []impact.Verdict {
	return slice.Filter(r.Verdicts, func(v impact.Verdict) bool { return v.Effect == effect })
}

// markdownImpact is a section for release notes.
func (p *Printer) markdownImpact(r *impact.Report, isIncomplete bool) {
	p.Line("### Cluster templates: impact on users since %s", markup.Text(r.Ref))
	if isIncomplete {
		p.Raw("\nSome templates could not be built, and were not judged.\n")
	} else if len(r.Verdicts) == 0 {
		p.Raw("\nNone.\n")
	}
	for _, effect := range impact.Effects {
		for i, v := range verdictsOf(r, effect) {
			if i == 0 {
				p.Raw("\n#### " + looks[effect].heading + "\n\n")
			}
			text := markdownSentence(v.Message + " " + v.Advice)
			p.Line("- %s (%s; %s)", text, markdownSentence(v.Scope), markup.Code(p.pos(v.Pos)))
		}
	}
}

// markdownSentence keeps the names that a verdict has between backticks as code, and escapes the rest.
func markdownSentence(text string) string {
	parts := strings.Split(text, "`")
	for i, part := range parts {
		if i%2 == 1 {
			parts[i] = markup.Code(part)
		} else {
			parts[i] = markup.Text(part)
		}
	}
	return strings.Join(parts, "")
}
