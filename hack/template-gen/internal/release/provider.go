package release

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// configVariable is the environment variable in which the plugin gets provider.config, as JSON.
const configVariable = "TEMPLATE_GEN_PROVIDER_CONFIG"

// providerLabel is the name of the directory in which clusterctl expects a provider's versions.
func providerLabel(cfg *config.Config) (string, error) {
	provider := cfg.Release.Provider
	if !regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`).MatchString(provider.Name) {
		return "", finding.At(cfg.Pos("release", "provider", "name"), "the provider's name cannot be %.60q", provider.Name).
			Then("use lower-case letters, digits and dashes, such as openstack")
	}
	switch kind, err := providerType(cfg); {
	case err != nil:
		return "", err
	case (kind == "core") != (provider.Name == "cluster-api"):
		return "", finding.At(cfg.Pos("release", "provider", "type"), "clusterctl accepts the type core and the name cluster-api only together").Then("change the type or the name")
	case kind == "core":
		return provider.Name, nil
	default:
		return kind + "-" + provider.Name, nil
	}
}

// providerType returns the provider's type as clusterctl spells it in file names.
func providerType(cfg *config.Config) (string, error) {
	given := cfg.Release.Provider.Type
	types := []string{"infrastructure", "bootstrap", "control-plane", "ipam", "runtime-extension", "addon", "core"}
	for _, known := range types {
		if given == known || strings.EqualFold(given, strings.ReplaceAll(known, "-", "")+"Provider") { // as in clusterctl's config
			return known, nil
		}
	}
	return "", finding.At(cfg.Pos("release", "provider", "type"), "the provider's type cannot be %.60q", given).Then("use one of %s", strings.Join(types, ", "))
}

// findPlugin returns the provider's plugin, or nil if the config calls none.
func findPlugin(cfg *config.Config, root string, noExec bool) (*child.Program, error) {
	provider := cfg.Release.Provider
	settings, err := pluginSettings(cfg)
	if settings == "" {
		return nil, err
	}
	plugin := &child.Program{
		Role: "the provider plugin", Command: provider.Plugin, Dir: root, NoExec: noExec,
		Env: []string{configVariable + "=" + settings}, Pos: cfg.Pos("release", "provider", "plugin"),
	}
	if len(plugin.Command) == 0 {
		plugin.Command, plugin.Pos = []string{"template-gen-" + provider.Name}, cfg.Pos("release", "provider", "config")
		plugin.Install = "install it, name another command with provider.plugin, or remove provider.config"
	}
	_, err = plugin.Find()
	return plugin, err
}

// pluginSettings is provider.config as JSON, or "" if it is not set.
func pluginSettings(cfg *config.Config) (string, error) {
	node := &cfg.Release.Provider.Config
	if node.IsZero() || manifest.IsNull(node) {
		return "", nil
	}
	text, err := yaml.Marshal(node)
	if err == nil {
		text, err = jsonyaml.YAMLToJSON(text)
	}
	if err != nil { // the library's message would quote the settings
		return "", finding.At(cfg.Pos("release", "provider", "config"), "the plugin's config cannot be written as JSON").Then("use plain keys and finite numbers")
	}
	return string(text), nil
}
