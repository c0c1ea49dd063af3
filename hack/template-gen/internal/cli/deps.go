package cli

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func depsCommand() *command {
	return &command{
		name:    "deps",
		args:    "[SELECTOR…]",
		summary: "Print a Make depfile of the files that each output reads",
		details: "The depfile also sets TEMPLATE_GEN_OUTPUTS to the list of outputs. generate does not\n" +
			"rewrite an unchanged file, so your recipe must touch its output.",
		examples:    []string{"template-gen deps > templates.d"},
		formats:     []report.Format{report.Text, report.JSON},
		builds:      true,
		onlyReports: true,
		ignores:     []string{"show-secrets", "deprecations"},
		run:         deps,
	}
}

func deps(c *call) error {
	runner, sources, err := c.selectedSources()
	if err != nil {
		return err
	}
	var warnings []*finding.Finding
	for _, s := range sources {
		if s.Untracked != "" {
			const incomplete = "the list of files that this output depends on is incomplete: %s"
			warnings = append(warnings, finding.In(s.Target.Output, incomplete, s.Untracked).AsWarning())
		}
	}
	c.log.Findings(warnings)
	valuesFiles := slice.Without(c.flags.StringSlice("values"), isStdin)
	return c.out.Deps(runner.Plan, sources, slice.Map(valuesFiles, c.name))
}
