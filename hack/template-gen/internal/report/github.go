package report

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

var (
	annotationMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// annotate prints a workflow command that puts a message beside a line in a pull request.
func (p *Printer) annotate(severity finding.Severity, pos finding.Pos, title string, lines []string) {
	properties := "title=" + annotationProperty.Replace(inert(title))
	if pos.Column > 0 {
		properties = fmt.Sprintf("col=%d,%s", pos.Column, properties)
	}
	if pos.Line > 0 {
		properties = fmt.Sprintf("line=%d,%s", pos.Line, properties)
	}
	if pos.File != "" {
		top, _ := tree.FindUp(p.Root, ".git") // GitHub counts paths from there
		properties = fmt.Sprintf("file=%s,%s", annotationProperty.Replace(inert(p.pathFrom(cmp.Or(top, p.WorkDir), pos.File))), properties)
	}
	p.Raw(fmt.Sprintf("::%s %s::%s\n", severity, properties, annotationMessage.Replace(strings.Join(mapped(lines, inert), "\n"))))
}

// withActions prints a report. Under GitHub Actions, a text report is followed by
// its annotations, and it is added to the step summary as Markdown.
func (p *Printer) withActions(report func(*Printer)) {
	report(p)
	if os.Getenv("GITHUB_ACTIONS") != "true" || p.Format != Text && p.Format != GitHub {
		return
	}
	if p.Format == Text {
		p.Raw(p.rendered(GitHub, report))
	}
	// The summary is an extra: the verdict stands without it.
	if file, err := os.OpenFile(os.Getenv("GITHUB_STEP_SUMMARY"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644); err == nil {
		const largestSummary = 1000 << 10 // GitHub drops one over 1 MiB whole
		summary := p.rendered(Markdown, report) + "\n"
		_, _ = file.WriteString(summary[:min(len(summary), largestSummary)])
		_ = file.Close()
	}
}
