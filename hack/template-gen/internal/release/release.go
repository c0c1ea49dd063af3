// Package release writes one version of a clusterctl provider repository. It gathers
// the files, fills in the << >> actions, sets the images, runs the provider's plugin,
// and checks the result. It works in a staging directory, so a release that fails
// leaves nothing behind.
package release

import (
	"context"
	"io"
	"path/filepath"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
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
	Log      io.Writer // for the plugin's output
}

// Release is a directory that was laid out.
type Release struct {
	Provider string // as clusterctl labels it, such as infrastructure-openstack
	Version  string
	Dir      string // an absolute slash path
	Files    []Checksum
	Warnings []*finding.Finding
}

// Plan plans a project that is to be released. One that has only components needs no targets.
func Plan(cfg *config.Config, files *tree.Tree) (*plan.Plan, error) {
	switch {
	case cfg.File == "":
		return nil, finding.New("there is no %s in this directory or above it", config.FileName).Then("run `template-gen init`, and add a release key to the config")
	case cfg.Release == nil:
		return nil, finding.In(cfg.File, "the config has no release section").Then("add one, such as release: {provider: {name: openstack, type: infrastructure}}")
	case len(cfg.Targets) == 0:
		return plan.Partial(cfg, files)
	}
	return plan.New(cfg, files)
}

// Create lays out a release of a project from Plan.
func Create(ctx context.Context, runner *pipeline.Runner, options Options) (*Release, error) {
	cfg, root := runner.Plan.Config, runner.Plan.Tree.Root()
	if _, err := clusterctl.SeriesOf(options.Version); err != nil && options.Version != "" {
		return nil, err
	}
	label, err := providerLabel(cfg)
	if err != nil {
		return nil, err
	}
	values, err := valuesOf(cfg, options)
	if err != nil {
		return nil, err
	}
	plugin, err := findPlugin(cfg, root, options.NoExec)
	if err != nil {
		return nil, err
	}
	repo := repository{dir: filepath.Clean(options.Dir), label: label, trusted: filepath.Clean(options.Dir)}
	if options.Dir == "" {
		repo.dir, repo.trusted = filepath.Join(root, DefaultDir), root
	}
	content, err := gather(ctx, runner, repo)
	if err != nil {
		return nil, err
	}
	version := options.Version
	if version == "" {
		if version, err = content.developmentVersion(ctx, options.Images, values); err != nil {
			return nil, err
		}
	}
	values = vars.Merge(values, vars.Typed(map[string]string{versionKey: version}))
	if err := content.fill(values); err != nil {
		return nil, err
	}
	if err := content.setImages(options.Images, values); err != nil {
		return nil, err
	}
	var warnings []*finding.Finding
	files, err := repo.publish(ctx, version, func(dir string) (err error) {
		if err := content.write(ctx, dir); err != nil {
			return err
		}
		// Check before the plugin as well as after it, since the plugin may run for hours.
		if warnings, err = content.check(dir, version, options.Version == ""); err != nil || plugin == nil {
			return err
		}
		if err := plugin.Stream(ctx, options.Log, "create-node-images", root, dir, values.Text(registryKey)); err != nil {
			return err
		}
		warnings, err = content.check(dir, version, options.Version == "")
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Release{Provider: label, Version: version, Dir: filepath.ToSlash(repo.versionDir(version)), Files: files, Warnings: append(content.warnings, warnings...)}, nil
}

// valuesOf returns every value but the version.
func valuesOf(cfg *config.Config, options Options) (vars.Values, error) {
	if _, given := cfg.Release.Values[versionKey]; given {
		return nil, finding.At(cfg.Pos("release", "values", versionKey), "the value %s is reserved for the version of the release", versionKey).Then("give this value another name")
	}
	values := vars.Merge(vars.Values(cfg.Release.Values), options.Values, vars.Typed(options.Set))
	if options.Registry != "" {
		values = vars.Merge(values, vars.Typed(map[string]string{registryKey: options.Registry}))
	}
	return values, nil
}
