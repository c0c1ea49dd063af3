package report

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var (
	annotationMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// annotate prints a workflow command that puts a message beside a line in a pull request.
func (p *Printer) annotate(severity finding.Severity, pos finding.Pos, title string, lines []string) {
	p.annotateAs(severity.String(), pos, title, lines)
}

// annotateAs takes one of GitHub's levels: error, warning or notice.
func (p *Printer) annotateAs(level string, pos finding.Pos, title string, lines []string) {
	pos, lines = p.inProject(pos, lines)
	properties := "title=" + annotationProperty.Replace(inert(title))
	if pos.Column > 0 {
		properties = fmt.Sprintf("col=%d,%s", pos.Column, properties)
	}
	if pos.Line > 0 {
		properties = fmt.Sprintf("line=%d,%s", pos.Line, properties)
	}
	if pos.File != "" {
		file := annotationProperty.Replace(inert(p.repositoryPath(pos.File)))
		properties = fmt.Sprintf("file=%s,%s", file, properties)
	}
	message := annotationMessage.Replace(strings.Join(slice.Map(lines, inert), "\n"))
	command := fmt.Sprintf("::%s %s::%s\n", level, properties, message)
	if !p.annotated[command] {
		p.annotated[command] = true
		p.Raw(command)
	}
}

// repositoryPath gives a name relative to the top of the repository, as GitHub wants it.
func (p *Printer) repositoryPath(name string) string {
	top, _ := tree.FindUp(p.Root, ".git")
	return p.pathFrom(cmp.Or(top, p.WorkDir), name)
}

func underActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// withActions prints a report. Under GitHub Actions, a text report is followed by
// its annotations, and it is added to the step summary as Markdown.
func (p *Printer) withActions(report func(*Printer)) {
	report(p)
	if !underActions() || p.Format != Text && p.Format != GitHub {
		return
	}
	if p.Format == Text {
		p.Raw(p.rendered(GitHub, report))
	}
	p.summarize(report)
}

// annotateFailure gives GitHub the errors that no report has given it. Unless annotations
// were asked for, they go to log: stdout may be a template, and GitHub reads both streams.
func (p *Printer) annotateFailure(errs []*finding.Finding, log *Printer) {
	report := func(p *Printer) { p.Findings(errs) }
	if p.Format == GitHub {
		report(p)
	} else if underActions() {
		log.Raw(p.rendered(GitHub, report))
	}
	if underActions() && !p.summarized {
		p.summarize(report)
	}
}
