package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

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
		versions := []Rule{last}
		for old := file.earlier; old != nil; old = old.earlier {
			rule, generated := m.rule(abs, old)
			sameSource := func(other Rule) bool { return slices.Equal(other.Dirs, rule.Dirs) }
			rule.Overwritten = true
			if generated && rule.Problem == "" && len(rule.Dirs) > 0 && !slices.ContainsFunc(versions, sameSource) {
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
	rule.Line = file.line
	for _, p := range pieces {
		if p.dir != "" {
			rule.Dirs, rule.BuiltBy = append(rule.Dirs, p.dir), p.builtBy
		}
	}
	switch {
	case len(rule.Dirs) == 0 && !manifest.IsYAMLName(abs):
		return rule, false
	case unknown.In(abs):
		rule.Problem = "the output's path depends on " + unknown.Describe(abs)
	case !inside:
		rule.Problem = "the output lies outside the project"
	case len(pieces) == 0:
		rule.Problem = name + " holds only fixed text, not a build"
	case file.unsure:
		rule.Output, rule.Problem = name, unsureReason
	default:
		rule.Output = name
		rule.Problem = rule.join(texts, pieces)
		if rule.File == name || slices.Contains(rule.Joined, name) {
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
	if len(pieces) > 1 {
		r.File = ""
	}
	for _, p := range pieces {
		if len(pieces) > 1 && len(pieces) > len(r.Dirs) {
			r.Joined = append(r.Joined, cmp.Or(p.dir, p.file))
		}
		r.SourceOrder = r.SourceOrder || p.flags.SourceOrder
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
		case len(pieces) > 1 && len(p.run) > 0:
			return r.Output + " joins what a program prints, and concat joins only directories and files"
		case i > 0 && !isSeparator(pieces[i-1], texts[i]):
			return "the parts of " + r.Output + " are not joined by one --- line"
		case p.dir != "" && p.flags.SourceOrder != r.SourceOrder || p.envsubst != r.Envsubst || !agrees(p, pieces):
			return "the parts of " + r.Output + " are built or edited in different ways"
		}
	}
	switch {
	case texts[len(pieces)] != "":
		return "text is appended to " + r.Output
	case unknown.In(r.Header):
		return "the header depends on " + unknown.Describe(r.Header)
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

// isSeparator reports whether a text ends a piece as concat would. After a file that lacks its
// last newline, concat writes the line that the commands meant to write.
func isSeparator(before *piece, text string) bool {
	return text == "---\n" || text == "\n---\n" && before.file != "" && !strings.HasSuffix(before.text, "\n")
}
