package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/modernize"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func convertCommand() *command {
	return &command{
		name:    "convert",
		args:    "RULES [SELECTOR…]",
		summary: "Move the sources to a new API version or off kustomize's deprecated fields, and prove that the outputs mean the same",
		details: "RULES is a file, or the built-in " + fieldrules.ClusterAPI() + ". The sources are edited in place and the outputs are\n" +
			"regenerated, all or none. The exit code is 1 if some places must be fixed by hand; each is listed with what to do.\n\n" +
			"The built-in " + modernize.Name + " converts vars, patchesStrategicMerge, patchesJson6902, " +
			"bases, commonLabels and imageTags\n" +
			"in every kustomization, and proves that each build keeps its bytes. It needs no config, and a SELECTOR may be any directory.",
		examples: []string{
			"template-gen convert " + fieldrules.ClusterAPI() + " --dry-run",
			"template-gen convert " + fieldrules.ClusterAPI() + " --exclude 'test/e2e/data/*/v1.*'",
			"template-gen convert " + fieldrules.ClusterAPI(),
			"template-gen convert hack/v1alpha2.yaml e2e",
			"template-gen convert " + modernize.Name,
		},
		flags: []cli.Flag{
			boolFlag("dry-run", "print the change as a unified diff, and write nothing"),
			listFlag("exclude", "leave the files and directories that match `GLOB` as they are; a GLOB without a slash matches names"),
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
		return runConvertKustomize(c)
	}
	p, err := c.plan()
	if err != nil {
		return err
	}
	set, err := c.readRules(c.args[0])
	if err != nil {
		return err
	}
	project := change.NewProject(p, c.buildOptions())
	targets := project.Targets()
	if len(c.args) > 1 {
		targets, err = p.Select(c.selectors(c.args[1:]))
		if err != nil {
			return err
		}
	}
	dryRun := c.flags.Bool("dry-run")
	request := convert.Request{Rules: set, Selected: targets, Exclude: c.excludeGlobs(), Linter: convertLinter{c}}
	done, err := convert.Plan(c.ctx, project, request)
	if err == nil && !dryRun {
		err = done.Write(c.ctx, c.flags.Bool("force"))
	}
	c.progress.Stop()
	if err != nil {
		return c.refuseConversion(err)
	}
	c.out.Conversion(done, dryRun, c.log)
	return outcome(nil, len(done.Manual) > 0)
}

func (c *call) refuseConversion(err error) error {
	return c.refuse(err)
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
