package lint

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// checkSettings refuses a lint section that would silently do nothing.
func checkSettings(cfg *config.Config) error {
	var names []string
	for _, r := range Rules() {
		names = append(names, r.Name)
	}
	var problems []*finding.Finding
	checkRule := func(name string, at ...string) {
		if !slices.Contains(names, name) {
			problems = append(problems, finding.At(cfg.Pos(at...), "there is no lint rule %.60q", name).Then("the nearest is %q", finding.Nearest(name, names)))
		}
	}
	checkGlobs := func(pos finding.Pos, globs []string) {
		for _, glob := range globs {
			if !doublestar.ValidatePattern(glob) {
				problems = append(problems, finding.At(pos, "%q is not a valid glob", glob).Then("close its brackets, or put a backslash before them"))
			}
		}
	}
	for i, name := range cfg.Lint.Disable {
		checkRule(name, "lint", "disable", strconv.Itoa(i))
	}
	for i, ignore := range cfg.Lint.Ignore {
		checkRule(ignore.Rule, "lint", "ignore", strconv.Itoa(i), "rule")
		pos := cfg.Pos("lint", "ignore", strconv.Itoa(i), "paths")
		if len(ignore.Paths) == 0 {
			problems = append(problems, finding.At(pos, "this entry of ignore has no paths").Then("list them, or put the rule under disable"))
		}
		checkGlobs(pos, ignore.Paths)
	}
	checkGlobs(cfg.Pos("lint", "clusterctl"), cfg.Lint.Clusterctl)
	return finding.Join(problems)
}

// matchesAny reports whether a file fits one of the globs, or lies in a directory that one of them names.
func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return tree.Match(path.Clean(glob), name) || tree.Within(path.Clean(glob), name)
	})
}

// isIgnored reports whether the config or a comment leaves out a finding.
func (p *project) isIgnored(f *finding.Finding) bool {
	for _, ignore := range p.settings.Ignore {
		if ignore.Rule == f.Rule && matchesAny(ignore.Paths, f.Pos.File) {
			return true
		}
	}
	text := p.lines(f.Pos.File)
	comments, _ := p.ignores.Get(f.Pos.File, func() (map[string][]int, error) { return ignoreComments(text), nil })
	return slices.ContainsFunc(comments[f.Rule], func(line int) bool { return text.reaches(line, f) })
}

var ignoreComment = regexp.MustCompile(`(?:^|\s)#\s*template-gen:ignore[ \t]+([\w-]+(?:[ \t,]+[\w-]+)*)`)

// ignoreComments returns the lines with a comment, by the rules that they name.
func ignoreComments(text lines) map[string][]int {
	comments := map[string][]int{}
	for i, line := range text {
		if !strings.Contains(line, "template-gen:ignore") {
			continue
		}
		if match := ignoreComment.FindStringSubmatch(line); match != nil {
			for rule := range strings.FieldsSeq(strings.ReplaceAll(match[1], ",", " ")) {
				comments[rule] = append(comments[rule], i)
			}
		}
	}
	return comments
}

// reaches reports whether the comment on a line covers a finding. It is about its own
// line, or the next if it stands alone, and all that is nested there.
func (l lines) reaches(comment int, f *finding.Finding) bool {
	if f.Rule == unusedFileRule || f.Pos.Line == 0 {
		return true
	}
	subject, line := comment, f.Pos.Line-1
	for subject < len(l) && l.isBlank(subject) {
		subject++
	}
	if f.Rule == deadPatchRule { // anywhere in its entry
		entry := l.itemAround(line)
		if entry <= subject && subject < l.blockEnd(entry) {
			return true
		}
	}
	return comment <= line && line < l.blockEnd(subject)
}
