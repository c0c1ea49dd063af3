package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// leaveOutKnown lints the earlier commit, and drops from a report the findings that it had already.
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
	unsure := untrackedOutputs(then)
	isBuiltToday := func(f *finding.Finding) bool {
		return unsure[f.Pos.File] != "" && !then.Runner.Plan.Tree.IsFile(f.Pos.File)
	}
	old := slice.Without(known.Findings, isBuiltToday)
	for _, failure := range finding.All(known.Err) {
		why := fmt.Sprintf("the earlier commit has an error (%s: %s)", failure.Pos, failure.Cause)
		for _, name := range append(slices.Clone(failure.Targets), failure.Pos.File) {
			unsure[name] = cmp.Or(unsure[name], why)
		}
	}
	for _, name := range slice.FlatMap(report.Findings, func(f *finding.Finding) []string { return f.Targets }) {
		if why := unsure[name]; why != "" {
			skip := Skip{What: "which findings in " + name + " are old", Why: why, Targets: []string{name}}
			report.Skipped = append(report.Skipped, skip)
		}
	}
	all := len(report.Findings)
	report.Findings = dropKnown(state{p, report.Findings}, state{then, old})
	report.Known = all - len(report.Findings)
	report.Skipped = mergeSkips(report.Skipped)
	return nil
}

// untrackedOutputs says, by output, why a build of the earlier commit may differ from what it was then.
// It may have used today's remote sources, or today's program.
func untrackedOutputs(then *project.Project) map[string]string {
	why := map[string]string{}
	for _, target := range then.Subject.Targets {
		why[target.Output] = cmp.Or(then.Runner.Result(then.Ctx, target).Untracked, why[target.Output])
	}
	return why
}

// state is the project at one commit, and its findings.
type state struct {
	project *project.Project
	found   []*finding.Finding
}

// likeness is what two findings must share, besides the rule and the cause, to count as the same.
type likeness struct{ file, lineText, targets bool }

// likenesses are tried in order. The last two find a file that was renamed, and a value that moved to another file.
var likenesses = []likeness{{file: true, lineText: true}, {file: true}, {lineText: true}, {targets: true}}

type findingKey struct{ rule, cause, file, lineText, targets string }

var (
	lineReference = memo.Regexp(`\bline \d+`)
	// referenceField is the field that a dangling-ref message starts with. A new API version may rename that field.
	referenceField = memo.Regexp(`^(the apiVersion of )?\w+`)
)

func (s state) keyOf(f *finding.Finding, by likeness) findingKey {
	key := findingKey{rule: f.Rule, cause: lineReference().ReplaceAllString(f.Cause, "")}
	if f.Rule == "dangling-ref" {
		key.cause = referenceField().ReplaceAllString(key.cause, "$1")
	}
	if by.targets {
		key.targets = strings.Join(slice.Unique(f.Targets), "\n")
	}
	if by.file || by.targets && len(f.Targets) == 0 {
		key.file = f.Pos.File
	}
	if by.lineText {
		key.lineText = s.project.Lines(f.Pos.File).Text(f.Pos.Line - 1)
	}
	return key
}

// dropKnown removes the findings that an earlier commit had too, wherever they have moved
// since. Each earlier finding excuses one new finding, so a further copy of an old fault is new.
func dropKnown(now, then state) []*finding.Finding {
	isPaired := map[*finding.Finding]bool{}
	unpaired := func(s state) []*finding.Finding {
		return slice.Without(s.found, func(f *finding.Finding) bool { return isPaired[f] })
	}
	for _, by := range likenesses {
		earlier := map[findingKey][]*finding.Finding{}
		for _, f := range unpaired(then) {
			isGone := !now.project.Plan.Tree.IsFile(f.Pos.File)
			if by.file || by.targets || isGone {
				key := then.keyOf(f, by)
				earlier[key] = append(earlier[key], f)
			}
		}
		for _, f := range unpaired(now) {
			if key := now.keyOf(f, by); len(earlier[key]) > 0 {
				isPaired[f], isPaired[earlier[key][0]] = true, true
				earlier[key] = earlier[key][1:]
			}
		}
	}
	return unpaired(now)
}

// earlierSubject is what the earlier commit has of the subject. It takes all targets and
// kept files, since a source may have reached another template then, or had another name.
func earlierSubject(p *project.Project, earlier *pipeline.Runner) Subject {
	past := earlier.Plan
	then := Subject{Runner: earlier}
	if len(p.Subject.Targets)+len(p.Subject.Kept) > 0 {
		then.Targets = past.Targets
		kept := slice.Unique(slices.Concat(p.Subject.Kept, past.Kept(past.Targets)))
		isHandWritten := func(name string) bool { return past.Tree.IsFile(name) && past.Producer(name) == nil }
		then.Kept = slice.Filter(kept, isHandWritten)
	}
	for _, file := range p.Subject.Files {
		if old, err := past.Tree.Read(file.Path); err == nil {
			then.Files = append(then.Files, tree.NewFile(file.Path, old.Data))
		}
	}
	return then
}
