package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/impact"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func diffCommand() *command {
	return &command{
		name:    "diff",
		args:    "[--build] FROM TO | --since REF [SELECTOR…]",
		summary: "Compare two files or directories as sets of objects, or show what a change does to every template",
		details: "Objects are matched by API group, kind, namespace and name, whatever their order.\n" +
			"A reordered list or a value of another type is a difference. One file may be - for stdin.\n" +
			"With --build, FROM and TO are overlays or outputs, and their builds are compared.\n" +
			"With --since, both sides are built from their sources, and each distinct change is shown once.\n" +
			"It ends with the impact on users: what breaks, what is refused, what rolls machines, " +
			"and what else changes.",
		examples: []string{
			"template-gen diff handwritten/ templates/",
			"template-gen diff --build kustomize/default kustomize/without-lb",
			"template-gen diff --since origin/main... --format markdown --exit-zero",
			"template-gen diff --since v1.2.0 --impact",
		},
		flags: []cli.Flag{
			&cli.StringFlag{Name: "since",
				Usage: "compare the working tree with the git commit `REF`; main... is where your branch left main"},
			boolFlag("build", "build FROM and TO, and compare the results"),
			boolFlag("impact",
				"with --since, print only the impact on users, and exit with 1 only if something breaks or is refused"),
			boolFlag("exit-zero", "exit with 0 when there is a difference"),
		},
		formats: allFormats,
		builds:  true,
		run:     runDiff,
	}
}

func runDiff(c *call) error {
	if c.flags.IsSet("since") && c.flags.Bool("build") {
		return c.usage("--build compares two overlays as they are now, so it cannot be combined with --since")
	}
	if c.flags.IsSet("since") {
		return diffSince(c)
	}
	if c.flags.Bool("impact") {
		return c.usage("--impact needs --since, such as --since v1.2.0")
	}
	if err := c.wantArgs(2, 2); err != nil {
		return err
	}
	if slice.All(c.args, isStdin) {
		return c.usage("only one of FROM and TO can be stdin")
	}
	compare := func() ([]diff.File, error) { return diff.Paths(c.args[0], c.args[1], c.read) }
	if c.flags.Bool("build") {
		compare = c.diffBuilds
	}
	files, err := compare()
	if err != nil {
		return err
	}
	c.out.Diff(files)
	return outcome(nil, slices.ContainsFunc(files, diff.File.Differs) && !c.flags.Bool("exit-zero"))
}

// diffBuilds compares the builds of the two arguments. They need no config.
func (c *call) diffBuilds() ([]diff.File, error) {
	p, err := c.partialPlan()
	if err != nil {
		return nil, err
	}
	var targets []*plan.Target
	for _, selector := range c.selectors(c.args) {
		target, err := p.One(selector)
		if err != nil {
			return nil, err
		}
		targets = append(targets, target)
	}
	results, err := c.build(c.runner(p).ForReports(), targets)
	if err != nil {
		return nil, err
	}
	c.setRoot(c.out.WorkDir) // the report names TO as it was given
	name := c.args[1]
	keepQuotes := targets[0].Entry.KeepsQuotes() && targets[1].Entry.KeepsQuotes()
	options := diff.Options{QuotesCount: keepQuotes, FollowsRenames: true}
	changes := diff.Outputs(name, results[0].Data, results[1].Data, options)
	return []diff.File{{Path: name, Kind: diff.Changed, Result: changes}}, nil
}

func diffSince(c *call) error {
	p, err := c.plan()
	if err != nil {
		return err
	}
	comparison, err := c.runner(p).Since(c.ctx, c.flags.String("since"), c.selectors(c.args))
	if err != nil {
		return err
	}
	options := impact.Options{NoExec: c.flags.Bool("no-exec"), ShowSecrets: c.out.ShowSecrets}
	effects, err := impact.Judge(c.ctx, comparison, options)
	if err != nil {
		return err
	}
	c.log.Findings(comparison.Warnings)
	if c.flags.Bool("impact") {
		c.out.Impact(effects, comparison.Err)
		return outcome(comparison.Err, effects.Fails() && !c.flags.Bool("exit-zero"))
	}
	c.out.Comparison(comparison, effects)
	return outcome(comparison.Err, comparison.Differs() && !c.flags.Bool("exit-zero"))
}
