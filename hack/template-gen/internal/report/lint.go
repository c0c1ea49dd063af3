package report

import (
	"fmt"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Lint reports what lint found.
func (p *Printer) Lint(found *lint.Report) {
	p.withActions(func(p *Printer) {
		if p.Format == JSON {
			p.jsonLint(found)
			return
		}
		if p.Format != Text { // there, they go to stderr
			p.Findings(finding.All(found.Err))
		}
		p.Findings(found.Findings)
		if p.Format == GitHub {
			return
		}
		if p.Format == Markdown && (len(found.Findings) > 0 || found.Err != nil) {
			p.Line("")
		}
		p.lintSummary(found)
	})
}

func (p *Printer) lintSummary(found *lint.Report) {
	var parts []string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
		if n := found.Count(severity); n > 0 {
			parts = append(parts, count(n, severity.String()))
		}
	}
	if len(parts) == 0 {
		parts = []string{"no findings"}
	}
	summary := strings.Join(parts, " and ") + " in " + count(found.Templates, "template")
	if found.Failed > 0 {
		summary += fmt.Sprintf(", and %d could not be checked", found.Failed)
	}
	if found.Known > 0 {
		summary += fmt.Sprintf(" (%s left out)", count(found.Known, "older finding"))
	}
	p.Line("%s", summary)
	if len(found.NoSchema) == 0 {
		return
	}
	const mostNamed = 8
	kinds := mapped(found.NoSchema, func(kind lint.Kind) string { return kind.Kind })
	if len(kinds) > mostNamed {
		kinds = append(kinds[:mostNamed], fmt.Sprintf("and %d more", len(kinds)-mostNamed))
	}
	line := fmt.Sprintf("%s %s no schema: %s", count(len(found.NoSchema), "kind"), verb(len(found.NoSchema), "has", "have"), strings.Join(kinds, ", "))
	if p.Format == Markdown {
		p.Line("")
		line = markdownText(line)
	}
	p.styled(dim, "%s", line)
}

type jsonKind struct {
	Group   string `json:"group"`
	Kind    string `json:"kind"`
	Objects int    `json:"objects"`
}

func (p *Printer) jsonLint(found *lint.Report) {
	p.json(struct {
		jsonVersion
		OK        bool          `json:"ok"`
		Templates int           `json:"templates"`
		Findings  []jsonFinding `json:"findings"`
		Known     int           `json:"known"`
		NoSchema  []jsonKind    `json:"noSchema"`
		Errors    []jsonFinding `json:"errors"`
	}{
		version1, !found.Fails() && found.Err == nil, found.Templates, p.jsonFindings(found.Findings), found.Known,
		mapped(found.NoSchema, func(kind lint.Kind) jsonKind { return jsonKind(kind) }), p.jsonFindings(finding.All(found.Err)),
	})
}
