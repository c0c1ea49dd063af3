package adopt

import (
	"context"
	"embed"
	"io/fs"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

//go:embed scaffold
var scaffoldFiles embed.FS

// scaffold starts a project that has no kustomization and no template, with a base, a flavor and their templates.
func scaffold(ctx context.Context, r *repository, project *output.Dir, request Request) (*Adoption, error) {
	usual := config.Default().Targets[0]
	flavors := &entry{pattern: pattern{usual.From, usual.To, unsetFlavor}, pairs: []*pair{{}}}
	files := map[string][]byte{request.Config: (&draft{entries: []*entry{flavors}}).newConfig()}
	done := &Adoption{Entries: 1, Written: []string{request.Config}}
	sources, _ := fs.Glob(scaffoldFiles, "scaffold/kustomize/*/*") // the pattern is valid
	for _, source := range sources {
		name := strings.TrimPrefix(source, "scaffold/")
		files[name], _ = scaffoldFiles.ReadFile(source) // it was just listed
		done.Written = append(done.Written, name)
	}
	for _, name := range slices.Concat(done.Written, r.Tree.Glob("templates/"+survey.FlavorStem+"*")) {
		if survey.Exists(r.Tree, name) {
			return nil, finding.In(name, "is in the way of the first overlays, and init overwrites nothing").
				Then("move it away")
		}
		if err := project.Check(name); err != nil {
			return nil, err
		}
	}
	if err := project.WriteAll(files); err != nil {
		return nil, err
	}
	generated, err := generateAll(ctx, r.Tree.Root(), request.Config, request.Options)
	if err != nil {
		return nil, err
	}
	done.Outputs, done.Written = generated.Written, append(done.Written, generated.Written...)
	return done, generated.Err
}

func generateAll(ctx context.Context, root, configName string, options pipeline.Options) (*pipeline.Generation, error) {
	files, err := tree.OnDisk(root) // again, because a tree is a snapshot
	if err != nil {
		return nil, err
	}
	cfg, err := config.Load(files, configName)
	if err != nil {
		return nil, err
	}
	p, err := plan.New(cfg, files)
	if err != nil {
		return nil, err
	}
	return pipeline.New(p, options).Generate(ctx, p.Targets, false)
}
