// Package lint finds what is wrong in templates that build. Each rule has a file
// of its own. It sees a target, a kept file and any other file in the same way: as
// a template in which every value knows its place in the sources.
//
// Templates are checked one at a time. Each leaves a small result, which is cached
// under all that the check read. Rules about the whole project work on those results.
//
// A false alarm costs more than a miss, so a rule that cannot be sure reports
// nothing, and records what it skipped.
package lint

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Subject is what to check, in one state of a project.
type Subject struct {
	Runner  *pipeline.Runner
	Targets []*plan.Target
	Kept    []string     // the hand-written templates of the selected entries
	Files   []*tree.File // named on the command line
}

// Options are the flags of lint.
type Options struct {
	Strict      bool
	NoExec      bool
	ShowSecrets bool
	Reference   bool // kustomize's own library built the outputs

	// Since is the project at an earlier commit, whose findings are left out, or nil.
	Since *pipeline.Runner
}

// Kind is a kind of object, and how many of them were met.
type Kind struct {
	Group, Kind string
	Objects     int
}

// Report is what lint found.
type Report struct {
	Findings   []*finding.Finding // each once, by position
	Templates  int                // that were checked
	Failed     int                // that could not be checked
	Known      int                // findings that were left out as old
	Ignored    int                // findings that the config or a comment left out
	NoSchema   []Kind
	HasSchemas bool // whether the config names any
	Skipped    []Skip
	Err        error
	strict     bool
}

// Count is the number of findings of one severity.
func (r *Report) Count(severity finding.Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Fails reports whether the findings make lint exit with 1.
func (r *Report) Fails() bool { return r.Count(finding.Error) > 0 || r.strict && len(r.Findings) > 0 }

// Run checks a subject. A template that cannot be checked stops no other, so
// an error means that nothing was checked.
func Run(ctx context.Context, subject Subject, options Options) (*Report, error) {
	now := subject.Runner.Plan
	if err := checkSettings(now.Config); err != nil {
		return nil, err
	}
	defer subject.Runner.Cache().Trim()
	subject, err := subject.withTargetsOfParts(ctx)
	if err != nil {
		return nil, err
	}
	schemas := crd.Loader{Config: now.Config, Files: now.Tree, NoExec: options.NoExec, Cache: subject.Runner.Cache()}
	p, err := newProject(ctx, subject, schemas, options)
	if err != nil {
		return nil, err
	}
	report, err := p.check()
	if err == nil && options.Since != nil && len(report.Findings) > 0 {
		err = p.leaveOutKnown(report, schemas)
	}
	return report, err
}

func (p *project) check() (*Report, error) {
	results, err := p.checkSubject()
	if err != nil {
		return nil, err
	}
	report := &Report{strict: p.options.Strict, HasSchemas: p.hasSchemas}
	var checked []*result
	var found []*finding.Finding
	var errs []error
	for _, r := range results {
		found, report.Skipped, errs = append(found, r.Findings...), append(report.Skipped, r.Skips...), append(errs, r.failure, r.schemaErr)
		switch {
		case r.failure != nil:
			report.Failed++
		case !r.NotYAML:
			checked = append(checked, r)
		}
	}
	for _, r := range Rules() {
		if p.isDisabled(r.Name) {
			p.skip(Skip{What: "the rule " + r.Name, Why: "the config disables it"})
		} else if r.all != nil {
			found = append(found, r.sign(r.all(p, checked))...)
		}
	}
	found = finding.Merge(found)
	all := len(found)
	report.Findings = slices.DeleteFunc(found, p.isIgnored)
	p.settleFixes(report.Findings)
	p.hideStaleLines(report.Findings)
	report.Templates, report.Ignored, report.NoSchema = len(checked), all-len(report.Findings), kindsWithoutSchema(checked)
	report.Skipped = mergeSkips(append(report.Skipped, p.skips...))
	report.Err = finding.Join(finding.Merge(finding.All(errors.Join(errs...))))
	return report, p.ctx.Err()
}

// checkSubject checks each template of the subject, in parallel.
func (p *project) checkSubject() ([]*result, error) {
	if _, err := p.runner.Run(p.ctx, p.subject.Targets); err != nil {
		return nil, err
	}
	var checks []func() *result
	isGiven := map[string]bool{}
	for _, file := range p.subject.Files {
		if !isGiven[file.Path] {
			checks, isGiven[file.Path] = append(checks, func() *result { return p.checkGiven(file) }), true
		}
	}
	for _, target := range p.subject.Targets {
		checks = append(checks, func() *result { return p.checkTarget(target) })
	}
	for _, name := range p.subject.Kept {
		if !isGiven[name] {
			checks = append(checks, func() *result { return p.checkKept(name) })
		}
	}
	return pipeline.Each(p.ctx, p.runner.Jobs(), checks, func(check func() *result) *result { return check() })
}

// hideStaleLines keeps a report from quoting an output on disk that differs from what was checked. It may hold credentials.
func (p *project) hideStaleLines(found []*finding.Finding) {
	for _, f := range found {
		if p.plan.Producer(f.Pos.File) != nil {
			onDisk, err := p.runner.Plan.Tree.Read(f.Pos.File)
			checked, _ := p.plan.Tree.Read(f.Pos.File) // a finding lies only in an output that was built
			f.HideLine = f.HideLine || err != nil || checked == nil || onDisk.Digest != checked.Digest
		}
	}
}

func kindsWithoutSchema(results []*result) []Kind {
	counts := map[Kind]int{}
	for _, r := range results {
		for kind, objects := range r.NoSchema {
			counts[kind] += objects
		}
	}
	kinds := slices.SortedFunc(maps.Keys(counts), func(a, b Kind) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group)) })
	for i, kind := range kinds {
		kinds[i].Objects = counts[kind]
	}
	return kinds
}
