package cli

import (
	"errors"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/addon"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func addonCommand() *command {
	build := &command{
		name:     "build",
		args:     "DIR",
		summary:  "Print an addon's base with its patches applied",
		examples: []string{"template-gen addon build addons/cni | kubectl apply -f -"},
		builds:   true,
		ignores:  []string{"jobs", "deprecations"},
		run:      buildAddon,
	}
	upgrade := &command{
		name:    "upgrade",
		args:    "DIR --base FILE|DIR",
		summary: "Replace an addon's base with a new version, and show what changes",
		details: "It warns where a patch overrides a change that upstream made. " +
			"If a patch no longer applies, it changes nothing.",
		examples: []string{
			"template-gen addon upgrade addons/cni --base cni-v2.yaml --dry-run",
			"template-gen addon upgrade addons/cni --base release/manifests",
		},
		flags: []cli.Flag{
			&cli.StringFlag{Name: "base", Usage: "take the new base from `FILE|DIR`, or - for stdin"},
			boolFlag("dry-run", "show what would change, and write nothing"),
		},
		formats: allFormats,
		builds:  true,
		ignores: []string{"jobs", "no-cache", "reference", "set", "values", "deprecations", "no-exec"},
		writes:  unless("dry-run"),
		run:     upgradeAddon,
	}
	migrate := &command{
		name:    "migrate",
		args:    "ADDONS_DIR",
		summary: "Move each <name>/<name>.yaml to <name>/base/, and create <name>/patches/",
		details: "It leaves other files alone. It is safe to run again, also after an interruption.",
		examples: []string{
			"template-gen addon migrate addons --dry-run",
			"template-gen addon migrate addons --upstream release-v1/addons",
		},
		flags: []cli.Flag{
			&cli.StringFlag{Name: "upstream",
				Usage: "compare with the unedited addons in `DIR`, and turn your edits into patches"},
			boolFlag("dry-run", "show what would change, and write nothing"),
		},
		formats: allFormats,
		builds:  true,
		ignores: append([]string{"show-secrets", "config", "profile"}, upgrade.ignores...),
		writes:  unless("dry-run"),
		run:     migrateAddons,
	}
	return &command{
		name:    "addon",
		summary: "Keep your own patches on top of upstream manifests",
		details: "An addon is a directory with upstream's manifests in base/ " +
			"and your strategic-merge patches in patches/.",
		examples:    []string{build.examples[0], upgrade.examples[0], migrate.examples[0]},
		subcommands: []*command{build, upgrade, migrate},
	}
}

// existingDir resolves a directory from the command line, which may lie anywhere.
func (c *call) existingDir(typed string) (string, error) {
	abs := typed
	if !filepath.IsAbs(typed) {
		abs = filepath.Join(c.out.WorkDir, typed)
	}
	abs, err := filepath.EvalSymlinks(abs)
	if err != nil {
		return "", finding.In(c.name(typed), "cannot be read: %s", finding.Reason(err)).Then("check the path")
	}
	if !tree.IsDirPath(abs) {
		return "", finding.In(c.name(typed), "this is not a directory").
			Then("see `%s --help`", c.flags.Command.HelpName)
	}
	return abs, nil
}

// openAddon opens the project that the addon lies in, so that it is built with its
// target's keys. An addon with no config above it is a project of its own.
func (c *call) openAddon() (*plan.Plan, *plan.Target, error) {
	if err := c.wantArgs(1, 1); err != nil {
		return nil, nil, err
	}
	abs, err := c.existingDir(c.args[0])
	if err != nil {
		return nil, nil, err
	}
	files, name, err := config.Locate(abs, c.flags.String("config"))
	if err != nil {
		return nil, nil, err
	}
	c.setRoot(files.Root())
	cfg, err := config.Load(files, name)
	if err == nil {
		err = cfg.UseProfile(c.flags.String("profile"))
	}
	if err == nil {
		err = addon.Check(files, files.Name(abs))
	}
	if err != nil {
		return nil, nil, err
	}
	p, err := plan.Partial(cfg, files)
	if err != nil {
		return nil, nil, err
	}
	return p, p.TargetFor(files.Name(abs)), nil
}

func buildAddon(c *call) error {
	p, target, err := c.openAddon()
	if err != nil {
		return err
	}
	results, err := c.runner(p).Run(c.ctx, []*plan.Target{target})
	if err != nil {
		return err
	}
	c.log.Findings(append(addon.MisplacedPatches(p.Tree, target.Sources[0]), results[0].Warnings...))
	c.out.Raw(string(results[0].Data))
	return finding.Join(results[0].Errors)
}

func upgradeAddon(c *call) error {
	typed, dryRun := c.flags.String("base"), c.flags.Bool("dry-run")
	if typed == "" {
		return c.usage("upgrade needs --base FILE|DIR")
	}
	p, target, err := c.openAddon()
	if err != nil {
		return err
	}
	base := []addon.File{{Origin: typed}}
	if typed != "-" {
		base[0].Origin = c.name(typed)
	}
	var skipped []*finding.Finding
	if tree.IsDirPath(typed) {
		base, skipped, err = addon.ReadBase(typed, c.name(typed))
	} else {
		base[0].Data, err = c.read(typed)
	}
	if err != nil {
		return err
	}
	upgrade, err := addon.PlanUpgrade(p.Tree, target.Sources[0], base, pipeline.BuildOptions(target))
	if err != nil {
		c.out.Refusal(err)
		return errors.Join(err, finding.New("nothing was changed"))
	}
	err = c.ctx.Err()
	if err == nil && !dryRun {
		err = upgrade.Apply()
	}
	if err != nil {
		return err
	}
	upgrade.Warnings = append(skipped, upgrade.Warnings...)
	c.log.Findings(upgrade.Warnings)
	c.out.Upgrade(upgrade, dryRun)
	return nil
}

func migrateAddons(c *call) error {
	if err := c.wantArgs(1, 1); err != nil {
		return err
	}
	abs, err := c.existingDir(c.args[0])
	if err != nil {
		return err
	}
	files, err := tree.OnDisk(abs)
	if err != nil {
		return err
	}
	c.setRoot(files.Root())
	var upstream *addon.Upstream
	if c.flags.IsSet("upstream") {
		typed := c.flags.String("upstream")
		upstream = &addon.Upstream{Shown: c.name(typed)}
		upstream.Path, err = c.existingDir(typed)
		if err != nil {
			return err
		}
	}
	done, err := addon.Migrate(c.ctx, files, upstream, c.flags.Bool("dry-run"))
	if err != nil {
		return err
	}
	c.log.Findings(done.Warnings)
	c.out.Migration(done, c.flags.Bool("dry-run"))
	return done.Err
}
