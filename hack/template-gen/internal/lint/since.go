package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// leaveOutKnown lints the earlier commit, and drops from a report what that had already.
func (p *project) leaveOutKnown(report *Report, schemas crd.Loader) error {
	// The earlier commit gets today's settings, since it may have had none.
	schemas.Earlier = p.options.Since.Plan.Tree
	then, err := newProject(p.ctx, p.earlierSubject(), schemas, p.options)
	if err != nil {
		return err
	}
	known, err := then.check()
	if err != nil {
		return err
	}
	// The earlier commit may have been given today's remote sources, or today's program.
	untracked := map[string]string{}
	for _, target := range then.subject.Targets {
		if why := then.runner.Result(p.ctx, target).Untracked; why != "" {
			untracked[target.Output] = why
		}
	}
	known.Findings = slices.DeleteFunc(known.Findings, func(f *finding.Finding) bool {
		return untracked[f.Pos.File] != "" && !then.runner.Plan.Tree.IsFile(f.Pos.File) // not committed, so it was made today
	})
	for _, failure := range finding.All(known.Err) {
		for _, name := range append(slices.Clone(failure.Targets), failure.Pos.File) {
			untracked[name] = cmp.Or(untracked[name], fmt.Sprintf("the earlier commit has an error (%s: %s)", failure.Pos, failure.Cause))
		}
	}
	for _, f := range report.Findings {
		for _, name := range f.Targets {
			if untracked[name] != "" {
				report.Skipped = append(report.Skipped, Skip{What: "which findings in " + name + " are old", Why: untracked[name], Targets: []string{name}})
			}
		}
	}
	all := len(report.Findings)
	report.Findings = dropKnown(p, report.Findings, then, known.Findings)
	report.Known, report.Skipped = all-len(report.Findings), mergeSkips(report.Skipped)
	return nil
}

// findingKey is what two findings must share to count as the same. Fields that are left empty do not count.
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

// earlierSubject is what the earlier commit has of the subject. It takes all targets and
// kept files, since a source may have reached another template then, or had another name.
func (p *project) earlierSubject() Subject {
	past := p.options.Since.Plan
	then := Subject{Runner: p.options.Since}
	if len(p.subject.Targets)+len(p.subject.Kept) > 0 {
		then.Targets = past.Targets
		then.Kept = slices.DeleteFunc(slices.Concat(p.subject.Kept, past.Kept(past.Targets)), func(name string) bool {
			return !past.Tree.IsFile(name) || past.Producer(name) != nil
		})
		then.Kept = slices.Compact(slices.Sorted(slices.Values(then.Kept)))
	}
	for _, file := range p.subject.Files {
		if earlier, err := past.Tree.Read(file.Path); err == nil {
			then.Files = append(then.Files, tree.NewFile(file.Path, earlier.Data))
		}
	}
	return then
}
