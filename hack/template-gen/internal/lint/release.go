package lint

import (
	"context"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// CheckTypes is lint's type checker, in the form that a release takes.
var CheckTypes = rules.CheckTypes

// ForRelease returns, as warnings, the errors in the files and directories that a release is made from.
func ForRelease(
	ctx context.Context, runner *pipeline.Runner, sources []string, options Options,
) ([]*finding.Finding, error) {
	options.isForRelease = true
	report, err := Run(ctx, subjectOf(runner, sources), options)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var warnings []*finding.Finding
	if err == nil {
		warnings = slice.Filter(report.Findings, func(f *finding.Finding) bool { return f.Severity == finding.Error })
		err = report.Err
	}
	for _, f := range warnings {
		f.Cause = "lint has an error in a released file: " + f.Cause
	}
	for _, f := range finding.All(err) {
		f.Cause = "lint could not check all of the release: " + f.Cause
		warnings = append(warnings, f)
	}
	for _, f := range warnings {
		f.AsWarning()
	}
	return warnings, nil
}

func subjectOf(runner *pipeline.Runner, sources []string) Subject {
	subject := Subject{Runner: runner}
	for _, name := range sources {
		switch producer := runner.Plan.Producer(name); {
		case producer != nil:
			subject.Targets = append(subject.Targets, producer)
		case runner.Plan.Tree.IsDir(name):
			subject.Targets = append(subject.Targets, runner.Plan.TargetFor(name))
		default:
			subject.Kept = append(subject.Kept, name)
		}
	}
	return subject
}
