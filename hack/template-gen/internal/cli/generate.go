package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func generateCommand() *command {
	return &command{
		name:    "generate",
		args:    "[SELECTOR…]",
		summary: "Build the targets, and write the outputs that changed",
		details: "A SELECTOR is a group, an output path or a source directory. Without one, all targets are built.",
		examples: []string{
			"template-gen generate",
			"template-gen generate e2e --prune",
			"template-gen generate --update-lock",
			"template-gen generate --stdout kustomize/v1beta2/without-lb",
		},
		flags: []cli.Flag{
			boolFlag("prune", "delete outputs whose source is gone"),
			boolFlag("stdout", "print the outputs, joined by ---, and write nothing"),
			boolFlag("update-lock",
				"first pin the targets' remote sources in template-gen.lock, to what their servers have now"),
		},
		formats: allFormats,
		builds:  true,
		writes:  unless("stdout"),
		run:     generate,
	}
}

func generate(c *call) error {
	for _, flag := range []string{"prune", "update-lock"} {
		if c.flags.Bool("stdout") && c.flags.Bool(flag) {
			return c.usage("--stdout changes no file, so it cannot be combined with --%s", flag)
		}
	}
	runner, targets, err := c.selected()
	if err != nil {
		return err
	}
	if c.flags.Bool("stdout") {
		return c.printOutputs(runner, targets)
	}
	var lock *pipeline.LockUpdate
	if c.flags.Bool("update-lock") {
		lock, err = runner.UpdateLock(c.ctx, targets, len(c.args) == 0)
		if err != nil {
			return err
		}
		c.showRemotesOf(runner)
		c.log.Findings(lock.Warnings)
	}
	done, err := runner.Generate(c.ctx, targets, c.flags.Bool("prune"))
	if err != nil {
		return err
	}
	c.log.Findings(done.Warnings)
	done.Lock = lock
	c.out.Generation(done, slice.Count(targets, (*plan.Target).IsKept))
	return done.Err
}

// build returns the results of targets, all or none, and prints their warnings.
func (c *call) build(runner *pipeline.Runner, targets []*plan.Target) ([]*pipeline.Result, error) {
	results, err := runner.Run(c.ctx, targets)
	if err != nil {
		return nil, err
	}
	warnings, err := pipeline.Problems(results)
	c.log.Findings(warnings)
	if err != nil {
		return nil, err
	}
	return results, nil
}

func (c *call) printOutputs(runner *pipeline.Runner, targets []*plan.Target) error {
	results, err := c.build(runner, targets)
	outputs := slice.Map(results, func(result *pipeline.Result) []byte { return result.Data })
	c.out.Raw(string(manifest.Join(outputs...)))
	return err
}
