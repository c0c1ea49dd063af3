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
	configName := request.Config
	sources, _ := fs.Glob(scaffoldFiles, "scaffold/kustomize/*/*") // the pattern is valid
	usual := config.Default().Targets[0]
	done := &Adoption{Config: configName, Entries: 1}
	for _, name := range sources {
		done.Written = append(done.Written, strings.TrimPrefix(name, "scaffold/"))
	}
	for _, name := range slices.Concat(done.Written, r.Tree.Glob("templates/"+survey.FlavorStem+"*")) {
		if exists(r.Tree, name) {
			return nil, finding.In(name, "is in the way of the first overlays, and init overwrites nothing").Then("move it away")
		}
		if err := project.Check(name); err != nil {
			return nil, err
		}
	}
	flavors := &entry{pattern: pattern{usual.From, usual.To, unsetFlavor}, pairs: []*pair{{}}}
	files := map[string][]byte{configName: (&draft{entries: []*entry{flavors}}).newConfig()}
	for i, name := range sources {
		files[done.Written[i]], _ = scaffoldFiles.ReadFile(name) // it was just listed
	}
	if err := project.WriteAll(files); err != nil {
		return nil, err
	}
	generated, err := generateAll(ctx, r.Tree.Root(), configName, request.Options)
	if err != nil {
		return nil, err
	}
	for _, result := range generated.Results {
		done.Outputs = append(done.Outputs, result.Target.Output)
	}
	done.Written = slices.Concat([]string{configName}, done.Written, generated.Written)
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
