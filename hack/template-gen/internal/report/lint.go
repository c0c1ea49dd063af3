package report

import (
	"fmt"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Lint reports what lint found.
func (p *Printer) Lint(found *lint.Report) {
	if p.Format == SARIF {
		p.sarifLint(found)
		return
	}
	p.withActions(func(p *Printer) {
		if p.Format == JSON {
			p.json(p.jsonLint(found))
			return
		}
		if p.Format != Text { // in the text format, errors go to stderr
			p.Findings(finding.All(found.Err))
		}
		p.Findings(found.Findings)
		if p.Format == GitHub {
			return
		}
		if len(found.Findings) > 0 || found.Err != nil {
			p.endList()
		}
		p.lintSummary(found)
	})
	if p.Format == GitHub {
		p.listUnchecked(found)
	}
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
	summary := strings.Join(parts, " and ") + " in " + checkedFiles(found)
	if found.Failed > 0 {
		summary += fmt.Sprintf(", and %d could not be checked", found.Failed)
	}
	var leftOut []string
	if found.Known > 0 {
		leftOut = append(leftOut, count(found.Known, "older finding"))
	}
	if found.Ignored > 0 {
		leftOut = append(leftOut, count(found.Ignored, "ignored finding"))
	}
	if len(leftOut) > 0 {
		summary += " (" + strings.Join(leftOut, " and ") + " left out)"
	}
	p.Line("%s", summary)
	p.listUnchecked(found)
}

func checkedFiles(found *lint.Report) string {
	templates, others := count(found.Templates, "template"), count(found.ProviderFiles, "provider file")
	switch {
	case found.ProviderFiles == 0:
		return templates
	case found.Templates == 0:
		return others
	}
	return templates + " and " + others
}

func (p *Printer) listUnchecked(found *lint.Report) {
	for _, each := range p.notChecked(found) {
		p.aside(each.line, each.help)
	}
}

// unchecked is one line about what lint did not check.
type unchecked struct{ line, help string }

func (p *Printer) notChecked(found *lint.Report) []unchecked {
	return append(kindsWithoutSchema(found), p.skips(found.Skipped)...)
}

func kindsWithoutSchema(found *lint.Report) []unchecked {
	n := len(found.NoSchema)
	if n == 0 {
		return nil
	}
	help := "add the missing CRDs to `schemas` in template-gen.yaml"
	if !found.HasSchemas {
		help = "list the CRDs in template-gen.yaml, such as `schemas: [config/crd/bases]`"
	}
	kinds := slice.Map(found.NoSchema, func(kind lint.Kind) string { return kind.Kind })
	line := fmt.Sprintf("%s %s no schema: %s", count(n, "kind"), verb(n, "has", "have"), firstOf(kinds, 8))
	return []unchecked{{line, help}}
}

// skips gives one line for each reason.
func (p *Printer) skips(skips []lint.Skip) (lines []unchecked) {
	reasonOf := func(s lint.Skip) [3]string { return [3]string{s.Rule, s.Why, s.Help} }
	for _, alike := range slice.GroupBy(skips, reasonOf) {
		what := slice.FlatMap(alike, func(s lint.Skip) []string {
			if s.What == "" {
				return p.paths(s.Targets)
			}
			return []string{s.What}
		})
		line := fmt.Sprintf("not checked: %s, because %s", firstOf(what, 3), alike[0].Why)
		if alike[0].Rule != "" {
			line += " [" + alike[0].Rule + "]"
		}
		lines = append(lines, unchecked{line, alike[0].Help})
	}
	return lines
}

// aside prints a line below the summary.
func (p *Printer) aside(line, help string) {
	if p.Format == Markdown {
		p.Line("")
		p.Line("%s", markup.Text(strings.TrimSuffix(line+"; "+help, "; ")))
		return
	}
	p.styled(dim, "%s", line)
	if help != "" {
		p.styled(dim, "  help: %s", help)
	}
}

func firstOf(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

type jsonSkip struct {
	Rule    string   `json:"rule,omitempty"`
	What    string   `json:"what,omitempty"`
	Why     string   `json:"why"`
	Help    string   `json:"help,omitempty"`
	Targets []string `json:"targets,omitempty"`
}

type jsonKind struct {
	Group   string `json:"group"`
	Kind    string `json:"kind"`
	Objects int    `json:"objects"`
}

type jsonLintReport struct {
	jsonVersion
	OK            bool          `json:"ok"`
	Templates     int           `json:"templates"`
	ProviderFiles int           `json:"providerFiles"`
	Findings      []jsonFinding `json:"findings"`
	Known         int           `json:"known"`
	Ignored       int           `json:"ignored"`
	NoSchema      []jsonKind    `json:"noSchema"`
	Skipped       []jsonSkip    `json:"skipped"`
	Errors        []jsonFinding `json:"errors"`
}

func (p *Printer) jsonLint(found *lint.Report) jsonLintReport {
	return jsonLintReport{
		jsonVersion:   version1,
		OK:            !found.Fails() && found.Err == nil,
		Templates:     found.Templates,
		ProviderFiles: found.ProviderFiles,
		Findings:      p.jsonFindings(found.Findings),
		Known:         found.Known,
		Ignored:       found.Ignored,
		NoSchema:      slice.Map(found.NoSchema, func(kind lint.Kind) jsonKind { return jsonKind(kind) }),
		Skipped:       slice.Map(found.Skipped, p.jsonSkip),
		Errors:        p.jsonFindings(finding.All(found.Err)),
	}
}

func (p *Printer) jsonSkip(s lint.Skip) jsonSkip {
	return jsonSkip{s.Rule, s.What, s.Why, s.Help, p.paths(s.Targets)}
}
