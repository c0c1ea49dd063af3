// Package lint finds what is wrong in templates that build. This package runs the check and
// makes the report: it merges findings, and leaves out those that are ignored or old.
//
//	project   what a rule sees: templates in which every value knows its source line
//	rules     the rules, one file each
//	server    checks an object as the API server and Cluster API's webhooks would
//	crd       finds the CRDs that the config lists
//	kube      knows the flags and the API versions of each version of Kubernetes
//	wiring    checks how the Services, webhooks and Pods of a manifest find each other
//	e2e       reads the configs of Cluster API's test framework
//	topology  checks and runs a ClusterClass
//
// A false alarm costs more than a miss, so a rule that cannot be sure reports
// nothing, and records what it skipped.
package lint

import (
	"context"
	"errors"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// These are all that a command needs of the packages below.
type (
	// Subject is what to check.
	Subject = project.Subject
	// Skip is something that was not checked.
	Skip = project.Skip
	// Kind is a kind of object without a schema.
	Kind = project.Kind
	// Rule is one check.
	Rule = rules.Rule
)

// Rules returns every rule: the errors first, then by name.
func Rules() []Rule { return rules.All() }

// Options are the flags of lint.
type Options struct {
	Strict      bool
	NoExec      bool
	ShowSecrets bool
	Reference   bool // kustomize's own library built the outputs

	// Since is the project at an earlier commit, whose findings are left out, or nil.
	Since *pipeline.Runner

	isForRelease bool
}

// Run checks a subject. A template that cannot be checked stops no other, so
// an error means that nothing was checked.
func Run(ctx context.Context, subject Subject, options Options) (*Report, error) {
	cfg := subject.Runner.Plan.Config
	if err := checkSettings(cfg); err != nil {
		return nil, err
	}
	defer subject.Runner.Cache().Trim()
	subject, err := withTargetsOfPatches(ctx, subject)
	if err != nil {
		return nil, err
	}
	subject, patches := withoutLonePatches(subject)
	modules := &crd.Modules{}
	p, err := project.New(ctx, subject, project.Setup{
		Schemas: crd.Loader{
			Config: cfg, Files: subject.Runner.Plan.Tree, Cache: subject.Runner.Cache(),
			NoExec: options.NoExec, Modules: modules,
		},
		ShowSecrets: options.ShowSecrets,
		Reference:   options.Reference,
		Check:       rules.CheckTemplate,
	})
	if err != nil {
		return nil, errors.Join(err, modules.Err())
	}
	if len(patches) > 0 {
		p.Skip(Skip{Why: "a patch is checked through the targets that use it, and there are none", Targets: patches})
	}
	report, err := check(p, options.isForRelease)
	if err != nil {
		return nil, err
	}
	for _, problem := range finding.All(modules.Err()) {
		problem.Noting(finding.Pos{}, "the rest was checked without this module's CRDs")
		report.Err = errors.Join(report.Err, problem)
	}
	report.strict = options.Strict
	report.HasSchemas = len(cfg.Schemas) > 0
	if options.Since != nil && len(report.Findings) > 0 {
		err = leaveOutKnown(p, report, options.Since)
	}
	return report, err
}

func check(p *project.Project, isForRelease bool) (*Report, error) {
	results, err := p.CheckSubject()
	if err != nil {
		return nil, err
	}
	report := &Report{}
	var checked []*project.Result
	var found []*finding.Finding
	var errs []error
	provider := providerFilesOf(p)
	for _, r := range results {
		isProviderFile := provider[r.Name] != ""
		if isProviderFile && r.Failure != nil {
			found = append(found, provider.failures(p, r)...)
			continue
		}
		found = append(found, r.Findings...)
		report.Skipped = append(report.Skipped, r.Skips...)
		errs = append(errs, r.Err())
		switch {
		case r.Failure != nil:
			report.Failed++
		case r.NotYAML:
		case isProviderFile:
			report.ProviderFiles++
			checked = append(checked, r)
		default:
			report.Templates++
			checked = append(checked, r)
		}
	}
	found = finding.Merge(append(found, rules.CheckProject(p, checked)...))
	provider.soften(found, isForRelease)
	report.Findings = withoutIgnored(p, found)
	adviseOnRemoteFiles(report.Findings)
	settleFixes(p, report.Findings)
	hideStaleLines(p, report.Findings)
	report.Ignored = len(found) - len(report.Findings)
	report.NoSchema = kindsWithoutSchema(checked)
	report.Skipped = mergeSkips(append(report.Skipped, p.Skips...))
	report.Err = finding.Merged(errs...)
	return report, p.Ctx.Err()
}

// hideStaleLines hides the source line of a finding in an output that is stale on disk.
// That file is not what lint checked, and may hold credentials.
func hideStaleLines(p *project.Project, found []*finding.Finding) {
	for _, f := range found {
		if p.Plan.Producer(f.Pos.File) == nil {
			continue
		}
		onDisk, err := p.Runner.Plan.Tree.Read(f.Pos.File)
		checked, _ := p.Plan.Tree.Read(f.Pos.File) // a finding lies only in an output that was built
		if err != nil || checked == nil || onDisk.Digest != checked.Digest {
			f.HideLine = true
		}
	}
}

// adviseOnRemoteFiles adapts the findings in files that the user cannot edit.
func adviseOnRemoteFiles(found []*finding.Finding) {
	for _, f := range found {
		if slices.ContainsFunc(f.Fixes, func(fix finding.Fix) bool { return tree.IsRemote(fix.Pos.File) }) {
			f.Fixes = nil
		}
		if !tree.IsRemote(f.Pos.File) {
			continue
		}
		if f.Rule == rules.DeadPatch { // it may match in other projects
			f.AsWarning()
		}
		f.Notes = slices.Clone(f.Notes)
		const note = "this file is remote: fix it upstream, patch the result, or list its URL under lint.ignore"
		f.Noting(finding.Pos{}, note)
	}
}
