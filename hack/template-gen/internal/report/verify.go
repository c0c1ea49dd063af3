package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var verdicts = map[pipeline.Status]string{
	pipeline.Stale:      "stale",
	pipeline.Formatting: "stale (formatting only)",
	pipeline.Missing:    "missing",
	pipeline.Orphan: "orphan: no source builds this file. " +
		"Delete it with --prune, or list it under `keep` if it is hand-written",
}

// Verification reports what verify found. generate is the command line that
// rebuilds the same targets.
func (p *Printer) Verification(found *pipeline.Verification, generate []string) {
	if slices.ContainsFunc(found.Checks, func(c pipeline.Check) bool { return c.Status == pipeline.Orphan }) {
		generate = slices.Insert(slices.Clone(generate), slices.Index(generate, "generate")+1, "--prune")
	}
	fix := markup.ShellLine(generate)
	p.withActions(func(p *Printer) {
		switch p.Format {
		case JSON:
			p.jsonVerification(found, fix)
		case GitHub:
			p.annotateVerification(found, fix)
		default:
			p.textVerification(found, fix)
		}
	})
}

func (p *Printer) checkLines(check pipeline.Check, seen firstShown) []string {
	if check.Diff == nil {
		return nil
	}
	return p.resultLines(p.Path(check.Path), check.Diff, seen)
}

func (p *Printer) textVerification(found *pipeline.Verification, fix string) {
	tally := map[pipeline.Status]outputCount{}
	seen := firstShown{}
	for _, check := range found.Checks {
		status := check.Status
		if found.Fails(check) {
			p.section(p.Path(check.Path), verdicts[status], p.checkLines(check, seen))
		}
		if status == pipeline.Formatting {
			status = pipeline.Stale
			if found.IgnoreFormatting {
				status = pipeline.Current
			}
		}
		tally[status] = tally[status].with(check.Result)
	}
	if p.Format == Markdown && found.Err != nil {
		p.Findings(finding.All(found.Err))
		p.Line("")
	}
	p.Line("%s", verifySummary(tally))
	switch {
	case !found.Differs():
	case p.Format == Markdown:
		p.Line("")
		p.Line("To fix this, run %s", markup.Code(fix))
	default:
		p.styled(bold, "to fix this, run: %s", fix)
	}
}

func verifySummary(tally map[pipeline.Status]outputCount) string {
	var parts []string
	needsNoun := true // a bare number means templates, after a part that is only about those
	add := func(outputs outputCount, singular, plural string) {
		switch n := outputs.total(); {
		case n == 0:
		case needsNoun || outputs.pages > 0:
			parts = append(parts, outputs.String()+" "+verb(n, singular, plural))
			needsNoun = outputs.pages > 0
		default:
			parts = append(parts, fmt.Sprintf("%d %s", n, verb(n, singular, plural)))
		}
	}
	add(tally[pipeline.Failed], "could not be checked", "could not be checked")
	add(tally[pipeline.Stale], "is stale", "are stale")
	add(tally[pipeline.Missing], "is missing", "are missing")
	add(tally[pipeline.Orphan], "is an orphan", "are orphans")
	add(tally[pipeline.Current], "is up to date", "are up to date")
	add(tally[pipeline.Kept], "is hand-written", "are hand-written")
	add(tally[pipeline.Uncommitted], "builds and is not committed", "build and are not committed")
	if n := tally[pipeline.NoOutput].total(); n > 0 {
		parts = append(parts, count(n, "overlay")+" "+verb(n, "builds and has no output", "build and have no output"))
	}
	return strings.Join(parts, ", ")
}

func (p *Printer) annotateVerification(found *pipeline.Verification, fix string) {
	p.Findings(finding.All(found.Err))
	for _, check := range found.Checks {
		if found.Fails(check) {
			lines := append([]string{verdicts[check.Status]}, shortened(p.checkLines(check, nil), longestField)...)
			lines = append(lines, "to fix this, run: "+fix)
			p.annotate(finding.Error, finding.Pos{File: check.Path}, "template-gen verify", lines)
		}
	}
}

type jsonCheck struct {
	Path   string          `json:"path"`
	Status pipeline.Status `json:"status"`
	Cached bool            `json:"cached"`
	jsonResult
}

func (p *Printer) jsonCheck(check pipeline.Check) jsonCheck {
	return jsonCheck{
		Path:       p.Path(check.Path),
		Status:     check.Status,
		Cached:     check.Result != nil && check.Result.Cached,
		jsonResult: p.jsonResult(check.Diff),
	}
}

type jsonVerification struct {
	jsonVersion
	OK       bool          `json:"ok"`
	Outputs  []jsonCheck   `json:"outputs"`
	Errors   []jsonFinding `json:"errors"`
	Warnings []jsonFinding `json:"warnings"`
	Fix      string        `json:"fix,omitempty"`
}

func (p *Printer) jsonVerification(found *pipeline.Verification, fix string) {
	if !found.Differs() {
		fix = ""
	}
	p.json(jsonVerification{
		jsonVersion: version1,
		OK:          !found.Differs() && found.Err == nil,
		Outputs:     slice.Map(found.Checks, p.jsonCheck),
		Errors:      p.jsonFindings(finding.All(found.Err)),
		Warnings:    p.jsonFindings(found.Warnings),
		Fix:         fix,
	})
}
