package report

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/split"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Split reports the directories that were written, and the config that generates the templates from them.
func (p *Printer) Split(done split.Placed, log *Printer) {
	if !p.splits(&split.Adoption{Splits: []split.Placed{done}, Unsplit: done.Unsplit}, log) {
		return
	}
	entries := done.Entries(done.Flavors, func(string) split.Scope { return split.Scope{} })
	if len(done.Unsplit) > 0 {
		kept := slice.Map(done.Unsplit, func(u split.Unsplit) string { return u.File })
		entries = append(entries, configedit.Entry{configedit.List("keep", kept)})
	}
	lines := []string{"version: 1", "targets:"}
	for _, entry := range entries {
		lines = append(lines, configedit.Indented(entry.Lines())...)
	}
	p.Line("")
	p.Line("To generate them from now on, run `template-gen init --update`, or put this into %s:", config.FileName)
	p.Line("")
	p.block("yaml", lines)
}

// SplitAdoption reports the directories that were written, and what the generated templates lose.
func (p *Printer) SplitAdoption(done *split.Adoption, log *Printer) {
	if len(done.Splits) == 0 && p.Format != JSON {
		p.Line("%s keeps no hand-written templates, so there is nothing to split", p.Path(done.Config))
		p.Line("For a template that it does not list, run `template-gen split --adopt FILE`.")
		return
	}
	if !p.splits(done, log) {
		return
	}
	p.Line("")
	p.Line("%s now generates them. They hold the same objects in kustomize's formatting, and maybe in another order.",
		p.Path(done.Config))
	if headed := templatesWith(done, func(t *split.Template) bool { return t.Header != "" }); len(headed) > 0 {
		p.Line("The comment on top of %s is kept, as a header in the config.", andMore(p.paths(headed)))
	}
	losers := slice.Filter(done.Flavors(), func(f *split.Flavor) bool { return f.LostComments > 0 })
	if len(losers) > 0 {
		p.Line("These lose their other comments, which only the sources have now:")
		p.Line("")
		p.table([]string{"Template", "Comments"}, slice.Map(losers, func(f *split.Flavor) []string {
			return []string{p.Path(f.Template.File), count(f.LostComments, "line")}
		}))
	}
}

func templatesWith(done *split.Adoption, has func(*split.Template) bool) []string {
	templates := slice.Map(done.Flavors(), func(f *split.Flavor) *split.Template { return f.Template })
	return slice.Map(slice.Filter(templates, has), func(t *split.Template) string { return t.File })
}

func directoriesOf(done *split.Adoption) []*split.Directory {
	return slice.FlatMap(done.Splits, split.Placed.Directories)
}

func splitLines(done *split.Adoption) (before, after int) {
	before = slice.Sum(done.Flavors(), (*split.Flavor).LinesBefore)
	return before, slice.Sum(directoriesOf(done), (*split.Directory).Lines)
}

// splits prints what both kinds of run report, and returns whether more text may follow.
func (p *Printer) splits(done *split.Adoption, log *Printer) bool {
	warnings := slice.FlatMap(done.Splits, func(s split.Placed) []*finding.Finding { return s.Warnings })
	for _, u := range done.Unsplit {
		warnings = append(warnings, slice.Map(u.Causes, (*finding.Finding).AsWarning)...)
	}
	log.Findings(warnings)
	switch p.Format {
	case JSON:
		p.splitJSON(done, warnings)
		return false
	case GitHub:
		p.Findings(warnings)
	default:
		p.splitTables(done)
	}
	before, after := splitLines(done)
	files := slice.Sum(directoriesOf(done), func(dir *split.Directory) int { return len(dir.Files) })
	p.Line("%s split and checked: %s before, %d after, in %s",
		count(len(done.Flavors()), "template"), count(before, "line"), after, count(files, "file"))
	if !slices.ContainsFunc(done.Splits, split.Placed.SharesAnything) {
		p.Line("Nothing was gained: no template is like another in its directory, so each source is a full copy.")
	}
	for _, u := range done.Unsplit {
		p.Line("%s cannot be split, and stays hand-written", p.Path(u.File))
	}
	if len(done.Unsplit) > 0 {
		p.Line("Once the cause is fixed, `template-gen split --adopt` puts %s on these overlays.",
			verb(len(done.Unsplit), "it", "them"))
	}
	if masked := templatesWith(done, func(t *split.Template) bool { return len(t.Replace) > 0 }); len(masked) > 0 {
		const remedy = "The sources have stand-ins, and replace puts the text back."
		p.Line("Parts of %s are not YAML until they are filled in. %s", andMore(p.paths(masked)), remedy)
	}
	return true
}

// splitTables shows each family as a tree, and then the Components.
func (p *Printer) splitTables(done *split.Adoption) {
	header := []string{"Directory", "Lines before", "Lines after", "Objects", "Components"}
	if !slices.ContainsFunc(directoriesOf(done), func(dir *split.Directory) bool { return len(dir.Components) > 0 }) {
		header = header[:4]
	}
	rows := slice.FlatMap(done.Splits, p.stackRows)
	p.table(header, slice.Map(rows, func(row []string) []string { return row[:len(header)] }))
	p.Line("")
	if rows := slice.FlatMap(done.Splits, p.componentRows); len(rows) > 0 {
		p.table([]string{"Component", "Lines", "Used by"}, rows)
		p.Line("")
	}
}

func (p *Printer) componentRows(s split.Placed) [][]string {
	return slice.Map(s.Components, func(c *split.Directory) []string {
		return []string{p.Path(path.Join(s.Dir, c.Dir)), strconv.Itoa(c.Lines()), strings.Join(usersOf(s, c), ", ")}
	})
}

// stackRows lists the bases and the flavors, each indented below its parent.
func (p *Printer) stackRows(s split.Placed) (rows [][]string) {
	indent := "  "
	if p.Format == Markdown {
		indent = "· " // a table drops leading spaces
	}
	isComponent := func(dir *split.Directory) bool { return slices.Contains(s.Components, dir) }
	layers := slice.Without(s.Directories(), isComponent)
	slices.SortStableFunc(layers, func(a, b *split.Directory) int { return strings.Compare(a.Dir, b.Dir) })
	var addStack func(parent string, depth int)
	addStack = func(parent string, depth int) {
		for _, dir := range layers {
			if dir.Parent == parent {
				rows = append(rows, p.splitRow(s, dir, strings.Repeat(indent, depth)))
				addStack(dir.Dir, depth+1)
			}
		}
	}
	addStack("", 0)
	for _, dir := range s.ExistingParents() {
		rows = append(rows, []string{p.Path(path.Join(s.Dir, dir)), "", "", "was there already", ""})
		addStack(dir, 1)
	}
	return rows
}

func (p *Printer) splitRow(s split.Placed, dir *split.Directory, indent string) []string {
	before, objects := "", "a base that is no flavor"
	if i := slices.IndexFunc(s.Flavors, func(f *split.Flavor) bool { return f.Dir == dir.Dir }); i >= 0 {
		f := s.Flavors[i]
		before = strconv.Itoa(f.LinesBefore())
		objects = fmt.Sprintf("%d added, %d changed, %d deleted", f.Added, f.Changed, f.Deleted)
		hasChildren := slices.ContainsFunc(s.Flavors, func(other *split.Flavor) bool { return other.Parent == f.Dir })
		switch {
		case f.Parent == "" && hasChildren:
			objects = "the base"
		case f.Parent == "":
			objects = "stands alone"
		case f.IsFarFromBase():
			objects += "; try another base for it"
		}
	}
	components := strings.Join(slice.Map(dir.Components, path.Base), ", ")
	return []string{indent + p.Path(path.Join(s.Dir, dir.Dir)), before, strconv.Itoa(dir.Lines()), objects, components}
}

func usersOf(s split.Placed, component *split.Directory) []string {
	uses := func(dir *split.Directory) bool { return slices.Contains(dir.Components, component.Dir) }
	return slice.Map(slice.Filter(s.Directories(), uses), func(dir *split.Directory) string { return dir.Dir })
}

type jsonSplitDirectory struct {
	Directory  string   `json:"directory"`
	Files      []string `json:"files"`
	LinesAfter int      `json:"linesAfter"`
	Parent     string   `json:"parent,omitempty"`
	Components []string `json:"components"`
}

type jsonFlavor struct {
	Name     string `json:"name"`
	Template string `json:"template"`
	jsonSplitDirectory
	LinesBefore  int               `json:"linesBefore"`
	Family       string            `json:"family"`
	Header       string            `json:"header,omitempty"`
	Replace      map[string]string `json:"replace,omitempty"`
	LostComments int               `json:"lostComments,omitempty"`
}

type jsonSplit struct {
	jsonVersion
	Flavors     []jsonFlavor         `json:"flavors"`
	Bases       []jsonSplitDirectory `json:"bases"`
	Components  []jsonSplitDirectory `json:"components"`
	Unsplit     []string             `json:"unsplit"`
	LinesBefore int                  `json:"linesBefore"`
	LinesAfter  int                  `json:"linesAfter"`
	KeepQuotes  bool                 `json:"keepQuotes"`
	KeepOrder   bool                 `json:"keepOrder"`
	Warnings    []jsonFinding        `json:"warnings"`
}

func (p *Printer) splitJSON(done *split.Adoption, warnings []*finding.Finding) {
	before, after := splitLines(done)
	out := jsonSplit{
		jsonVersion: version1,
		Flavors:     []jsonFlavor{},
		Bases:       []jsonSplitDirectory{},
		Components:  []jsonSplitDirectory{},
		Unsplit:     slice.Map(done.Unsplit, func(u split.Unsplit) string { return p.Path(u.File) }),
		LinesBefore: before,
		LinesAfter:  after,
		Warnings:    p.jsonFindings(warnings),
	}
	for _, s := range done.Splits {
		in := func(name string) string { return p.Path(path.Join(s.Dir, name)) }
		directory := func(dir *split.Directory) jsonSplitDirectory {
			inDir := func(name string) string { return in(path.Join(dir.Dir, name)) }
			files := slice.Map(slices.Sorted(maps.Keys(dir.Files)), inDir)
			described := jsonSplitDirectory{Directory: in(dir.Dir), Files: files, LinesAfter: dir.Lines()}
			described.Components = slice.Map(dir.Components, in)
			if dir.Parent != "" {
				described.Parent = in(dir.Parent)
			}
			return described
		}
		for _, f := range s.Flavors {
			out.Flavors = append(out.Flavors, jsonFlavor{
				Name:               f.Dir,
				Template:           p.Path(f.Template.File),
				jsonSplitDirectory: directory(&f.Directory),
				LinesBefore:        f.LinesBefore(),
				Family:             in(f.Family),
				Header:             f.Template.Header,
				Replace:            f.Template.Replace,
				LostComments:       f.LostComments,
			})
		}
		out.Bases = append(out.Bases, slice.Map(s.Bases, directory)...)
		out.Components = append(out.Components, slice.Map(s.Components, directory)...)
		out.KeepOrder = out.KeepOrder || s.OrderMatters
		out.KeepQuotes = out.KeepQuotes || s.QuotesMatter
	}
	p.json(out)
}
