package report

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Adoption reports what init wrote, and the lines to paste into the Makefile and a workflow.
func (p *Printer) Adoption(done *adopt.Adoption, version string) {
	if p.Format == JSON {
		p.adoptionJSON(done)
		return
	}
	if p.Format == GitHub {
		p.Findings(done.Warnings)
		p.Findings(slice.Map(done.Stale, func(name string) *finding.Finding {
			return finding.In(name, "is stale").Then("run `template-gen generate`").AsWarning()
		}))
	}
	p.fileList("wrote", done.Written)
	p.byDirectory("kept as hand-written:", done.Kept)
	p.unknownOutputs(listedUnknown(done))
	p.shortList("source unknown:", done.Unsourced)
	p.shortList("not checked, because it needs the network or a program:", done.Unchecked)
	p.byDirectory("same objects, formatted differently:", done.Reformatted)
	p.shortList("stale:", slice.Filter(done.Stale, func(name string) bool {
		return !slices.Contains(done.Reformatted, name) && !slices.Contains(done.Missing, name)
	}))
	if done.ReleaseRule != "" {
		p.fileList("read the release rule in", []string{done.ReleaseRule})
	}
	p.skippedRules(done.Skipped)
	p.endList()
	for _, line := range adoptionSummary(done) {
		p.Line("%s", line)
	}
	if !done.Updated {
		p.pasteLines(done, version)
	}
}

// mostListed is the most lines that init prints of one kind.
const mostListed = 10

func (p *Printer) shortList(label string, names []string) {
	p.fileList(label, names[:min(len(names), mostListed)])
	p.listRest(label, len(names))
}

func (p *Printer) listRest(label string, total int) {
	if total > mostListed {
		p.Line("%s %d more; --format json lists them all", label, total-mostListed)
	}
}

// byDirectory gives one line to the templates of each top directory, unless they are few.
func (p *Printer) byDirectory(label string, names []string) {
	const few = 3
	topOf := func(name string) string { return strings.Split(path.Dir(name), "/")[0] }
	for _, files := range slice.GroupBy(slice.Unique(names), topOf) {
		if len(files) <= few {
			p.fileList(label, files)
		} else {
			p.fileList(fmt.Sprintf("%s %d templates in", label, len(files)), []string{commonDir(files)})
		}
	}
}

func commonDir(names []string) string {
	dir := path.Dir(names[0])
	for _, name := range names {
		for dir != "." && !strings.HasPrefix(name, dir+"/") {
			dir = path.Dir(dir)
		}
	}
	return dir
}

// listedUnknown leaves out the overlays that are likely to be only built and applied.
func listedUnknown(done *adopt.Adoption) []adopt.UnknownOutput {
	return slice.Filter(done.Unknown, func(overlay adopt.UnknownOutput) bool {
		return overlay.Reason != "" || overlay.IsTemplate && (done.Updated || !isHandWritten(done))
	})
}

func (p *Printer) unknownOutputs(listed []adopt.UnknownOutput) {
	const label = "output unknown:"
	for _, overlay := range listed[:min(len(listed), mostListed)] {
		p.fileList(label, []string{overlay.Dir})
		if overlay.Reason != "" {
			p.noteUnderItem(overlay.Reason)
		}
	}
	p.listRest(label, len(listed))
}

func (p *Printer) skippedRules(skipped []shell.Skipped) {
	for _, line := range skipped {
		p.item("skipped line %d: %s", line.Line, p.code(line.Text))
		for _, reason := range line.Reasons {
			p.noteUnderItem(reason)
		}
	}
}

func (p *Printer) noteUnderItem(text string) {
	if p.Format == Markdown {
		p.Line("  - %s", markup.Code(text))
	} else {
		p.Line("  note: %s", text)
	}
}

func adoptionSummary(done *adopt.Adoption) (lines []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	stale := len(done.Stale) - len(done.Missing)
	absent := len(done.Missing) + len(done.Inferred)
	add(done.Updated && len(done.Written) == 0, "nothing to add")
	add(len(done.Outputs) > 0, "%s in %d %s",
		count(len(done.Outputs), "template"), done.Entries, verb(done.Entries, "entry", "entries"))
	add(!isEachListed(done), "%s without an output, which verify builds and lint checks",
		count(len(done.Outputless), "overlay"))
	add(done.Untried > 0, "left out %s that init cannot build without the network or helm",
		count(done.Untried, "overlay"))
	add(len(done.Sections) > 0, "added %s to the config", strings.Join(done.Sections, " and "))
	add(stale > 0, "%s %s from the build; run `template-gen verify` to see how",
		count(stale, "template"), verb(stale, "differs", "differ"))
	add(absent > 0, "%s %s not exist yet; run `template-gen generate`",
		count(absent, "template"), verb(absent, "does", "do"))
	add(len(done.Values) > 0, "these values are empty in the config; pass them with --set or --values: %s",
		strings.Join(done.Values, ", "))
	add(!done.Updated && isHandWritten(done), "every template is hand-written; `template-gen lint` checks them, "+
		"and `template-gen split --adopt` turns them into overlays")
	isTemplate := func(overlay adopt.UnknownOutput) bool { return overlay.IsTemplate }
	if slices.ContainsFunc(listedUnknown(done), isTemplate) || len(done.Unsourced) > 0 {
		lines = append(lines, "to add the unknown outputs and sources, do one of these:",
			"- run `make -nB TARGET | template-gen init --update --rules -`",
			"- generate the files with your old rules, then run `template-gen init --update`",
			"- add `to:` to their entries in the config")
	}
	return lines
}

// isEachListed reports whether each overlay without an output has had its own line.
func isEachListed(done *adopt.Adoption) bool {
	listed := slice.Map(listedUnknown(done), func(overlay adopt.UnknownOutput) string { return overlay.Dir })
	return slice.All(done.Outputless, func(dir string) bool { return slices.Contains(listed, dir) })
}

func isHandWritten(done *adopt.Adoption) bool { return done.Entries == 0 && len(done.Kept) > 0 }

func (p *Printer) adoptionJSON(done *adopt.Adoption) {
	type skippedLine struct {
		Line    int      `json:"line"`
		Text    string   `json:"text"`
		Reasons []string `json:"reasons"`
	}
	skipped := slice.Map(done.Skipped, func(line shell.Skipped) skippedLine { return skippedLine(line) })
	unknownDirs := slice.Map(done.Unknown, func(overlay adopt.UnknownOutput) string { return overlay.Dir })
	p.json(struct {
		jsonVersion
		Written     []string      `json:"written"`
		Outputs     []string      `json:"outputs"`
		Stale       []string      `json:"stale"`
		Reformatted []string      `json:"reformatted"`
		Inferred    []string      `json:"inferred"`
		Unchecked   []string      `json:"unchecked"`
		Values      []string      `json:"values"`
		Kept        []string      `json:"kept"`
		Suggestions []string      `json:"suggestions"`
		Outputless  []string      `json:"outputless"`
		Unsourced   []string      `json:"unsourced"`
		Unexpressed []skippedLine `json:"unexpressed"`
		Warnings    []jsonFinding `json:"warnings"`
	}{
		version1, p.paths(done.Written), p.paths(done.Outputs), p.paths(done.Stale), p.paths(done.Reformatted),
		p.paths(done.Inferred), p.paths(done.Unchecked), append([]string{}, done.Values...), p.paths(done.Kept),
		p.paths(unknownDirs), p.paths(done.Outputless), p.paths(done.Unsourced),
		skipped, p.jsonFindings(done.Warnings),
	})
}

// pasteLines prints the recipe of docs/installation.md. A development build has no
// version to install, so its lines take the tool from PATH.
func (p *Printer) pasteLines(done *adopt.Adoption, version string) {
	lines := []string{"TEMPLATE_GEN ?= template-gen"}
	prerequisite := ""
	if regexp.MustCompile(`^v\d+\.\d+\.\d+$`).MatchString(version) {
		const tool = "github.com/template-gen/template-gen/hack/template-gen"
		p.paste("To pin this version, run once:", "sh", []string{
			"mkdir -p hack/template-gen",
			"GOWORK=off go -C hack/template-gen mod init tools",
			"GOWORK=off go -C hack/template-gen get -tool " + tool + "@" + version,
		})
		lines = []string{
			"TEMPLATE_GEN ?= bin/template-gen",
			"bin/template-gen: hack/template-gen/go.mod hack/template-gen/go.sum",
			"\tGOWORK=off GOTOOLCHAIN=auto GOOS= GOARCH= go -C hack/template-gen build -mod=readonly -o ../../$@ tool",
		}
		prerequisite = " $(filter bin/template-gen,$(TEMPLATE_GEN))"
	}
	if slices.Contains(done.Sections, "release") { // many Makefiles have another name for it
		lines = append(lines, "RELEASE_TAG ?= $(shell git describe --tags --exact-match 2>/dev/null)")
	}
	var names, recipes, steps []string
	for _, rule := range makeRules(done) {
		names = append(names, rule.name)
		recipes = append(recipes, rule.name+":"+prerequisite, "\t$(TEMPLATE_GEN) "+rule.command)
		if rule.isCheck {
			steps = append(steps, "- name: template-gen "+rule.command, "  run: make "+rule.name)
		}
	}
	p.paste("For the Makefile:", "make", slices.Concat(lines, []string{".PHONY: " + strings.Join(names, " ")}, recipes))
	p.paste("For the steps of a GitHub workflow, after checkout and setup-go:", "yaml", steps)
}

type makeRule struct {
	name, command string
	isCheck       bool // it belongs in CI
}

// makeRules leaves out the commands that would have nothing to do.
func makeRules(done *adopt.Adoption) (rules []makeRule) {
	if done.Entries > 0 {
		rules = append(rules, makeRule{"generate-templates", "generate", false})
	}
	if !isHandWritten(done) {
		rules = append(rules, makeRule{"verify-templates", "verify", true})
	}
	rules = append(rules, makeRule{"lint-templates", "lint", true})
	if slices.Contains(done.Sections, "release") {
		command := "release --strict"
		for _, name := range done.ReleaseValues {
			command += " --set " + name + "=$(" + strings.ToUpper(name) + ")"
		}
		rules = append(rules, makeRule{"release-provider", command + " $(RELEASE_TAG)", false})
	}
	return rules
}

func (p *Printer) paste(title, language string, lines []string) {
	p.Line("")
	p.styled(bold, "%s", title)
	p.Line("")
	p.block(language, lines)
}
