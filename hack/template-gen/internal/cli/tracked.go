package cli

import (
	"errors"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// withTracked gives a command the flag with which the pre-commit hooks run it.
func withTracked(cmd *command) *command {
	const flag = "require-tracked"
	const usage = "also exit with 1 if an output or a source is untracked, or an output is stale as staged; " +
		"for a pre-commit hook"
	cmd.flags = append(cmd.flags, boolFlag(flag, usage))
	run := cmd.run
	cmd.run = func(c *call) error {
		if !c.flags.Bool(flag) {
			return run(c)
		}
		if c.out.Format == report.JSON {
			return c.usage("--%s has no place in the JSON report", flag)
		}
		err := run(c)
		if err != nil && !errors.Is(err, errDiffers) {
			return err
		}
		leftOut, failure := c.leftOutOfGit()
		c.out.Findings(leftOut)
		isError := func(f *finding.Finding) bool { return f.Severity == finding.Error }
		return outcome(failure, err != nil || slices.ContainsFunc(leftOut, isError))
	}
	return cmd
}

// leftOutOfGit reads the project afresh, since the command may have written outputs.
func (c *call) leftOutOfGit() ([]*finding.Finding, error) {
	runner, targets, err := c.selected()
	if err != nil {
		return nil, err
	}
	return runner.LeftOutOfGit(c.ctx, targets, c.flags.Bool("ignore-formatting"))
}
