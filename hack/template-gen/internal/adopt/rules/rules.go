// Package rules finds out which files a repository's shell commands generate,
// and how, without running the commands.
//
// The commands are interpreted in a model. No program is started, no file is
// written, and only the project's own files can be read. In the model,
// `kustomize build` prints a short marker that stands for the build. Pipes,
// redirections, cp and mv carry the marker along, and sed adds to what it stands
// for. In the end, each YAML file that holds markers is one Rule.
package rules

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Flags are the flags of `kustomize build` that change what it does.
type Flags struct {
	Unrestricted, SourceOrder, Helm bool
}

// Rule is how the commands make one file. It has one of Dirs, File and Run.
type Rule struct {
	Output  string
	Dirs    []string // built, and joined with --- lines
	File    string   // copied
	Run     []string // a program that prints the file
	RunFile string   // or that writes it under this name into {out}
	Flags
	Header      string
	Replace     map[string]string // the new texts may hold << >> actions over Values
	Envsubst    bool              // every variable is filled in, from Values
	Values      map[string]string
	Overwritten bool   // a later command writes the same file from other sources
	Problem     string // why no target can do the same, if none can
	Line        int
}

// Skipped is a line that does something that no target can do.
type Skipped struct {
	Line    int
	Text    string
	Reasons []string
}

// Project is what the commands work on.
type Project struct {
	Files *tree.Tree
	// Build returns what kustomize prints for a directory, or "" if that is unknown.
	Build func(dir string, flags Flags) string
}

// Read interprets a shell script, or the output of `make -n`, that starts in dir.
// name is the script's path within the project, if it has one.
func (p Project) Read(ctx context.Context, dir, name, text string) ([]Rule, []Skipped) {
	m := newModel(p)
	m.interpret(ctx, p.Files.Abs(dir), name, manifest.Clean(text))
	found := m.rules()
	var skipped []Skipped
	for _, line := range slices.Sorted(maps.Keys(m.skipped)) {
		if reasons := m.skipped[line]; len(reasons) > 0 {
			skipped = append(skipped, Skipped{line, withoutCredentials(m.lines[line]), reasons})
		}
	}
	return found, skipped
}

// Output is what a command would print, as for make's $(shell …). The parts
// that cannot be known are markers, which make a rule that uses them a problem.
func (p Project) Output(ctx context.Context, dir, command string) string {
	m := newModel(p)
	var printed strings.Builder
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	if err := m.script(&invocation{ctx: ctx, dir: p.Files.Abs(dir), stdout: &printed}, "sh", command, nil); isFatal(err) {
		return unknown
	}
	return pieceMarker.ReplaceAllString(printed.String(), unknown)
}

// rules turns the files that were written into rules.
func (m *model) rules() (found []Rule) {
	for key, value := range m.generated.Range {
		abs, _ := key.(string)
		if generator, _ := value.(piece); m.written[abs] == nil {
			m.written[abs] = &writtenFile{text: m.marker(generator), line: generator.line}
		}
	}
	for _, abs := range slices.Sorted(maps.Keys(m.written)) {
		file := m.written[abs]
		if file == nil || strings.HasPrefix(abs, scratchDir) {
			continue
		}
		last, generated := m.rule(abs, file)
		if !generated {
			continue
		}
		if last.Problem != "" {
			m.skipAt(file.line, last.Problem)
		}
		if last.Output == "" {
			continue
		}
		versions := []Rule{last}
		for _, old := range slices.Backward(file.earlier) {
			rule, generated := m.rule(abs, old)
			sameSource := func(other Rule) bool { return slices.Equal(other.Dirs, rule.Dirs) }
			if rule.Overwritten = true; generated && rule.Problem == "" && len(rule.Dirs) > 0 && !slices.ContainsFunc(versions, sameSource) {
				versions = append(versions, rule)
			}
		}
		found = append(found, versions...)
	}
	return found
}

// rule reads one file's markers. generated is false for a file such as a log.
func (m *model) rule(abs string, file *writtenFile) (rule Rule, generated bool) {
	texts, pieces := m.split(file.text)
	name, inside := m.name(abs)
	isBuild := slices.ContainsFunc(pieces, func(p *piece) bool { return p.dir != "" })
	rule.Line = file.line
	switch {
	case !isBuild && !manifest.IsYAMLName(abs):
		return rule, false
	case hasMarker(abs):
		rule.Problem = "the output's path depends on " + describeMarker(abs)
	case !inside:
		rule.Problem = "the output lies outside the project"
	case len(pieces) == 0:
		rule.Problem = name + " is written from literal text"
	default:
		rule.Output = name
		rule.Problem = rule.join(texts, pieces)
		if rule.File == name {
			rule.Output, rule.Problem = "", name+" is edited in place"
		}
		if len(rule.Run) > 0 && rule.Problem == "" {
			m.unskip(pieces[0].line, unknownProgram(rule.Run[0]))
		}
	}
	return rule, true
}

// join fills in a rule from the pieces of its file and the texts around them.
func (r *Rule) join(texts []string, pieces []*piece) (problem string) {
	first := pieces[0]
	r.File, r.Run, r.RunFile, r.Flags, r.Envsubst = first.file, first.run, first.runFile, first.flags, first.envsubst
	r.Header = HeaderKey(texts[0])
	r.Replace, r.Values = map[string]string{}, map[string]string{}
	for _, p := range pieces {
		if p.dir != "" {
			r.Dirs = append(r.Dirs, p.dir)
		}
		r.Unrestricted, r.Helm = r.Unrestricted || p.flags.Unrestricted, r.Helm || p.flags.Helm
		maps.Copy(r.Values, p.values)
		for old, text := range p.replace {
			r.Replace[old] = asTemplate(text, r.Values)
		}
	}
	for i, p := range pieces {
		switch {
		case p.problem != "":
			return p.problem
		case i > 0 && (p.dir == "" || first.dir == ""):
			return r.Output + " joins files, and concat joins only directories"
		case i > 0 && texts[i] != "---\n":
			return "the parts of " + r.Output + " are not joined by one --- line"
		case p.flags.SourceOrder != r.SourceOrder || p.envsubst != r.Envsubst || !agrees(p, pieces):
			return "the parts of " + r.Output + " are built or edited in different ways"
		}
	}
	switch {
	case texts[len(pieces)] != "":
		return "text is appended to " + r.Output
	case hasMarker(r.Header):
		return "the header depends on " + describeMarker(r.Header)
	case !isHeader(texts[0]):
		return "the text above the build is not a comment"
	}
	return ""
}

// agrees reports whether the other pieces' replacements would leave p as it is.
func agrees(p *piece, pieces []*piece) bool {
	all := map[string]string{}
	for _, other := range pieces {
		maps.Copy(all, other.replace)
	}
	return Replace(p.text, all) == Replace(p.text, p.replace)
}
