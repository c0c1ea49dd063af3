package cli

import (
	"errors"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/fix"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func lintAndFix(c *call) error {
	if slices.Contains(c.args, "-") {
		return c.usage("--fix edits files, so it cannot read from stdin")
	}
	subject, found, err := c.lint()
	if err != nil {
		return err
	}
	options := c.buildOptions()
	options.Placeholders = false // unlike lint alone, this writes outputs
	done, err := fix.Plan(c.ctx, change.NewProject(subject.Runner.Plan, options), found.Findings)
	if err == nil && len(done.Sources) > 0 {
		err = done.Write(c.ctx)
	}
	if err != nil {
		return c.refuse(err)
	}
	if len(done.Sources) > 0 {
		_, found, err = c.lint()
		if err != nil {
			return errors.Join(err, finding.New("the fixes were written, but their result could not be checked"))
		}
	}
	c.progress.Stop()
	c.out.Fixes(done, found, c.log)
	c.log.Findings(done.Unproven)
	return outcome(found.Err, found.Fails() || len(done.Unproven) > 0)
}
