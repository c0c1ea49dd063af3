package plan

import (
	"context"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// AtCommit plans the project as it was at a git revision, with the config of that
// commit. If the commit has no config, today's is used with the commit's sources.
// Cancel ctx when the plan is no longer read.
func (p *Plan) AtCommit(ctx context.Context, ref string) (*Plan, error) {
	files, err := p.Tree.AtCommit(ctx, ref)
	if err != nil {
		return nil, err
	}
	cfg := p.Config
	if name := config.NameIn(files, cfg.File); name != "" {
		if cfg, err = config.Load(files, name); err != nil {
			return nil, Dated(ref, err)
		}
		cfg.Profile = p.Config.Profile // it is no error that the profile did not exist yet
	}
	past, err := Partial(cfg, files)
	if err != nil {
		return nil, Dated(ref, err)
	}
	past.Commit = ref
	return past, nil
}

// Dated marks the findings of an error as being about a git revision, so that
// nobody looks for them in the working tree.
func Dated(ref string, err error) error {
	var dated []*finding.Finding
	for _, f := range finding.All(err) {
		own := *f
		own.Cause, own.Next = "as of "+ref+", "+f.Cause, "compare with a commit that builds"
		own.HideLine = true
		dated = append(dated, &own)
	}
	return finding.Join(dated)
}
