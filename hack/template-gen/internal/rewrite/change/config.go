package change

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// Replanned plans a project as it would be with some files written, of which the config may be one.
func Replanned(p *plan.Plan, files map[string][]byte) (*plan.Plan, error) {
	edited := p.Tree.WithEdits(files)
	cfg, err := config.Load(edited, p.Config.File)
	if err != nil {
		return nil, err
	}
	cfg.Profile = p.Config.Profile
	return plan.Partial(cfg, edited)
}

// WithNewTargets is With for edits that only make sense with their edit of the config.
func (p Project) WithNewTargets(sources []edit.Change) (*Edited, error) {
	edited, err := Replanned(p.Runner.Plan, contents(sources))
	if err != nil {
		return nil, err
	}
	return &Edited{Sources: sources, before: p, runner: pipeline.New(edited, p.options)}, nil
}
