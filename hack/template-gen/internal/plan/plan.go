// Package plan turns a config and a tree into targets: which sources give which
// output. It also selects among them, and names the files that none accounts for.
package plan

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Plan is all the targets of a project.
type Plan struct {
	Config  *config.Config
	Tree    *tree.Tree
	Commit  string    // the git revision that is planned; "" for the working tree
	Targets []*Target // in the order of the config, and by source within a glob

	// Inactive are the targets that only another choice of --profile would build.
	Inactive []*Target

	byOutput  map[string]*Target
	leftovers map[string]string // for LeftoverBehind
	added     []string          // by AddOverlay
}

// New plans a project. An entry that matches nothing is an error.
func New(cfg *config.Config, files *tree.Tree) (*Plan, error) {
	p, unmatched, invalid := expand(cfg, files)
	switch pos := cfg.Pos("targets"); {
	case len(cfg.Targets) == 0:
		invalid = append(invalid, finding.At(pos, "the config has no targets").
			Then(`add an entry, such as {from: kustomize/*, to: "templates/{name}.yaml"}`))
	case !slices.ContainsFunc(cfg.Targets, func(entry config.Entry) bool { return p.isActive(&entry) }):
		invalid = append(invalid, finding.At(pos, "every entry has a profile, and none was chosen").
			Then("add --profile %s", cfg.Targets[0].Profile))
	}
	if err := finding.Join(finding.Merge(slices.Concat(unmatched, invalid, p.sameButForCase()))); err != nil {
		return nil, err
	}
	return p, nil
}

// Partial plans what there is of a project, leaving out the entries that match
// nothing. It serves an earlier commit, and commands that need no target.
func Partial(cfg *config.Config, files *tree.Tree) (*Plan, error) {
	p, _, invalid := expand(cfg, files)
	if err := finding.Join(invalid); err != nil {
		return nil, err
	}
	return p, nil
}

// Producer returns the target that writes this output, or nil.
func (p *Plan) Producer(output string) *Target { return p.byOutput[output] }

// Outputs lists every file that a target writes.
func (p *Plan) Outputs() []string {
	return slice.Map(Generated(p.Targets), func(target *Target) string { return target.Output })
}

// Generated returns the targets that write a file.
func Generated(targets []*Target) []*Target { return slice.Filter(targets, (*Target).HasOutput) }

// Built returns all targets but the hand-written ones.
func Built(targets []*Target) []*Target { return slice.Without(targets, (*Target).IsKept) }

// WithoutPrograms returns all targets but those of `run` entries.
func WithoutPrograms(targets []*Target) []*Target { return slice.Without(targets, (*Target).IsRun) }

// AddOverlay makes a target without an output of a directory that the config does not name.
func (p *Plan) AddOverlay(dir string) {
	if target := p.TargetFor(dir); !slices.Contains(p.Targets, target) {
		p.Targets = append(p.Targets, target)
		p.added = append(p.added, dir)
	}
}

// TargetFor returns the target that is built from dir alone. If there is none it
// returns one that is no part of the plan, with the config's defaults.
func (p *Plan) TargetFor(dir string) *Target {
	for _, target := range p.Targets {
		if slices.Equal(target.Sources, []string{dir}) {
			return target
		}
	}
	entry, defaults := config.NewEntry(), p.Config.Defaults
	entry.From, entry.LoadRestrictor, entry.Order = dir, defaults.LoadRestrictor, defaults.Order
	entry.Quotes, entry.Remote, entry.Helm = defaults.Quotes, defaults.Remote, defaults.Helm
	return &Target{Output: dir, Sources: []string{dir}, Entry: &entry}
}
