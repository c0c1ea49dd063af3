package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// leaveOutKnown lints the earlier commit, and drops from a report what that had already.
func leaveOutKnown(p *project.Project, report *Report, earlier *pipeline.Runner) error {
	// The earlier commit gets today's settings, since it may have had none.
	setup := p.Setup
	setup.Schemas.Earlier = earlier.Plan.Tree
	then, err := project.New(p.Ctx, earlierSubject(p, earlier), setup)
	if err != nil {
		return err
	}
	known, err := check(then, false)
	if err != nil {
		return err
	}
	// The earlier commit may have been given today's remote sources, or today's program.
	untracked := map[string]string{}
	for _, target := range then.Subject.Targets {
		if why := then.Runner.Result(p.Ctx, target).Untracked; why != "" {
			untracked[target.Output] = why
		}
	}
	known.Findings = slices.DeleteFunc(known.Findings, func(f *finding.Finding) bool {
		return untracked[f.Pos.File] != "" && !then.Runner.Plan.Tree.IsFile(f.Pos.File) // not committed, so it was made today
	})
	for _, failure := range finding.All(known.Err) {
		for _, name := range append(slices.Clone(failure.Targets), failure.Pos.File) {
			untracked[name] = cmp.Or(untracked[name], fmt.Sprintf("the earlier commit has an error (%s: %s)", failure.Pos, failure.Cause))
		}
	}
	for _, f := range report.Findings {
		for _, name := range f.Targets {
			if untracked[name] != "" {
				skip := Skip{What: "which findings in " + name + " are old", Why: untracked[name], Targets: []string{name}}
				report.Skipped = append(report.Skipped, skip)
			}
		}
	}
	all := len(report.Findings)
	report.Findings = dropKnown(p, report.Findings, then, known.Findings)
	report.Known = all - len(report.Findings)
	report.Skipped = mergeSkips(report.Skipped)
	return nil
}

// findingKey is what two findings must share to count as the same. Fields that are left empty do not count.
type findingKey struct{ rule, cause, file, line string }

var lineReference = memo.Regexp(`\bline \d+`)

// referenceField is the field that a dangling-ref message starts with. A new API version may rename it, as ref to templateRef.
var referenceField = memo.Regexp(`^(the apiVersion of )?\w+`)

// dropKnown removes the findings that an earlier commit had too, wherever they have moved
// since. Each earlier finding excuses one, so a further copy of an old fault is new.
func dropKnown(now *project.Project, found []*finding.Finding, then *project.Project, known []*finding.Finding) []*finding.Finding {
	for _, pass := range []struct{ byFile, byLine bool }{{true, true}, {true, false}, {false, true}} {
		key := func(p *project.Project, f *finding.Finding) findingKey {
			same := findingKey{rule: f.Rule, cause: lineReference().ReplaceAllString(f.Cause, "")}
			if f.Rule == "dangling-ref" {
				same.cause = referenceField().ReplaceAllString(same.cause, "$1")
			}
			if pass.byFile {
				same.file = f.Pos.File
			}
			if pass.byLine {
				same.line = p.Lines(f.Pos.File).Text(f.Pos.Line - 1)
			}
			return same
		}
		earlier := map[findingKey][]*finding.Finding{}
		for _, f := range known {
			if pass.byFile || !now.Plan.Tree.IsFile(f.Pos.File) { // the file was renamed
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
func earlierSubject(p *project.Project, earlier *pipeline.Runner) Subject {
	past := earlier.Plan
	then := Subject{Runner: earlier}
	if len(p.Subject.Targets)+len(p.Subject.Kept) > 0 {
		then.Targets = past.Targets
		kept := slice.Unique(slices.Concat(p.Subject.Kept, past.Kept(past.Targets)))
		then.Kept = slice.Filter(kept, func(name string) bool { return past.Tree.IsFile(name) && past.Producer(name) == nil })
	}
	for _, file := range p.Subject.Files {
		if old, err := past.Tree.Read(file.Path); err == nil {
			then.Files = append(then.Files, tree.NewFile(file.Path, old.Data))
		}
	}
	return then
}
