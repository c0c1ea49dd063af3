// Package lint finds what is wrong in templates that build. Each rule has a file
// of its own, and sees a target, a kept file and any other file alike: as a
// template, whose every value knows its place in the sources.
//
// A false alarm costs more than a miss, so a rule that cannot be sure says nothing.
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
	Targets []*plan.Target // their kept files come too
	Files   []*tree.File
}

// Options are the flags of lint.
type Options struct {
	Strict      bool
	NoExec      bool
	ShowSecrets bool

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
	Findings  []*finding.Finding // each once, by position
	Templates int                // that were checked
	Failed    int                // that could not be
	Known     int                // findings that were left out as old
	NoSchema  []Kind
	Skipped   []Skip
	Err       error
	strict    bool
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
// an error means that nothing was.
func Run(ctx context.Context, subject Subject, options Options) (*Report, error) {
	now := subject.Runner.Plan
	if err := checkSettings(now.Config); err != nil {
		return nil, err
	}
	schemas := crd.Loader{Config: now.Config, Files: now.Tree, NoExec: options.NoExec}
	p, err := newProject(ctx, subject.Runner, schemas, options)
	if err != nil {
		return nil, err
	}
	report, err := p.check(subject)
	if err != nil || options.Since == nil || len(report.Findings) == 0 {
		return report, err
	}

	// The earlier commit is held to today's settings, since it may have had none.
	schemas.Earlier = options.Since.Plan.Tree
	then, err := newProject(ctx, options.Since, schemas, options)
	if err != nil {
		return nil, err
	}
	known, err := then.check(earlierSubject(subject, options.Since))
	if err != nil {
		return nil, err
	}
	all := len(report.Findings)
	report.Findings = dropKnown(p, report.Findings, then, known.Findings)
	report.Known = all - len(report.Findings)
	return report, nil
}

func (p *project) check(subject Subject) (*Report, error) {
	report := &Report{strict: p.options.Strict}
	templates, failures, err := p.open(subject)
	if err != nil {
		return nil, err
	}
	active := slices.DeleteFunc(Rules(), func(r Rule) bool { return p.isDisabled(r.Name) })
	perTemplate, err := pipeline.Each(p.ctx, p.runner.Jobs(), templates, func(t *template) (found []*finding.Finding) {
		for _, r := range active {
			if r.each != nil {
				found = append(found, r.sign(finding.Reaching(t.name, r.each(p, t)))...)
			}
		}
		return found
	})
	if err != nil {
		return nil, err
	}
	found := slices.Concat(perTemplate...)
	for _, r := range active {
		if r.all != nil {
			found = append(found, r.sign(r.all(p, templates))...)
		}
	}
	report.Findings = finding.Merge(slices.DeleteFunc(found, p.isIgnored))
	skips := p.skips.list
	for _, t := range templates {
		skips = append(skips, t.skips.list...)
	}
	report.Skipped = mergeSkips(skips)
	report.Templates, report.Failed = len(templates), len(failures)
	if !p.isDisabled(schemaRule) {
		report.NoSchema, err = kindsWithoutSchema(templates)
	}
	report.Err = finding.Join(finding.Merge(finding.All(errors.Join(append(failures, err)...))))
	return report, p.ctx.Err()
}

// kindsWithoutSchema fails for a file of CRDs that is needed and cannot be parsed.
func kindsWithoutSchema(templates []*template) ([]Kind, error) {
	var errs []error
	counts := map[Kind]int{}
	for _, t := range templates {
		for _, o := range t.objects {
			if verdict, err := o.verdict(); err != nil {
				errs = append(errs, err)
			} else if !verdict.HasSchema && o.ID.Kind != "" {
				counts[Kind{Group: o.ID.Group, Kind: o.ID.Kind}]++
			}
		}
	}
	kinds := slices.SortedFunc(maps.Keys(counts), func(a, b Kind) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group)) })
	for i, kind := range kinds {
		kinds[i].Objects = counts[kind]
	}
	return kinds, errors.Join(errs...)
}
