package shell

import (
	"maps"
	"slices"
	"strings"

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
		rule.Problem = name + " holds only fixed text, not a build"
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
