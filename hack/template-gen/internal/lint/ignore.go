package lint

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/kube"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// checkSettings refuses a lint section that would silently do nothing.
func checkSettings(cfg *config.Config) error {
	names := slice.Map(rules.All(), func(r rules.Rule) string { return r.Name })
	var problems []*finding.Finding
	checkRule := func(name string, at ...string) {
		if !slices.Contains(names, name) {
			problems = append(problems, finding.At(cfg.Pos(at...), "there is no lint rule %.60q", name).
				Then("the nearest is %q", finding.Nearest(name, names)))
		}
	}
	checkGlobs := func(pos finding.Pos, globs []string) {
		for _, glob := range globs {
			if !doublestar.ValidatePattern(glob) {
				problems = append(problems, finding.At(pos, "%q is not a valid glob", glob).
					Then("close its brackets, or put a backslash before them"))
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
			problems = append(problems, finding.At(pos, "this entry of ignore has no paths").
				Then("list them, or put the rule under disable"))
		}
		checkGlobs(pos, ignore.Paths)
	}
	checkGlobs(cfg.Pos("lint", "clusterctl"), cfg.Lint.Clusterctl)
	if text := cfg.Lint.Kubernetes; text != "" && kube.ParseRange(text) == nil {
		problem := finding.At(cfg.Pos("lint", "kubernetes"), "%.60q is not a range of Kubernetes versions", text)
		problems = append(problems, problem.Then("write the oldest and the newest minor version, as in v1.31-v1.34"))
	}
	return finding.Join(problems)
}

// withoutIgnored drops the findings that the config or a comment leaves out.
func withoutIgnored(p *project.Project, found []*finding.Finding) []*finding.Finding {
	comments := map[string]map[string][]int{} // by file
	return slice.Without(found, func(f *finding.Finding) bool {
		if isIgnoredByConfig(p.Settings, f) {
			return true
		}
		text := p.Lines(f.Pos.File)
		if comments[f.Pos.File] == nil {
			comments[f.Pos.File] = ignoreComments(text)
		}
		return slices.ContainsFunc(comments[f.Pos.File][f.Rule], func(line int) bool { return covers(text, line, f) })
	})
}

func isIgnoredByConfig(settings config.Lint, f *finding.Finding) bool {
	file := path.Clean(finding.Readable(f.Pos.File))
	for _, ignore := range settings.Ignore {
		if ignore.Rule == f.Rule && project.MatchesAny(ignore.Paths, file) {
			return true
		}
	}
	return false
}

var ignoreComment = memo.Regexp(`(?:^|\s)#\s*template-gen:ignore[ \t]+([\w-]+(?:[ \t,]+[\w-]+)*)`)

// ignoreComments returns, for each rule, the lines whose comment names that rule.
func ignoreComments(text project.Lines) map[string][]int {
	comments := map[string][]int{}
	for i, line := range text {
		if !strings.Contains(line, "template-gen:ignore") {
			continue
		}
		if match := ignoreComment().FindStringSubmatch(line); match != nil {
			for rule := range strings.FieldsSeq(strings.ReplaceAll(match[1], ",", " ")) {
				comments[rule] = append(comments[rule], i)
			}
		}
	}
	return comments
}

// covers reports whether the comment on a line covers a finding. A comment applies to its own
// line, or to the next line if it stands alone, and to everything that is nested there.
func covers(l project.Lines, comment int, f *finding.Finding) bool {
	if f.Rule == rules.UnusedFile || f.Pos.Line == 0 {
		return true
	}
	subject, line := comment, f.Pos.Line-1
	for subject < len(l) && l.IsBlank(subject) {
		subject++
	}
	if f.Rule == rules.DeadPatch { // the comment may be anywhere in the patch's entry
		entry := l.ItemAround(line)
		if entry <= subject && subject < l.BlockEnd(entry) {
			return true
		}
	}
	return comment <= line && line < l.BlockEnd(subject)
}
