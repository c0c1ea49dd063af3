package report

import (
	"fmt"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

type jsonGeneration struct {
	jsonVersion
	Written   []string         `json:"written"`
	Unchanged []string         `json:"unchanged"`
	Pruned    []string         `json:"pruned"`
	Orphans   []string         `json:"orphans"`
	Errors    []jsonFinding    `json:"errors"`
	Warnings  []jsonFinding    `json:"warnings"`
	Lock      []jsonLockChange `json:"lock,omitzero"`
}

// Generation reports what generate wrote and deleted. kept counts the selected targets that are hand-written.
func (p *Printer) Generation(done *pipeline.Generation, kept int) {
	if p.Format == JSON {
		p.json(jsonGeneration{
			jsonVersion: version1,
			Written:     p.paths(done.Written),
			Unchanged:   p.paths(done.Unchanged),
			Pruned:      p.paths(done.Pruned),
			Orphans:     p.paths(done.Orphans),
			Errors:      p.jsonFindings(finding.All(done.Err)),
			Warnings:    p.jsonFindings(done.Warnings),
			Lock:        jsonLock(done.Lock),
		})
		return
	}
	p.lockUpdate(done.Lock)
	p.fileList("wrote", done.Written)
	p.fileList("deleted", done.Pruned)
	p.fileList("left the orphan", done.Orphans)

	var written, unchanged outputCount
	for _, result := range done.Results {
		if slices.Contains(done.Written, result.Target.Output) {
			written = written.with(result)
		} else if slices.Contains(done.Unchanged, result.Target.Output) {
			unchanged = unchanged.with(result)
		}
	}
	summary := fmt.Sprintf("%s written, %d unchanged", written, unchanged.total())
	switch failed := len(done.Results) - written.total() - unchanged.total(); {
	case failed > 0:
		summary += fmt.Sprintf(", %d failed", failed)
	case len(done.Results) == 0 && kept > 0:
		summary = fmt.Sprintf("%s %s hand-written", count(kept, "template"), verb(kept, "is", "are"))
	case written.total() == 0:
		summary = fmt.Sprintf("%s %s up to date", unchanged, verb(unchanged.total(), "is", "are"))
	}
	if done.Skipped > 0 {
		summary += fmt.Sprintf("; skipped %s without an output", count(done.Skipped, "overlay"))
	}
	if len(done.Orphans) > 0 {
		summary += "; delete orphans with --prune, or list them under keep"
	}
	p.endList()
	p.Line("%s", summary)
}

// fileList prints a line for each file that something was done to.
func (p *Printer) fileList(action string, names []string) {
	for _, name := range p.paths(names) {
		p.item("%s %s", action, p.code(name))
	}
}
