package cli

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

func graphCommand() *command {
	return &command{
		name:        "graph",
		args:        "[SELECTOR…]",
		summary:     "Draw the overlays, components and outputs in Mermaid",
		examples:    []string{"template-gen graph", "template-gen graph e2e --format markdown"},
		formats:     allFormats,
		builds:      true,
		onlyReports: true,
		ignores:     []string{"show-secrets", "deprecations"},
		run:         graph,
	}
}

func graph(c *call) error {
	runner, sources, err := c.selectedSources()
	if err != nil {
		return err
	}
	c.out.Graph(runner.GraphOf(sources))
	return nil
}

// selectedSources reads the sources of the selected targets, all or none.
func (c *call) selectedSources() (*pipeline.Runner, []pipeline.Sources, error) {
	runner, targets, err := c.selected()
	if err != nil {
		return nil, nil, err
	}
	sources, err := runner.Sources(c.ctx, plan.Built(targets))
	if err != nil {
		return nil, nil, err
	}
	return runner, sources, pipeline.SourceErrors(sources)
}
