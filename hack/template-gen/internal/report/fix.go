package report

import (
	"fmt"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/fix"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

type jsonFix struct {
	Finding jsonFinding `json:"finding"`
	Applied bool        `json:"applied"`
	Reason  string      `json:"reason,omitempty"`
	Files   []jsonFile  `json:"files"`
}

func (p *Printer) jsonFix(f fix.Fix) jsonFix {
	return jsonFix{
		Finding: p.jsonFinding(f.Finding),
		Applied: f.Refused == nil,
		Reason:  refusal(f),
		Files:   slice.Map(f.Effect, p.jsonFile),
	}
}

// Fixes reports what lint --fix did, and then the findings that remain.
func (p *Printer) Fixes(done *fix.Result, remaining *lint.Report, log *Printer) {
	switch p.Format {
	case JSON:
		linted := p.jsonLint(remaining)
		linted.OK = linted.OK && len(done.Unproven) == 0
		p.json(struct {
			jsonLintReport
			jsonEdits
			Unproven []jsonFinding `json:"unproven"`
			Fixes    []jsonFix     `json:"fixes"`
		}{linted, p.jsonEdits(done.Edited), p.jsonFindings(done.Unproven), slice.Map(done.Fixes, p.jsonFix)})
		return
	case SARIF: // it has no place for what is fixed
		log.fixes(done)
	default:
		p.fixes(done)
	}
	p.Lint(remaining)
}

func refusal(f fix.Fix) string {
	if f.Refused == nil {
		return ""
	}
	return finding.All(f.Refused)[0].Cause
}

func (p *Printer) fixes(done *fix.Result) {
	for _, f := range done.Fixes {
		verdict := "fixed"
		if f.Refused != nil {
			verdict = "not fixed"
		}
		heading := fmt.Sprintf("%s: %s: %s [%s]", p.pos(f.Finding.Pos), verdict, f.Finding.Cause, f.Finding.Rule)
		if p.Format == Markdown {
			p.Line("**%s**", markup.Text(heading))
		} else {
			p.styled(bold, "%s", heading)
		}
		switch {
		case f.Refused != nil:
			p.aside("  the fix would fail: "+refusal(f), "")
		case len(f.Effect) == 0:
			p.aside("  no output changes", "")
		default:
			p.effect(f.Effect)
		}
		p.Line("")
	}
	applied := slice.Count(done.Fixes, func(f fix.Fix) bool { return f.Refused == nil })
	if applied > 0 {
		p.Line("%s fixed in %s, and %s regenerated",
			count(applied, "finding"), count(len(done.Sources), "file"), count(len(done.Outputs), "output"))
		p.endList()
	}
}

func (p *Printer) effect(files []diff.File) {
	for _, group := range p.changeGroups(files) {
		if p.Format == Markdown {
			p.markdownGroup(group)
			continue
		}
		p.styled(dim, "  in %s:", andMore(group.paths))
		p.changeLines("    ", group.lines)
	}
	p.ungrouped(&pipeline.Comparison{Files: files})
}
