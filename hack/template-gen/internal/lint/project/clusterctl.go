package project

import (
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

var clusterctlName = memo.Regexp(`^(cluster-template|clusterclass-|` +
	`(core|infrastructure|bootstrap|control-plane|ipam|runtime-extension|addon)-components)`)

// goesThroughClusterctl tells a template from a manifest that is applied as it is, with a script's ${x} in it.
func (t *Template) goesThroughClusterctl() bool {
	if MatchesAny(t.Project.Settings.Clusterctl, t.Name) {
		return true
	}
	if t.Target != nil && t.Target.Entry.Processor == "envsubst" { // the processor has filled in the variables already
		return false
	}
	release, _ := t.ComponentsOf()
	if release != nil || t.HasClusterctlName() || slices.ContainsFunc(t.Objects, (*Object).isProviderComponent) {
		return true
	}
	mayBeTemplate := t.isGiven || slices.ContainsFunc(t.Objects, (*Object).IsClusterAPI)
	return mayBeTemplate && slices.ContainsFunc(t.Objects, (*Object).hasVariableOutsideScripts)
}

func (o *Object) isProviderComponent() bool {
	return manifest.Get(o.Node, "metadata", "labels", capi.ProviderLabel) != nil
}

func (o *Object) hasVariableOutsideScripts() (has bool) {
	if o.ID.Kind == crd.Kind { // its descriptions are prose
		return false
	}
	manifest.Walk(o.Node, func(at manifest.Path, node *yaml.Node) {
		has = has || placeholder.MayMeanVariable(node.Value) && !o.Value(at).IsScript()
	})
	return has
}

// HasClusterctlName reports whether clusterctl would look for a file of this name in a provider's release.
func (t *Template) HasClusterctlName() bool { return clusterctlName().MatchString(path.Base(t.Name)) }

// Releases returns the providers of the config's release section. With --since, that is today's config.
func (p *Project) Releases() []*config.ProviderRelease {
	releases, _ := p.Setup.Schemas.Config.Releases() // lint does not start with that error
	return releases
}

// ComponentsOf returns the release that has the template among its components, or nil.
// isWhole is false if the release joins further files to the template.
func (t *Template) ComponentsOf() (release *config.ProviderRelease, isWhole bool) {
	for _, release := range t.Project.Releases() {
		sources := release.ComponentSources()
		hasOneSource := t.Target != nil && len(t.Target.Sources) == 1
		if hasOneSource && slices.Contains(sources, t.Target.Sources[0]) || slices.Contains(sources, t.Name) {
			return release, len(sources) == len(release.Components)
		}
	}
	return nil, false
}
