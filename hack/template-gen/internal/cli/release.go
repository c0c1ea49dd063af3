package cli

import (
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func releaseCommand() *command {
	return &command{
		name:    "release",
		args:    "VERSION | --mode hash",
		summary: "Write a provider release that clusterctl can install",
		details: "It writes DIR/<type>-<name>/<version>/ from the release section of the config.\n" +
			"If clusterctl would refuse the result, it writes nothing, for any of the config's providers.",
		examples: []string{
			"template-gen release v0.14.0 --strict",
			"template-gen release --mode hash -o /tmp/repository --image controller=localhost:5000/controller:dev",
		},
		flags: []cli.Flag{
			&cli.StringFlag{Name: "mode", Usage: "set `MODE` to hash to derive a development version from the content"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the repository to `DIR`",
				DefaultText: release.DefaultDir + " in the project root"},
			boolFlag("strict", "write nothing and exit with 1 if there is a warning"),
			listFlag("image", "replace a container image in the components, as `OLD=NEW`; wins over release.images"),
			&cli.StringFlag{Name: "node-image-registry",
				Usage: "pass `REGISTRY` to << .NodeImageRegistry >> and to the provider plugin"},
		},
		formats: allFormats,
		builds:  true,
		run:     createRelease,
	}
}

func createRelease(c *call) error {
	options := release.Options{
		Dir: c.flags.String("output"), Images: c.flags.StringSlice("image"),
		Registry: c.flags.String("node-image-registry"),
		Set:      c.set, Values: c.values, NoExec: c.flags.Bool("no-exec"), Log: c.stderr,
		Strict: c.flags.Bool("strict"), CheckTypes: lint.CheckTypes,
	}
	switch mode := c.flags.String("mode"); {
	case mode != "" && mode != "hash":
		return c.usage("--mode cannot be %q, only hash", mode)
	case mode == "" && len(c.args) == 1 && c.args[0] != "":
		options.Version = c.args[0]
	case mode == "" || len(c.args) > 0:
		return c.usage("release takes either one VERSION or --mode hash")
	}
	if options.Dir != "" && !filepath.IsAbs(options.Dir) {
		options.Dir = filepath.Join(c.out.WorkDir, options.Dir)
	}
	p, err := c.planWith(release.Plan)
	if err != nil {
		return err
	}
	runner := c.runner(p)
	options.Lint = func(sources []string) ([]*finding.Finding, error) {
		return lint.ForRelease(c.ctx, runner.ForReports(), sources, c.lintOptions())
	}
	done, err := release.Create(c.ctx, runner, options)
	if err != nil {
		return err
	}
	c.progress.Stop()
	c.log.ReleaseWarnings(done)
	c.out.Release(done)
	return outcome(nil, done.IsRefused)
}
