package report

import (
	"fmt"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/impact"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

type jsonGroup struct {
	Outputs []string     `json:"outputs"`
	Objects []jsonChange `json:"objects"`
}

type jsonGap struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

type jsonComparison struct {
	jsonVersion
	Same        bool          `json:"same"`
	Since       string        `json:"since"`
	Files       []jsonFile    `json:"files"`
	Changes     []jsonGroup   `json:"changes"`
	Errors      []jsonFinding `json:"errors"`
	NotCompared []jsonGap     `json:"notCompared"`
	Impact      []jsonVerdict `json:"impact"`
}

func (p *Printer) jsonComparison(c *pipeline.Comparison, effects *impact.Report) jsonComparison {
	group := func(g diff.Group) jsonGroup { return jsonGroup{p.paths(g.Paths), slice.Map(g.Changes, p.jsonChange)} }
	gap := func(g pipeline.Gap) jsonGap { return jsonGap{p.Path(g.Output), g.Reason} }
	return jsonComparison{
		jsonVersion: version1,
		Same:        !c.Differs() && c.Err == nil && len(c.NotCompared) == 0,
		Since:       c.Ref,
		Files:       slice.Map(c.Files, p.jsonFile),
		Changes:     slice.Map(diff.Groups(c.Files), group),
		Errors:      p.jsonFindings(finding.All(c.Err)),
		NotCompared: slice.Map(c.NotCompared, gap),
		Impact:      p.jsonImpact(effects),
	}
}

// Comparison reports what a change does to the outputs, each distinct change once, and then what it does to users.
func (p *Printer) Comparison(c *pipeline.Comparison, effects *impact.Report) {
	switch p.Format {
	case JSON:
		p.json(p.jsonComparison(c, effects))
		return
	case GitHub:
		p.Findings(finding.All(c.Err))
		p.annotateFiles(c.Files, finding.Warning)
		for _, gap := range c.NotCompared {
			lines := []string{notCompared + gap.Reason}
			p.annotate(finding.Warning, finding.Pos{File: gap.Output}, "template-gen diff", lines)
		}
		p.Line("%s", comparisonSummary(c))
	case Markdown:
		ending := ""
		if effects.Applies {
			ending = "\n" + p.rendered(Markdown, func(p *Printer) { p.markdownImpact(effects, c.Err != nil) })
			ending = fitted(ending, longestComment/2)
		}
		p.Raw(p.markdownComparison(c, longestComment-len(ending)) + ending)
		return
	default:
		for _, group := range p.changeGroups(c.Files) {
			p.styled(bold, "in %s:", count(len(group.paths), "template"))
			for _, line := range shortened(indented("  ", group.paths), mostNotes) {
				p.styled(dim, "%s", line)
			}
			p.changeLines("  ", group.lines)
			p.Line("")
		}
		p.ungrouped(c)
		p.Line("%s", comparisonSummary(c))
	}
	if p.Format == Text && len(effects.Verdicts) > 0 {
		p.Line("")
	}
	if effects.Applies { // a project without templates for clusterctl hears nothing of it
		p.Impact(effects, c.Err)
	}
}

const longestComment = 60_000 // GitHub refuses one of over 65,536 characters

// changeGroup is some changes as they are told, and the outputs that have them.
type changeGroup struct{ paths, lines []string }

// changeGroups puts the changes that recur in several objects first.
func (p *Printer) changeGroups(files []diff.File) (groups []changeGroup) {
	repeats, rest := diff.Repeats(files)
	for _, repeat := range repeats {
		groups = append(groups, changeGroup{p.paths(repeat.Paths), repeatLines(repeat)})
	}
	for _, group := range diff.Groups(rest) {
		lines := p.resultLines("", &diff.Result{Changes: group.Changes}, nil)
		groups = append(groups, changeGroup{p.paths(group.Paths), lines})
	}
	return groups
}

const notCompared = "not fully compared: "

// ungrouped prints what is said of a file as a whole.
func (p *Printer) ungrouped(c *pipeline.Comparison) {
	tell := func(name, verdict string, lines []string) {
		if p.Format == Markdown {
			p.Line("- %s: %s", markup.Code(p.Path(name)), markup.Text(verdict))
		} else {
			p.section(p.Path(name), verdict, lines)
		}
	}
	for _, file := range c.Files {
		var verdict string
		switch {
		case file.Kind != diff.Changed && file.Opaque == nil:
			verdict = fmt.Sprintf("%s, with %s", file.Kind, count(len(file.Changes), "object"))
		case file.Kind != diff.Changed:
			verdict = string(file.Kind)
		case file.Opaque != nil:
			verdict = "changed: " + file.Opaque.Cause
		case !file.Differs():
			verdict = "formatting only"
		default:
			continue
		}
		tell(file.Path, verdict, shortened(slice.Map(file.Notes, noteLine), mostNotes))
	}
	for _, gap := range c.NotCompared {
		tell(gap.Output, notCompared+gap.Reason, nil)
	}
}

// markdownComparison has as many whole changes as fit into room bytes.
func (p *Printer) markdownComparison(c *pipeline.Comparison, room int) string {
	text := fitted(p.rendered(Markdown, func(p *Printer) {
		p.Line("### %s", markup.Text(comparisonSummary(c)))
		p.Line("")
		p.Findings(finding.All(c.Err))
		p.ungrouped(c)
	}), room)
	leftOut := 0
	for _, group := range p.changeGroups(c.Files) {
		if next := p.rendered(Markdown, func(p *Printer) { p.markdownGroup(group) }); len(text)+len(next) <= room {
			text += next
		} else {
			leftOut++
		}
	}
	if leftOut > 0 {
		text += "\n" + count(leftOut, "further change") + " did not fit. The text format shows all.\n"
	}
	return text
}

func (p *Printer) markdownGroup(group changeGroup) {
	const mostUnfolded = 3
	paths := slice.Map(group.paths, markup.Code)
	p.Line("")
	if len(paths) <= mostUnfolded {
		p.Line("In %s:", strings.Join(paths, ", "))
	} else {
		p.Line("<details><summary>In %s</summary>", count(len(paths), "template"))
		p.Line("")
		for _, path := range paths {
			p.Line("- %s", path)
		}
		p.Line("")
		p.Line("</details>")
	}
	p.Line("")
	p.changeLines("", group.lines)
}

func comparisonSummary(c *pipeline.Comparison) string {
	tally := map[diff.Kind]int{}
	for _, file := range c.Files {
		if file.Differs() {
			tally[file.Kind]++
		}
	}
	var parts []string
	for _, kind := range []diff.Kind{diff.Changed, diff.Added, diff.Removed} {
		if tally[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", tally[kind], kind))
		}
	}
	if c.Err != nil {
		parts = append(parts, "some could not be built")
	}
	if len(parts) == 0 {
		parts = append(parts, "none changed")
	}
	if len(c.NotCompared) > 0 {
		parts = append(parts, fmt.Sprintf("%d not fully compared", len(c.NotCompared)))
	}
	compared := outputCount{templates: c.Compared - c.Pages, pages: c.Pages}
	summary := fmt.Sprintf("%s since %s: %s", compared, c.Ref, strings.Join(parts, ", "))
	if c.HadNoConfig {
		summary += " (that commit had no config, so the current one was used)"
	}
	return summary
}
