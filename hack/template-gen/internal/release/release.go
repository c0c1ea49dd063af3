// Package release writes one version of a project's providers as a clusterctl repository.
// It gathers the files, fills in the << >> actions, sets the images, runs each provider's
// plugin, and checks the result. It works in a staging directory, so a release that
// fails leaves nothing behind, of any provider.
package release

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/releaserule"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// DefaultDir is the repository's directory within the project root, unless another is given.
const DefaultDir = "out"

// The values that come from the command line.
const (
	versionKey  = "Version"
	registryKey = "NodeImageRegistry"
)

// Options are the release command's arguments.
type Options struct {
	Version  string   // "" to derive one from the content
	Dir      string   // the repository's absolute path on disk, or "" for DefaultDir
	Images   []string // OLD=NEW
	Registry string
	Set      map[string]string
	Values   vars.Values // from --values
	NoExec   bool
	Strict   bool      // write nothing if there is a warning
	Log      io.Writer // for the plugin's output

	// These two come from package lint, which imports this one.
	CheckTypes clusterctl.TypeCheck
	Lint       func(sources []string) ([]*finding.Finding, error) // warns of released files and directories
}

// Release is what was laid out.
type Release struct {
	Version      string
	Providers    []Directory // none if IsRefused
	Assets       *Directory  // the files of several providers together, or nil
	Warnings     []*finding.Finding
	Deprecations []*finding.Finding // of kustomize's fields; they do not affect the released files
	IsRefused    bool               // by Options.Strict
}

// Directory is one directory of a release.
type Directory struct {
	Label string // as clusterctl labels the provider, such as infrastructure-openstack
	Path  string // an absolute slash path
	Files []Checksum
}

// errRefused stops a strict release that has a warning.
var errRefused = errors.New("a warning")

// Plan plans a project that is to be released. One that has only components needs no targets.
func Plan(cfg *config.Config, files *tree.Tree) (*plan.Plan, error) {
	switch {
	case cfg.File == "":
		return nil, finding.New("there is no %s in this directory or above it", config.FileName).
			Then("run `template-gen init`, and add a release key to the config")
	case cfg.Release == nil:
		return nil, finding.In(cfg.File, "the config has no release section").
			Then("add one, such as release: {provider: {name: openstack, type: infrastructure}}")
	case len(cfg.Targets) == 0:
		return plan.Partial(cfg, files)
	}
	return plan.New(cfg, files)
}

// job is one run of the release command.
type job struct {
	Options
	root      string
	repo      repository
	providers []*provider
	version   string
	warnings  []*finding.Finding // apart from those of each provider's last check
}

// Create lays out a release of a project from Plan.
func Create(ctx context.Context, runner *pipeline.Runner, options Options) (*Release, error) {
	if _, err := clusterctl.SeriesOf(options.Version); err != nil && options.Version != "" {
		return nil, err
	}
	providers, err := providersOf(runner.Plan, options)
	if err != nil {
		return nil, err
	}
	j := &job{Options: options, root: runner.Plan.Tree.Root(), providers: providers, version: options.Version}
	j.repo = newRepository(j.root, options.Dir, providers)
	if file, err := runner.Plan.Tree.Read(runner.Plan.Config.File); err == nil {
		j.warnings = releaserule.Doubts(file.Path, string(file.Data))
	}
	if err := j.prepare(ctx, runner); err != nil {
		return nil, err
	}
	written, err := j.repo.publish(ctx, j.version, func(dirOf dirFinder) error { return j.stage(ctx, dirOf) })
	done := &Release{Version: j.version, IsRefused: errors.Is(err, errRefused)}
	if err != nil && !done.IsRefused {
		return nil, err
	}
	for _, dir := range written {
		if dir.Label == assetsLabel {
			done.Assets = &dir
		} else {
			done.Providers = append(done.Providers, dir)
		}
	}
	done.Warnings, done.Deprecations = j.allWarnings()
	return done, nil
}

// each runs a step for every provider. It reports a problem that several share once.
func (j *job) each(step func(*provider) error) error {
	problems := slice.FlatMap(j.providers, func(p *provider) []*finding.Finding { return finding.All(step(p)) })
	if len(j.providers) > 1 {
		problems = finding.Merge(problems)
	}
	return finding.Join(problems)
}

// prepare gets the text of every file ready in memory.
func (j *job) prepare(ctx context.Context, runner *pipeline.Runner) error {
	err := j.each(func(p *provider) error {
		g := p.gathering(ctx, runner, j.repo)
		err := g.gather(ctx, runner)
		j.warnings = append(j.warnings, g.warnings...)
		return err
	})
	if err == nil && j.version == "" {
		j.version, err = developmentVersion(ctx, j.providers, j.Images)
	}
	if err != nil {
		return err
	}
	err = j.each(func(p *provider) error {
		p.values = vars.Merge(p.values, vars.Typed(map[string]string{versionKey: j.version}))
		return p.fill()
	})
	if err != nil {
		return err
	}
	return setImages(j.providers, j.Images)
}

// stage writes and checks every provider's directory. All checks run before
// the first plugin as well as after it, since a plugin may run for hours.
func (j *job) stage(ctx context.Context, dirOf dirFinder) error {
	release := clusterctl.Release{Version: j.version, IsDevelopment: j.Version == "", CheckTypes: j.CheckTypes}
	err := j.each(func(p *provider) error {
		if err := p.write(ctx, dirOf(p.label)); err != nil {
			return err
		}
		return p.check(dirOf(p.label), release)
	})
	if err != nil {
		return err
	}
	if err := j.lint(); err != nil {
		return err
	}
	// A plugin may add what a check misses, such as a class, so only the other warnings are final.
	if j.Strict && !slice.All(j.warnings, isDeprecation) {
		return errRefused
	}
	for _, p := range slice.Filter(j.providers, func(p *provider) bool { return p.plugin != nil }) {
		err := p.plugin.Stream(ctx, j.Log, "create-node-images", j.root, dirOf(p.label), p.values.Text(registryKey))
		if err == nil {
			err = p.check(dirOf(p.label), release)
		}
		if err != nil {
			return err
		}
	}
	if err := j.collectAssets(ctx, dirOf); err != nil {
		return err
	}
	if warnings, _ := j.allWarnings(); j.Strict && len(warnings) > 0 {
		return errRefused
	}
	return nil
}

// lint has the sources of the components and of the other YAML files at the top of a release checked.
func (j *job) lint() error {
	var sources []string
	for _, p := range j.providers {
		for _, a := range p.assets {
			if a.isYAML() && filepath.Base(a.name) == a.name && a != p.metadata {
				sources = append(sources, a.source)
			}
		}
	}
	warnings, err := j.Lint(slice.Unique(sources))
	j.warnings = append(j.warnings, warnings...)
	return err
}

func (j *job) allWarnings() (warnings, deprecations []*finding.Finding) {
	ofProviders := slice.FlatMap(j.providers, func(p *provider) []*finding.Finding { return p.warnings })
	all := finding.Merge(slices.Concat(j.warnings, ofProviders))
	return slice.Without(all, isDeprecation), slice.Filter(all, isDeprecation)
}

func isDeprecation(found *finding.Finding) bool { return found.Rule == finding.Deprecated }
