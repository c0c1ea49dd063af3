package cli

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

func verifyCommand() *command {
	return &command{
		name:    "verify",
		args:    "[SELECTOR…]",
		summary: "Report each output that is stale, missing or an orphan",
		details: "It builds the targets in memory and compares them with the files on disk. " +
			"It writes nothing in the project.",
		examples: []string{
			"template-gen verify",
			"template-gen verify templates --format json",
		},
		flags: []cli.Flag{
			boolFlag("ignore-formatting",
				"pass a file that differs only in formatting, comments or the order of its objects"),
		},
		formats: allFormats,
		builds:  true,
		run:     verify,
	}
}

func verify(c *call) error {
	runner, targets, err := c.selected()
	if err != nil {
		return err
	}
	found, err := runner.Verify(c.ctx, targets, c.flags.Bool("ignore-formatting"))
	if err != nil {
		return err
	}
	c.log.Findings(found.Warnings)
	c.out.Verification(found, c.generateLine())
	return outcome(found.Err, found.Differs())
}

// generateLine is the generate command for the same project and targets. It names
// the keys of --set without their values, which may be secret.
func (c *call) generateLine() []string {
	line := []string{"template-gen", "generate"}
	if called := os.Args[0]; !filepath.IsAbs(called) { // such as a Makefile's bin/template-gen, and not Go's cache
		line[0] = called
	}
	for _, flag := range []string{"-C", "--config", "--profile"} {
		if value := c.flags.String(strings.TrimLeft(flag, "-")); value != "" {
			line = append(line, flag, value)
		}
	}
	for _, file := range c.flags.StringSlice("values") {
		line = append(line, "--values", file)
	}
	for _, key := range slices.Sorted(maps.Keys(c.set)) {
		line = append(line, "--set", key+"=...")
	}
	return append(line, c.args...)
}
