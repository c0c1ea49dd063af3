package plan

import (
	"context"
	"errors"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// In plans another version of the project, with the config of that version, or else with today's.
func (p *Plan) In(files *tree.Tree) (*Plan, error) {
	name := config.NameIn(files, p.Config.File)
	if name == "" {
		return Partial(p.Config, files)
	}
	cfg, err := config.Load(files, name)
	if err != nil {
		return nil, err
	}
	cfg.Profile = p.Config.Profile // it is no error that the profile did not exist yet
	return Partial(cfg, files)
}

// AtCommit plans the project as it was at a git revision. Cancel ctx when the plan is no longer read.
func (p *Plan) AtCommit(ctx context.Context, ref string) (*Plan, error) {
	files, err := p.Tree.AtCommit(ctx, ref)
	if err != nil {
		return nil, err
	}
	past, err := p.In(files)
	if err != nil {
		return nil, AsOf(ref, err)
	}
	// A source that cannot be seen would count as new.
	for _, target := range p.Targets {
		if past.Producer(target.Output) != nil {
			continue
		}
		for _, name := range target.Sources {
			if _, err := files.Stat(name); errors.Is(err, tree.ErrNoHistory) {
				return nil, AsOf(ref, NoHistory(name, finding.Reason(err)))
			}
		}
	}
	for _, dir := range p.added {
		if source.IsBuildable(files, dir) {
			past.AddOverlay(dir)
		}
	}
	past.Commit = ref
	past.addFormerlyHandWritten(p.Targets)
	return past, nil
}

// addFormerlyHandWritten keeps each file of an earlier commit that had no source then, and is one of today's
// outputs. So a template that has been split into overlays is compared with what it was, and is not new.
func (p *Plan) addFormerlyHandWritten(today []*Target) {
	isPlanned := slice.Set(slice.Map(p.WithKept(p.Targets), func(target *Target) string { return target.Output }))
	for _, target := range Templates(Generated(today)) {
		name := target.Output
		wasCommitted := p.Tree.IsFile(name) && p.Tree.IgnoredSource(name) == ""
		mayHoldSecrets := target.Entry.UsesValues()
		if wasCommitted && !isPlanned[name] && !mayHoldSecrets {
			kept := KeptTarget(name)
			kept.Entry.Group = target.Entry.Group
			p.Targets = append(p.Targets, kept)
		}
	}
}

const fetchHistory = "fetch it: `git submodule update --init` and `git submodule foreach git fetch` for a submodule " +
	"(with --unshallow if it is shallow), or `git fetch` for a partial clone"

// NoHistory is the error for a file of an earlier commit that this clone does not have.
func NoHistory(name, reason string) error {
	return finding.New("cannot read %s: %s", name, reason).Then(fetchHistory)
}

// AsOf marks the findings of an error as being about a git revision, so that
// nobody looks for them in the working tree.
func AsOf(ref string, err error) error {
	var marked []*finding.Finding
	for _, f := range finding.All(err) {
		own := *f
		own.Cause, own.HideLine = "as of "+ref+", "+f.Cause, true
		if f.Next != fetchHistory {
			own.Next = "compare with a commit that builds"
		}
		marked = append(marked, &own)
	}
	return finding.Join(marked)
}
