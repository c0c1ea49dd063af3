package cli

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

func explainCommand() *command {
	return &command{
		name:    "explain",
		args:    "OUTPUT [KIND[/NAME] [FIELD.PATH]]",
		summary: "Show which file and line introduced an object or field, and each patch that changed it",
		details: "OUTPUT may also be the target's source directory. In FIELD.PATH a list item goes by its index or its name.",
		examples: []string{
			"template-gen explain templates/cluster-template-without-lb.yaml",
			"template-gen explain templates/cluster-template.yaml KubeadmControlPlane spec.replicas",
		},
		formats: allFormats,
		builds:  true,
		run:     explain,
	}
}

func explain(c *call) error {
	if err := c.wantArgs(1, 3); err != nil {
		return err
	}
	cfg, files, err := c.openProject()
	if err != nil {
		return err
	}
	p, err := plan.Partial(cfg, files)
	if err != nil {
		return err
	}
	target, err := p.One(c.selectors(c.args)[0])
	if err != nil {
		return err
	}
	runner := c.runner(p)
	results, err := c.build(runner, []*plan.Target{target})
	if err != nil {
		return err
	}
	traced, err := runner.Trace(c.ctx, results[0])
	if err != nil {
		return err
	}
	blames, err := traced.Blame(c.flags.Args().Get(1), c.flags.Args().Get(2))
	if err != nil {
		return err
	}
	c.out.Blames(target.Output, blames)
	return nil
}
