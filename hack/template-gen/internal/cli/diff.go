package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
)

func diffCommand() *command {
	return &command{
		name:    "diff",
		args:    "FROM TO | --since REF [SELECTOR…]",
		summary: "Compare two files or directories as sets of objects, or show what a change does to every template",
		details: "Objects are matched by API group, kind, namespace and name, whatever their order.\n" +
			"A reordered list or a value of another type is a difference. One file may be - for stdin.\n" +
			"With --since, both sides are built from their sources, and each distinct change is shown once.",
		examples: []string{
			"template-gen diff handwritten/ templates/",
			"template-gen diff --since origin/main --format markdown --exit-zero",
		},
		flags: []cli.Flag{
			&cli.StringFlag{Name: "since", Usage: "compare the working tree with the git commit `REF`"},
			boolFlag("exit-zero", "exit with 0 when there is a difference"),
		},
		formats: allFormats,
		builds:  true,
		run:     runDiff,
	}
}

func runDiff(c *call) error {
	if c.flags.IsSet("since") {
		return diffSince(c)
	}
	if err := c.wantArgs(2, 2); err != nil {
		return err
	}
	if c.args[0] == "-" && c.args[1] == "-" {
		return c.usage("only one of FROM and TO can be stdin")
	}
	files, err := diff.Paths(c.args[0], c.args[1], c.read)
	if err != nil {
		return err
	}
	c.out.Diff(files)
	return outcome(nil, slices.ContainsFunc(files, diff.File.Differs) && !c.flags.Bool("exit-zero"))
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
	c.log.Findings(comparison.Warnings)
	c.out.Comparison(comparison)
	return outcome(comparison.Err, comparison.Differs() && !c.flags.Bool("exit-zero"))
}
