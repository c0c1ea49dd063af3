package release

import (
	"context"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
)

// Published is a file of a release, apart from the components and the metadata.
type Published struct {
	Provider clusterctl.ProviderType
	Name     string // in the release
	Source   string // an output, or another file of the project
}

// PublishedFiles lists what a config's release section takes from a project, and builds nothing.
// It leaves out what is missing, which the release itself reports.
func PublishedFiles(ctx context.Context, runner *pipeline.Runner, cfg *config.Config) (published []Published, err error) {
	releases, err := cfg.Releases()
	for _, settings := range releases {
		g := &gathering{
			provider: &provider{settings: settings, kind: clusterctl.ProviderTypeOf(settings.Provider.Type)},
			plan:     runner.Plan, files: runner.Files(ctx),
			byName: map[string]*asset{}, renamed: map[string]bool{},
		}
		g.addFiles()
		g.addTemplates()
		for _, a := range g.assets {
			published = append(published, Published{g.kind, a.name, a.source})
		}
	}
	return published, err
}
