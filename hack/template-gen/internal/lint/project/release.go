package project

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// Releases returns the providers of the config's release section. With --since, that is today's config.
func (p *Project) Releases() []*config.ProviderRelease {
	releases, _ := p.Setup.Schemas.Config.Releases() // lint does not start with that error
	return releases
}

// ComponentsOf returns the release whose components the template is in, or nil. isWhole says that nothing is joined to it there.
func (t *Template) ComponentsOf() (release *config.ProviderRelease, isWhole bool) {
	for _, release := range t.Project.Releases() {
		sources := release.ComponentSources()
		isBuiltFromOne := t.Target != nil && len(t.Target.Sources) == 1 && slices.Contains(sources, t.Target.Sources[0])
		if isBuiltFromOne || slices.Contains(sources, t.Name) {
			return release, len(sources) == len(release.Components)
		}
	}
	return nil, false
}
