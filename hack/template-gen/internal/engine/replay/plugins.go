package replay

import (
	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

var generators = map[string]func() resmap.GeneratorPlugin{
	"ConfigMapGenerator": builtins.NewConfigMapGeneratorPlugin,
	"SecretGenerator":    builtins.NewSecretGeneratorPlugin,
}

var transformers = map[string]func() resmap.TransformerPlugin{
	"AnnotationsTransformer":         builtins.NewAnnotationsTransformerPlugin,
	"ImageTagTransformer":            builtins.NewImageTagTransformerPlugin,
	"LabelTransformer":               builtins.NewLabelTransformerPlugin,
	"NamespaceTransformer":           builtins.NewNamespaceTransformerPlugin,
	"PatchJson6902Transformer":       builtins.NewPatchJson6902TransformerPlugin,
	"PatchStrategicMergeTransformer": builtins.NewPatchStrategicMergeTransformerPlugin,
	"PatchTransformer":               builtins.NewPatchTransformerPlugin,
	"PrefixTransformer":              builtins.NewPrefixTransformerPlugin,
	"ReplacementTransformer":         builtins.NewReplacementTransformerPlugin,
	"ReplicaCountTransformer":        builtins.NewReplicaCountTransformerPlugin,
	"SuffixTransformer":              builtins.NewSuffixTransformerPlugin,
	"ValueAddTransformer":            builtins.NewValueAddTransformerPlugin,
}

// pluginSteps gives a step for each plugin config under generators or transformers.
func (r *run) pluginSteps(k *source.Kustomization, field string) []*Step {
	var steps []*Step
	for _, ref := range k.Refs {
		if ref.Field[0] != field {
			continue
		}
		configs := r.graph.YAML(k, ref)
		if configs == nil { // a directory of configs, or a URL
			steps = append(steps, &Step{Kind: Transformer, Pos: ref.Pos, apply: foreign})
			continue
		}
		for _, config := range manifest.Objects(configs.Documents) {
			steps = append(steps, r.pluginStep(k, configs.File, config))
		}
	}
	return steps
}

func (r *run) pluginStep(k *source.Kustomization, file string, config manifest.Object) *Step {
	step := &Step{Kind: Transformer, Pos: manifest.PosOf(file, config.Node), Config: config.Node, apply: foreign}
	text, err := yaml.Marshal(config.Node)
	if err != nil {
		return step
	}
	if create := generators[config.ID.Kind]; create != nil {
		step.Kind, step.apply = Generator, r.generating(k, create(), text)
	} else if create := transformers[config.ID.Kind]; create != nil {
		step.apply = r.transforming(k, create(), text)
	}

	refs, _ := source.PluginRefs(file, config) // package source has reported any error
	var patch struct{ Target *types.Selector }
	switch kind := config.ID.Kind; {
	case kind == "ReplacementTransformer" && len(refs) == 0:
		step.Kind = Replacement
	case len(refs) == 1 && refs[0].Role == source.Patch:
		if step.Source = r.graph.YAML(k, refs[0]); kind == "ReplacementTransformer" {
			step.Kind = Replacement
		} else if k8syaml.Unmarshal(text, &patch) == nil {
			step.Kind, step.Target = patchKind(step.Source), patch.Target
		}
	}
	return step
}
