package source

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// pluginConfig holds each field through which one of kustomize's built-in plugins reads.
type pluginConfig struct {
	types.KvPairSources
	Path           string                   `json:"path"`
	Paths          []string                 `json:"paths"`
	Patch          string                   `json:"patch"`
	Patches        string                   `json:"patches"`
	JSONOp         string                   `json:"jsonOp"`
	Replacements   []types.ReplacementField `json:"replacements"`
	TargetFilePath string                   `json:"targetFilePath"`
	ValuesFile     string                   `json:"valuesFile"`
	Repo           string                   `json:"repo"`
}

// PluginRefs lists what the config of a built-in plugin names. Its paths are
// relative to the kustomization that uses the plugin.
func PluginRefs(file string, plugin manifest.Object) ([]Ref, error) {
	var config pluginConfig
	text, err := yaml.Marshal(plugin.Node)
	if err == nil {
		// A field of another type is another plugin's; the rest is still filled in.
		_ = k8syaml.Unmarshal(text, &config)
	}
	f := refFinder{file: file, node: plugin.Node}
	f.addPairSources(config.KvPairSources)
	f.add(Patch, config.Path, "path")
	for i, patch := range config.Paths {
		f.addEither(Patch, patch, "paths", strconv.Itoa(i))
	}
	f.addInline(Patch, config.Patch, "patch")
	f.addInline(Patch, config.Patches, "patches")
	f.addInline(Patch, config.JSONOp, "jsonOp")
	f.addReplacements(config.Replacements)
	f.add(Settings, config.TargetFilePath, "targetFilePath")
	f.add(Settings, config.ValuesFile, "valuesFile")
	if strings.Contains(config.Repo, "://") {
		f.add(Settings, config.Repo, "repo")
	}
	return f.refs, f.err
}

// followPluginDir checks the plugin configs that a kustomization collects for user.
func (w *walk) followPluginDir(user, dir *Kustomization, seen map[string]bool) {
	seen[dir.Dir] = true
	for _, ref := range dir.Refs {
		if base := w.graph.Dir(dir, ref.Value); ref.Inline == nil && base != nil {
			if !seen[base.Dir] {
				w.followPluginDir(user, base, seen)
			}
		} else if file := w.graph.YAML(dir, ref); file != nil {
			w.followPlugins(user, file, true)
		}
	}
}

// followPlugins checks what the plugin configs in a file name. A config that may
// yet be patched can name a file that is not there.
func (w *walk) followPlugins(k *Kustomization, configs *YAML, mayBePatched bool) {
	for _, plugin := range manifest.Objects(configs.Documents) {
		if plugin.APIVersion != "builtin" {
			if !mayBePatched {
				w.fail(finding.At(manifest.PosOf(configs.File, plugin.Node), "%s is not one of kustomize's built-in plugins, and no others are run", plugin.ID).
					Then("use a built-in one (apiVersion: builtin), or a processor"))
			}
			continue
		}
		if plugin.ID.Kind == "HelmChartInflationGenerator" {
			w.needHelm(manifest.PosOf(configs.File, plugin.Node))
		}
		refs, err := PluginRefs(configs.File, plugin)
		if err != nil {
			w.fail(err)
		}
		for _, ref := range refs {
			if !mayBePatched || isRemote(ref.Value, false) || w.files.IsFile(w.graph.name(k, ref.Value)) {
				w.follow(k, ref)
			}
		}
	}
}
