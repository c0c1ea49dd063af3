package release

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// configVariable is the environment variable in which the plugin gets provider.config, as JSON.
const configVariable = "TEMPLATE_GEN_PROVIDER_CONFIG"

// provider is one provider of a release, and what goes into its directory.
type provider struct {
	settings *config.ProviderRelease
	kind     clusterctl.ProviderType
	label    string // the directory in which clusterctl expects its versions
	values   vars.Values
	plugin   *child.Program // nil for none
	config   string         // provider.config as JSON, or "" if it is not set

	assets   []*asset // sorted by name
	metadata *asset
	warnings []*finding.Finding // of the last check
}

// providersOf reads the providers of a config, and finds their plugins.
func providersOf(project *plan.Plan, options Options) ([]*provider, error) {
	releases, err := project.Config.Releases()
	if err != nil {
		return nil, err
	}
	var providers []*provider
	for _, settings := range releases {
		p := &provider{settings: settings}
		if err := p.identify(); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(providers, func(other *provider) bool { return other.label == p.label }) {
			return nil, finding.At(settings.Pos(), "providers lists %s twice", p.label).
				Then("change the name or the type of one")
		}
		if err := cmp.Or(p.setValues(options), p.findPlugin(project.Tree.Root(), options.NoExec)); err != nil {
			return nil, err
		}
		providers = append(providers, p)
	}
	return providers, nil
}

// identify sets the provider's type and its label.
func (p *provider) identify() error {
	given, typePos := p.settings.Provider, p.settings.Pos("provider", "type")
	p.kind = clusterctl.ProviderTypeOf(given.Type)
	switch {
	case len(validation.IsDNS1123Subdomain(given.Name)) > 0:
		return finding.At(p.settings.Pos("provider", "name"), "the provider's name cannot be %.60q", given.Name).
			Then("use lower-case letters, digits and dashes, such as openstack")
	case p.kind == "":
		return finding.At(typePos, "the provider's type cannot be %.60q", given.Type).
			Then("use one of %s", clusterctl.ProviderTypes)
	case (p.kind == clusterctl.Core) != (given.Name == "cluster-api"):
		return finding.At(typePos, "clusterctl accepts the type core and the name cluster-api only together").
			Then("change the type or the name")
	case p.kind == clusterctl.Core:
		p.label = given.Name
	default:
		p.label = string(p.kind) + "-" + given.Name
	}
	return nil
}

// setValues sets every value but the version.
func (p *provider) setValues(options Options) error {
	if _, given := p.settings.Values[versionKey]; given {
		at := p.settings.Pos("values", versionKey)
		return finding.At(at, "the value %s is reserved for the version of the release", versionKey).
			Then("give this value another name")
	}
	p.values = vars.Merge(vars.Values(p.settings.Values), options.Values, vars.Typed(options.Set))
	if options.Registry != "" {
		p.values = vars.Merge(p.values, vars.Typed(map[string]string{registryKey: options.Registry}))
	}
	return nil
}

// findPlugin sets the provider's plugin, if the config has settings for one.
func (p *provider) findPlugin(root string, noExec bool) error {
	given, configPos := p.settings.Provider, p.settings.Pos("provider", "config")
	if given.Config.IsZero() || manifest.IsNull(&given.Config) {
		return nil
	}
	text, err := yaml.Marshal(&given.Config)
	if err == nil {
		text, err = jsonyaml.YAMLToJSON(text)
	}
	if err != nil { // the library's message would quote the settings
		return finding.At(configPos, "the plugin's config cannot be written as JSON").
			Then("use plain keys and finite numbers")
	}
	p.config = string(text)
	p.plugin = &child.Program{
		Role: "the provider plugin", Command: given.Plugin, Dir: root, NoExec: noExec,
		Env: []string{configVariable + "=" + p.config}, Pos: p.settings.Pos("provider", "plugin"),
	}
	if len(given.Plugin) == 0 {
		p.plugin.Command, p.plugin.Pos = []string{"template-gen-" + given.Name}, configPos
		p.plugin.Install = "install it, name another command with provider.plugin, or remove provider.config"
	}
	_, err = p.plugin.Find()
	return err
}
