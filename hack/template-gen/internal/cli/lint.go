package cli

import (
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
)

func lintCommand() *command {
	return &command{
		name:    "lint",
		args:    "[SELECTOR…|DIR…|FILE…]",
		summary: "Find what is wrong in templates that build",
		details: "It checks the targets and their keep files, and reports each finding at the source line to edit.\n" +
			"Without arguments it also checks the release's components and metadata, and Cluster API's e2e configs.\n" +
			"A DIR that the config does not name is built and checked, and needs no config.\n" +
			"A patch or a kustomization selects the targets that use it. " +
			"Any other FILE is checked as it is, and - is stdin.",
		examples: []string{
			"template-gen lint",
			"template-gen lint e2e --strict --since origin/main...",
			"template-gen lint templates/clusterclass-dev.yaml",
			"template-gen lint --fix",
		},
		flags: []cli.Flag{
			boolFlag("strict", "exit with 1 for warnings too"),
			&cli.StringFlag{Name: "since", Usage: "report only the findings that are new since the git commit `REF`; " +
				"main... is where your branch left main"},
			boolFlag("fix", "fix the findings that have one right answer, and regenerate the outputs"),
		},
		formats:     append(slices.Clone(allFormats), report.SARIF),
		builds:      true,
		onlyReports: true,
		writes:      with("fix"),
		surveys:     with("fix"),
		run:         runLint,
	}
}

func runLint(c *call) error {
	if c.flags.Bool("fix") {
		return lintAndFix(c)
	}
	_, found, err := c.lint()
	if err != nil {
		return err
	}
	c.progress.Stop()
	c.out.Lint(found)
	return outcome(found.Err, found.Fails())
}

// lint reads the project afresh, and checks what the arguments name.
func (c *call) lint() (lint.Subject, *lint.Report, error) {
	subject, err := c.lintSubject()
	if err != nil {
		return subject, nil, err
	}
	options := c.lintOptions()
	if c.flags.IsSet("since") {
		past, err := subject.Runner.Plan.AtCommit(c.ctx, c.flags.String("since"))
		if err != nil {
			return subject, nil, err
		}
		c.log.Findings(past.Tree.CommitWarnings())
		options.Since = c.runner(past)
	}
	found, err := lint.Run(c.ctx, subject, options)
	return subject, found, err
}

func (c *call) lintOptions() lint.Options {
	return lint.Options{
		Strict: c.flags.Bool("strict"), NoExec: c.flags.Bool("no-exec"),
		ShowSecrets: c.out.ShowSecrets, Reference: c.flags.Bool("reference"),
	}
}

// lintFiles reads the arguments that are files and select no target. It returns the other arguments as selectors.
func (c *call) lintFiles(p *plan.Plan) (files []*tree.File, selectors []plan.Selector, err error) {
	for _, selector := range c.selectors(c.args) {
		info, err := os.Stat(selector.Text)
		isFile := err == nil && !info.IsDir()
		switch {
		case selector.Text == "-":
			selector.Path = "-"
		case !isFile || selectsTarget(p, selector):
			selectors = append(selectors, selector)
			continue
		}
		data, err := c.read(selector.Text)
		if err != nil {
			return nil, nil, err
		}
		files = append(files, tree.NewFile(selector.Path, data))
	}
	return files, selectors, nil
}

func selectsTarget(p *plan.Plan, selector plan.Selector) bool {
	return len(p.Matching([]plan.Selector{selector})) > 0
}

// overlaysWithoutTarget returns the directories among some selectors that kustomize can build and the config lacks.
func overlaysWithoutTarget(p *plan.Plan, selectors []plan.Selector) (overlays []string, err error) {
	for _, selector := range selectors {
		switch {
		case selectsTarget(p, selector):
		case source.IsBuildable(p.Tree, selector.Path):
			overlays = append(overlays, selector.Path)
		case len(p.Targets) == 0:
			return nil, p.NoMatch(selector).
				Then("check the path: there is no such file, nor a directory with a kustomization")
		}
	}
	return overlays, nil
}

// lintSubject takes each argument as a selector, or else as an overlay or a file, which need no target.
func (c *call) lintSubject() (subject lint.Subject, err error) {
	p, err := c.partialPlan()
	if err != nil {
		return subject, err
	}
	files, selectors, err := c.lintFiles(p)
	if err != nil {
		return subject, err
	}
	subject.Files = files
	overlays, err := overlaysWithoutTarget(p, selectors)
	if err != nil {
		return subject, err
	}
	needsTargets := len(c.args) == 0 || len(selectors) > len(overlays)
	hasOnlyRelease := len(p.Config.Targets) == 0 && p.Config.Release != nil
	if needsTargets && !hasOnlyRelease { // unlike the partial plan, this fails on an entry that matches nothing
		p, err = plan.New(p.Config, p.Tree)
		if err != nil {
			return subject, err
		}
	}
	if err := lint.AddComponents(p); err != nil {
		return subject, err
	}
	for _, dir := range overlays {
		p.AddOverlay(dir)
	}
	if len(c.args) == 0 || len(selectors) > 0 {
		subject.Targets, err = p.Select(selectors)
		subject.Kept = p.Kept(subject.Targets)
	}
	subject.Runner = c.runner(p)
	if len(c.args) == 0 {
		subject = lint.WithProviderFiles(subject)
	}
	return subject, err
}
