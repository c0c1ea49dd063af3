package source

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// pluginConfig holds each field through which one of kustomize's built-in plugins reads.
type pluginConfig struct {
	Files          []string                 `json:"files"`
	Envs           []string                 `json:"envs"`
	Path           string                   `json:"path"`
	Paths          []string                 `json:"paths"`
	Patch          string                   `json:"patch"`
	Patches        string                   `json:"patches"`
	JSONOp         string                   `json:"jsonOp"`
	Replacements   []types.ReplacementField `json:"replacements"`
	TargetFilePath string                   `json:"targetFilePath"`
}

// PluginRefs lists what the config of a built-in plugin names. Its paths are
// relative to the kustomization that uses the plugin.
func PluginRefs(file string, plugin manifest.Object) ([]Ref, error) {
	var config pluginConfig
	decodeConfig(plugin, &config)
	f := refFinder{file: file, node: plugin.Node}
	switch plugin.ID.Kind {
	case "ConfigMapGenerator", "SecretGenerator":
		f.addPairSources(types.KvPairSources{FileSources: config.Files, EnvSources: config.Envs})
	case "PatchTransformer":
		f.add(Patch, config.Path, "path")
		f.addInline(Patch, config.Patch, "patch")
	case "PatchJson6902Transformer":
		f.add(Patch, config.Path, "path")
		f.addInline(Patch, config.JSONOp, "jsonOp")
	case "PatchStrategicMergeTransformer":
		for i, patch := range config.Paths {
			f.addEither(Patch, patch, "paths", strconv.Itoa(i))
		}
		f.addInline(Patch, config.Patches, "patches")
	case "ReplacementTransformer":
		f.addReplacements(config.Replacements)
	case "ValueAddTransformer":
		f.add(Settings, config.TargetFilePath, "targetFilePath")
	}
	return f.refs, f.err
}

// decodeConfig skips a field of another type, which is another plugin's or fails the build later.
func decodeConfig(plugin manifest.Object, into any) {
	if text, err := yaml.Marshal(plugin.Node); err == nil {
		_ = k8syaml.Unmarshal(text, into)
	}
}

// NotBuiltIn is the error for the config of a plugin that kustomize does not ship.
func NotBuiltIn(pos finding.Pos, plugin manifest.ID) error {
	return finding.At(pos, "%s is not one of kustomize's built-in plugins, and no others are run", plugin).
		Then("use a built-in plugin (apiVersion: builtin), or a processor")
}

// followPluginDir checks the plugin configs that a kustomization collects for user.
func (w *walk) followPluginDir(user, dir *Kustomization, seen map[string]bool) {
	seen[dir.Dir] = true
	for _, ref := range dir.Refs {
		if base := w.Dir(dir, ref.Value); ref.Inline == nil && base != nil {
			if !seen[base.Dir] {
				w.followPluginDir(user, base, seen)
			}
		} else if file := w.YAML(dir, ref); file != nil {
			w.followPlugins(user, file, true)
		}
	}
}

// followPlugins checks what the plugin configs in a file name. A config that may
// yet be patched can name a file that is not there.
func (w *walk) followPlugins(k *Kustomization, configs *YAML, mayBePatched bool) {
	for _, plugin := range manifest.Objects(configs.Documents) {
		if strings.TrimPrefix(plugin.APIVersion, "/") != "builtin" {
			if !mayBePatched && len(plugin.Node.Content) > 0 { // kustomize skips {}
				w.fail(NotBuiltIn(manifest.PosOf(configs.File, plugin.Node), plugin.ID))
			}
			continue
		}
		if plugin.ID.Kind == ChartPlugin {
			var chart Chart
			decodeConfig(plugin, &chart)
			w.followChart(k, chart, manifest.PosOf(configs.File, plugin.Node))
		}
		if plugin.ID.Kind == "ValueAddTransformer" && k.Dir == "." { // its default value is the directory's name
			w.NamesAbsolutePath = true
		}
		refs, err := PluginRefs(configs.File, plugin)
		if err != nil {
			w.fail(err)
		}
		for _, ref := range refs {
			if !mayBePatched || remote.IsHTTP(ref.Value) || w.tree.IsFile(w.name(k, ref.Value)) {
				w.follow(k, ref)
			}
		}
	}
}
