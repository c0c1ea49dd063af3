package cli

import "github.com/template-gen/template-gen/hack/template-gen/internal/report"

func depsCommand() *command {
	return &command{
		name:    "deps",
		args:    "[SELECTOR…]",
		summary: "Print a Make depfile of the files that each output reads",
		details: "It also sets TEMPLATE_GEN_OUTPUTS to the outputs. generate leaves an unchanged file's\n" +
			"time alone, so a recipe must touch its output.",
		examples: []string{"template-gen deps > templates.d"},
		formats:  []report.Format{report.Text, report.JSON},
		builds:   true,
		ignores:  []string{"show-secrets"},
		run:      deps,
	}
}

func deps(c *call) error {
	runner, sources, err := c.selectedSources()
	if err != nil {
		return err
	}
	return c.out.Deps(runner.Plan, sources)
}
