package cli

import (
	"cmp"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// plan opens the project and plans its targets.
func (c *call) plan() (*plan.Plan, error) { return c.planWith(plan.New) }

// partialPlan is plan for a command that may need no target.
func (c *call) partialPlan() (*plan.Plan, error) { return c.planWith(plan.Partial) }

// planWith is the one way to open the project. From here on, names are relative to its root,
// and the printers know its overlays, which say which files feed a Secret.
func (c *call) planWith(planner func(*config.Config, *tree.Tree) (*plan.Plan, error)) (*plan.Plan, error) {
	files, name, err := config.Locate(c.out.WorkDir, c.flags.String("config"))
	if err != nil {
		return nil, err
	}
	c.setRoot(files.Root())
	cfg, err := config.Load(files, name)
	if err != nil {
		return nil, err
	}
	c.out.Deprecations = cmp.Or(c.out.Deprecations, report.Deprecations(cfg.Deprecations))
	if err := cfg.UseProfile(c.flags.String("profile")); err != nil {
		return nil, err
	}
	p, err := planner(cfg, files)
	if err != nil {
		return nil, err
	}
	overlays := slice.Map(c.args, c.name) // an argument may be one that no target builds
	for _, target := range slices.Concat(p.Targets, p.Inactive) {
		overlays = append(overlays, target.Sources...)
	}
	c.out.Feeds = &report.Feeds{Overlays: overlays}
	return p, nil
}

// runner prepares to build a plan, as the flags say.
func (c *call) runner(p *plan.Plan) *pipeline.Runner {
	runner := pipeline.New(p, c.buildOptions())
	if p.Commit == "" {
		c.showRemotesOf(runner)
	}
	return runner
}

// showRemotesOf lets the reports quote and place the remote files of a runner's builds.
func (c *call) showRemotesOf(runner *pipeline.Runner) {
	remotes := runner.Remotes()
	c.out.Remotes = &report.Remotes{Files: runner.Files(c.ctx), NamedAt: remotes.NamedAt, NameOf: remotes.NameOf}
}

func (c *call) buildOptions() pipeline.Options {
	options := pipeline.Options{
		Jobs: c.flags.Int("jobs"), NoExec: c.flags.Bool("no-exec"), Reference: c.flags.Bool("reference"),
		Progress: c.progress.Update, Values: vars.Merge(c.values, vars.Typed(c.set)), ShowSecrets: c.out.ShowSecrets,
	}
	options.Placeholders = c.cmd.onlyReports && (!options.ShowSecrets || len(options.Values) == 0)
	if !c.flags.Bool("no-cache") {
		options.Cache = cache.Open()
	}
	if c.fetcher == nil {
		c.fetcher = remote.NewFetcher(options.Cache.Remotes(), options.NoExec)
	}
	options.Fetcher = c.fetcher
	return options
}

// selectors reads arguments as selectors.
func (c *call) selectors(args []string) []plan.Selector {
	return slice.Map(args, func(arg string) plan.Selector { return plan.Selector{Text: arg, Path: c.name(arg)} })
}

// selected plans the project, and picks the targets that the arguments name.
func (c *call) selected() (*pipeline.Runner, []*plan.Target, error) {
	p, err := c.plan()
	if err != nil {
		return nil, nil, err
	}
	targets, err := p.Select(c.selectors(c.args))
	return c.runner(p), targets, err
}
