package cli

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/modernize"
)

// runConvertKustomize needs no target, because most kustomizations with old fields are in config/.
func runConvertKustomize(c *call) error {
	p, err := c.partialPlan()
	if err != nil {
		return err
	}
	dryRun := c.flags.Bool("dry-run")
	request := modernize.Request{Selectors: c.selectors(c.args[1:]), Exclude: c.excludeGlobs()}
	done, err := modernize.Plan(c.ctx, change.NewProject(p, c.buildOptions()), request)
	if err == nil && !dryRun {
		err = done.Write(c.ctx, c.flags.Bool("force"))
	}
	c.progress.Stop()
	if err != nil {
		return c.refuseConversion(err)
	}
	c.out.Modernization(done, dryRun, c.log)
	return outcome(nil, len(done.Manual) > 0)
}
