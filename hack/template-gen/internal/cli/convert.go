package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/modernize"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func convertCommand() *command {
	return &command{
		name: "convert",
		args: "RULES [SELECTOR…]",
		summary: "Move the sources to a new API version or off kustomize's deprecated fields, " +
			"and prove that the outputs mean the same",
		details: "RULES is a file, or the built-in " + fieldrules.ClusterAPI() + ". " +
			"The sources are edited in place and the outputs are\nregenerated, all or none. " +
			"The exit code is 1 if some places must be fixed by hand; each is listed with what to do.\n\n" +
			"The built-in " + modernize.Name + " converts vars, patchesStrategicMerge, patchesJson6902, " +
			"bases, commonLabels and imageTags\nin every kustomization, and proves that each build keeps its bytes. " +
			"It needs no config, and a SELECTOR may be any directory.",
		examples: []string{
			"template-gen convert " + fieldrules.ClusterAPI() + " --dry-run",
			"template-gen convert " + fieldrules.ClusterAPI() + " --exclude 'test/e2e/data/*/v1.*'",
			"template-gen convert " + fieldrules.ClusterAPI(),
			"template-gen convert hack/v1alpha2.yaml e2e",
			"template-gen convert " + modernize.Name,
		},
		flags: []cli.Flag{
			boolFlag("dry-run", "print the change as a unified diff, and write nothing"),
			listFlag("exclude",
				"leave the files and directories that match `GLOB` as they are; a GLOB without a slash matches names"),
			boolFlag("force", "also edit files that are untracked or have unstaged changes"),
		},
		formats: allFormats,
		builds:  true,
		writes:  unless("dry-run"),
		surveys: always,
		run:     runConvert,
	}
}

func runConvert(c *call) error {
	if err := c.wantArgs(1, -1); err != nil {
		return err
	}
	if c.args[0] == modernize.Name {
		p, err := c.partialPlan() // it needs no target, because most kustomizations with old fields are in config/
		if err != nil {
			return err
		}
		return c.convert(p, modernize.Request{Selectors: c.selectors(c.args[1:])}.Plan, c.out.Modernization)
	}
	p, err := c.plan()
	if err != nil {
		return err
	}
	request := convert.Request{Linter: convertLinter{c}}
	request.Rules, err = c.readRules(c.args[0])
	if err == nil && len(c.args) > 1 {
		request.Selected, err = p.Select(c.selectors(c.args[1:]))
	}
	if err != nil {
		return err
	}
	return c.convert(p, request.Plan, c.out.Conversion)
}

type (
	planConversion   func(context.Context, change.Scope) (*change.Conversion, error)
	reportConversion func(done *change.Conversion, dryRun bool, log *report.Printer)
)

func (c *call) convert(p *plan.Plan, prove planConversion, show reportConversion) error {
	scope, err := change.NewProject(p, c.buildOptions()).Scope(c.ctx, c.excludeGlobs())
	if err != nil {
		return c.refuse(err)
	}
	scope.IsDryRun = c.flags.Bool("dry-run")
	done, err := prove(c.ctx, scope)
	if err == nil && !scope.IsDryRun {
		err = done.Write(c.ctx, c.flags.Bool("force"))
	}
	c.progress.Stop()
	if err != nil {
		return c.refuse(err)
	}
	show(done, scope.IsDryRun, c.log)
	return outcome(nil, len(done.Manual) > 0)
}

// excludeGlobs makes each glob with a slash start at the project root, and not at the working directory.
func (c *call) excludeGlobs() (globs []string) {
	for _, typed := range c.selectors(c.flags.StringSlice("exclude")) {
		if strings.Contains(filepath.ToSlash(typed.Text), "/") {
			globs = append(globs, typed.Path+"/")
		} else {
			globs = append(globs, typed.Text)
		}
	}
	return globs
}

func (c *call) readRules(typed string) (*fieldrules.Set, error) {
	if data := fieldrules.BuiltIn(typed); data != nil {
		return fieldrules.Parse(typed, data)
	}
	if _, err := os.Stat(typed); errors.Is(err, os.ErrNotExist) && typed != "-" {
		return nil, finding.New("%s is neither a file nor a built-in set of rules", typed).
			Then("name a file of rules, or use %s or %s", fieldrules.ClusterAPI(), modernize.Name)
	}
	data, err := c.read(typed)
	if err != nil {
		return nil, err
	}
	return fieldrules.Parse(c.name(typed), data)
}
