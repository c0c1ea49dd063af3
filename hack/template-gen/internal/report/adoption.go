package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Adoption reports what init wrote, and the lines that put this version of the tool to work.
func (p *Printer) Adoption(done *adopt.Adoption, version string) {
	makeLines, workflowLines := pasteLines(version)
	if p.Format == JSON {
		p.json(struct {
			jsonVersion
			Written     []string      `json:"written"`
			Outputs     []string      `json:"outputs"`
			Stale       []string      `json:"stale"`
			Kept        []string      `json:"kept"`
			Suggestions []string      `json:"suggestions"`
			Warnings    []jsonFinding `json:"warnings"`
		}{
			version1, p.paths(done.Written), mapped(done.Targets, func(t *plan.Target) string { return p.Path(t.Output) }),
			p.paths(done.Stale), p.paths(done.Kept), p.paths(done.Suggestions), p.jsonFindings(done.Warnings),
		})
		return
	}
	if p.Format == GitHub {
		p.Findings(done.Warnings)
		p.Findings(mapped(done.Stale, func(name string) *finding.Finding {
			return finding.In(name, "is stale").Then("run template-gen generate").AsWarning()
		}))
	}
	p.fileList("wrote", done.Written)
	p.fileList("kept as hand-written:", done.Kept)
	p.fileList("no output, so only suggested:", done.Suggestions)
	p.fileList("stale:", done.Stale)
	if p.Format == Markdown {
		p.Line("")
	}
	p.Line("%s", adoptionSummary(done))
	p.paste("For the Makefile:", "make", makeLines)
	p.paste("For the steps of a GitHub workflow, after checkout and setup-go:", "yaml", workflowLines)
}

func adoptionSummary(done *adopt.Adoption) string {
	if len(done.Targets) == 0 {
		return "no file here is the output of a kustomization; uncomment entries in the config, and run `template-gen generate`"
	}
	summary := fmt.Sprintf("%s in %d %s", count(len(done.Targets), "template"), done.Entries, verb(done.Entries, "entry", "entries"))
	if len(done.Stale) > 0 {
		summary += fmt.Sprintf(", %d stale; `template-gen verify` shows how", len(done.Stale))
	}
	return summary
}

func pasteLines(version string) (makeLines, workflowLines []string) {
	run := "template-gen" // a development build cannot be installed by its version
	if regexp.MustCompile(`^v\d+\.\d+\.\d+$`).MatchString(version) {
		run = "go run github.com/template-gen/template-gen/hack/template-gen@" + version
	}
	return []string{
		"TEMPLATE_GEN ?= " + run,
		".PHONY: generate-templates verify-gen",
		"generate-templates:", "\t$(TEMPLATE_GEN) generate",
		"verify-gen:", "\t$(TEMPLATE_GEN) verify",
	}, []string{"- name: template-gen verify", "  run: make verify-gen"}
}

func (p *Printer) paste(title, language string, lines []string) {
	p.Line("")
	p.styled(bold, "%s", title)
	p.Line("")
	if p.Format == Markdown {
		p.fenced(language, lines)
	} else {
		p.Raw(strings.Join(lines, "\n") + "\n")
	}
}
