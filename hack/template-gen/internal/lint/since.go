package lint

import (
	"regexp"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// findingKey is what two findings must share to be one. Fields that are left empty do not count.
type findingKey struct{ rule, cause, file, line string }

var lineReference = regexp.MustCompile(`\bline \d+`)

// dropKnown removes the findings that an earlier commit had too, wherever they have moved
// since. Each earlier finding excuses one, so a further copy of an old fault is new.
func dropKnown(now *project, found []*finding.Finding, then *project, known []*finding.Finding) []*finding.Finding {
	for _, pass := range []struct{ byFile, byLine bool }{{true, true}, {true, false}, {false, true}} {
		key := func(p *project, f *finding.Finding) findingKey {
			same := findingKey{rule: f.Rule, cause: lineReference.ReplaceAllString(f.Cause, "")}
			if pass.byFile {
				same.file = f.Pos.File
			}
			if pass.byLine {
				same.line = p.lines(f.Pos.File).text(f.Pos.Line - 1)
			}
			return same
		}
		earlier := map[findingKey][]*finding.Finding{}
		for _, f := range known {
			if pass.byFile || !now.plan.Tree.IsFile(f.Pos.File) { // the file was renamed
				earlier[key(then, f)] = append(earlier[key(then, f)], f)
			}
		}
		paired := map[*finding.Finding]bool{}
		for _, f := range found {
			if same := key(now, f); len(earlier[same]) > 0 {
				paired[f], paired[earlier[same][0]] = true, true
				earlier[same] = earlier[same][1:]
			}
		}
		isPaired := func(f *finding.Finding) bool { return paired[f] }
		found, known = slices.DeleteFunc(found, isPaired), slices.DeleteFunc(known, isPaired)
	}
	return found
}

// earlierSubject is what an earlier commit has of a subject. All its targets are
// taken, since a source may have reached another target then.
func earlierSubject(now Subject, runner *pipeline.Runner) Subject {
	then := Subject{Runner: runner}
	if len(now.Targets) > 0 {
		then.Targets = runner.Plan.Targets
	}
	names := now.Runner.Plan.Kept(now.Targets)
	for _, file := range now.Files {
		names = append(names, file.Path)
	}
	for _, name := range names {
		if file, err := runner.Plan.Tree.Read(name); err == nil {
			then.Files = append(then.Files, file)
		}
	}
	return then
}
