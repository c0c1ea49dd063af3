package report

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/split"
)

type jsonFlavor struct {
	Name        string   `json:"name"`
	Template    string   `json:"template"`
	Files       []string `json:"files"`
	LinesBefore int      `json:"linesBefore"`
	LinesAfter  int      `json:"linesAfter"`
}

// Split reports the flavors that were written into dir.
func (p *Printer) Split(done *split.Result, dir string) {
	before, after := 0, 0
	for _, flavor := range done.Flavors {
		before, after = before+flavor.LinesBefore, after+flavor.LinesAfter()
	}
	switch p.Format {
	case JSON:
		p.json(struct {
			jsonVersion
			Flavors     []jsonFlavor  `json:"flavors"`
			LinesBefore int           `json:"linesBefore"`
			LinesAfter  int           `json:"linesAfter"`
			KeepQuotes  bool          `json:"keepQuotes"`
			Warnings    []jsonFinding `json:"warnings"`
		}{version1, mapped(done.Flavors, func(f *split.Flavor) jsonFlavor {
			files := mapped(slices.Sorted(maps.Keys(f.Files)), func(name string) string { return p.Path(path.Join(dir, f.Name, name)) })
			return jsonFlavor{f.Name, p.Path(f.Template), files, f.LinesBefore, f.LinesAfter()}
		}), before, after, done.QuotesMatter, p.jsonFindings(done.Warnings)})
		return
	case GitHub:
		p.Findings(done.Warnings)
	default:
		p.table([]string{"Directory", "Lines before", "Lines after", "Objects"}, mapped(done.Flavors, func(f *split.Flavor) []string {
			objects := fmt.Sprintf("%d added, %d changed, %d deleted", f.Added, f.Changed, f.Deleted)
			if f == done.Flavors[0] {
				objects = "the base"
			} else if f.IsFarFromBase() {
				objects += "; try another base for it"
			}
			return []string{p.Path(path.Join(dir, f.Name)), strconv.Itoa(f.LinesBefore), strconv.Itoa(f.LinesAfter()), objects}
		}))
		p.Line("")
	}
	p.Line("%s split and checked: %d lines before, %d after", count(len(done.Flavors), "template"), before, after)
	p.splitConfig(done, dir)
}

func (p *Printer) splitConfig(done *split.Result, dir string) {
	lines := []string{"version: 1", "targets:"}
	for _, entry := range done.Entries(dir) {
		lines = append(lines, "  - from: "+configPath(entry.From), "    to: "+configPath(entry.To))
		if done.QuotesMatter {
			lines = append(lines, "    quotes: keep # without it, kustomize drops the quotes around variables")
		}
	}
	p.Line("")
	p.Line("To generate them from now on, put this into %s:", config.FileName)
	p.Line("")
	if p.Format == Markdown {
		p.fenced("yaml", lines)
		return
	}
	for _, line := range lines {
		p.Line("%s", line)
	}
}

var plainConfigPath = regexp.MustCompile(`^[\w./][\w.*{}-]*/[\w./*{}-]*$`)

// configPath spells a path so that YAML reads it back.
func configPath(name string) string {
	if plainConfigPath.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}
