package cli

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology/valuetemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// convertLinter hands lint to package convert, which may not import it.
type convertLinter struct{ *call }

func (l convertLinter) Lint(runner *pipeline.Runner, targets []*plan.Target) (convert.Linted, error) {
	options := lint.Options{
		NoExec: l.flags.Bool("no-exec"), ShowSecrets: l.out.ShowSecrets, Reference: l.flags.Bool("reference"),
	}
	cfg := runner.Plan.Config
	linted := convert.Linted{HasSchemas: len(cfg.Schemas) > 0 && !slices.Contains(cfg.Lint.Disable, "schema")}
	found, err := lint.Run(l.ctx, lint.Subject{Runner: runner, Targets: targets}, options)
	if err != nil {
		return linted, err
	}
	for _, f := range found.Findings {
		if f.Severity == finding.Error || f.Rule == "clusterclass" { // an optional patch that fails is only a warning
			linted.Faults = append(linted.Faults, f)
		}
	}
	for _, kind := range found.NoSchema {
		linted.NoSchema = append(linted.NoSchema, manifest.ID{Group: kind.Group, Kind: kind.Kind})
	}
	return linted, found.Err
}

func (convertLinter) RunTemplate(text string, variables map[string]any) (string, bool) {
	template := valuetemplate.ForPatch(text)
	output := template.Run(variables)
	return output.Text, template.Failure == nil && output.Failure == nil && !output.IsUnknown
}
