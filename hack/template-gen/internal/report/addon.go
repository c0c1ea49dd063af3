package report

import (
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/addon"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

type jsonOverride struct {
	Patch jsonPos `json:"patch"`
	jsonID
	Path   string  `json:"path"`
	From   *string `json:"from,omitempty"`
	To     *string `json:"to,omitempty"`
	Result *string `json:"result,omitempty"`
}

func (p *Printer) jsonOverride(o addon.Override) jsonOverride {
	from, to, result := jsonYAML(o.Old), jsonYAML(o.New), jsonYAML(o.Result)
	return jsonOverride{p.jsonPos(o.Patch), jsonID(o.ID), o.Path.String(), from, to, result}
}

// Upgrade reports what a new base does to an addon's result.
func (p *Printer) Upgrade(u *addon.Upgrade, dryRun bool) {
	overrides := slice.Map(u.Overrides, p.shownOverride)
	dir := p.Path(u.Dir)
	if p.Format == JSON {
		p.json(struct {
			jsonVersion
			DryRun  bool     `json:"dryRun"`
			Written []string `json:"written"`
			Removed []string `json:"removed"`
			jsonResult
			Overrides []jsonOverride `json:"hidden"`
			Warnings  []jsonFinding  `json:"warnings"`
		}{
			version1, dryRun, p.paths(u.Written), p.paths(u.Removed),
			p.jsonResult(u.Changes), slice.Map(overrides, p.jsonOverride), p.jsonFindings(u.Warnings),
		})
		return
	}
	if u.Changes.Differs() {
		p.section(dir, "the result changes", p.resultLines(dir, u.Changes, nil))
	}
	p.Findings(slice.Map(overrides, overrideFinding))
	p.fileList(tense(dryRun, "wrote", "would write"), u.Written)
	p.fileList(tense(dryRun, "deleted", "would delete"), u.Removed)
	p.endList()
	if len(u.Written)+len(u.Removed) == 0 {
		p.Line("the base is up to date")
		return
	}
	n := len(u.Changes.Changes)
	p.Line("all patches apply, and %s %s%s",
		count(n, "object"), verb(n, "changes", "change"), tense(dryRun, "", "; nothing was written"))
}

func tense(dryRun bool, done, planned string) string {
	if dryRun {
		return planned
	}
	return done
}

func (p *Printer) shownOverride(o addon.Override) addon.Override {
	if !p.ShowSecrets {
		o.Old, o.New, o.Result = o.Scope.Mask(o.Old), o.Scope.Mask(o.New), o.Scope.Mask(o.Result)
	}
	return o
}

func overrideFinding(o addon.Override) *finding.Finding {
	spell := func(value *yaml.Node) string {
		if value == nil {
			return "(none)"
		}
		return oneLine(value)
	}
	return finding.At(o.Patch, "the patch overrides a change that upstream made to %s of %s", o.Path, o.ID).
		Noting(finding.Pos{}, "upstream: %s -> %s", spell(o.Old), spell(o.New)).
		Noting(finding.Pos{}, "patched: %s", spell(o.Result)).
		Then("check that you still want the patched value").AsWarning()
}

type jsonMove struct {
	Name  string   `json:"name"`
	From  string   `json:"from,omitempty"`
	Base  []string `json:"base"`
	Patch string   `json:"patch,omitempty"`
}

// Migration reports which addons were given the base/ and patches/ layout.
func (p *Printer) Migration(m *addon.Migration, dryRun bool) {
	switch p.Format {
	case JSON:
		p.json(struct {
			jsonVersion
			DryRun    bool          `json:"dryRun"`
			Migrated  []jsonMove    `json:"migrated"`
			Unchanged []string      `json:"unchanged"`
			Errors    []jsonFinding `json:"errors"`
			Warnings  []jsonFinding `json:"warnings"`
		}{version1, dryRun, slice.Map(m.Moves, func(move *addon.Move) jsonMove {
			return jsonMove{move.Name, p.Path(move.Flat), p.paths(move.Base), p.Path(move.Patch)}
		}), append([]string{}, m.Current...), p.jsonFindings(finding.All(m.Err)), p.jsonFindings(m.Warnings)})
		return
	case GitHub:
		p.Findings(append(finding.All(m.Err), m.Warnings...))
	}
	name := func(file string) string { return p.code(p.Path(file)) }
	moved := tense(dryRun, "moved", "would move")
	for _, move := range m.Moves {
		if move.Flat == "" {
			p.item("%s %s", tense(dryRun, "created", "would create"), name(path.Join(move.Name, source.AddonPatches)))
			continue
		}
		p.item("%s %s to %s", moved, name(move.Flat), strings.Join(slice.Map(move.Base, name), ", "))
		if move.Patch != "" {
			p.item("%s its edits into %s", moved, name(move.Patch))
		}
	}
	p.endList()
	p.Line("%s %s, %d already migrated",
		count(len(m.Moves), "addon"), tense(dryRun, "migrated", "to migrate"), len(m.Current))
}

// Refusal puts a command's errors into the report, for the formats that programs read.
// The text format has them on stderr.
func (p *Printer) Refusal(err error) {
	switch p.Format {
	case JSON:
		p.json(struct {
			jsonVersion
			Errors []jsonFinding `json:"errors"`
		}{version1, p.jsonFindings(finding.All(err))})
	case GitHub, Markdown:
		p.Findings(finding.All(err))
	}
}
