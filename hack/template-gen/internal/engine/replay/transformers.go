package replay

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

// kustomize keeps its tables of fields to itself. The one for namespaces is whole
// here. The others cover an object's own metadata, and leave out what it does to
// selectors and pod templates.
var (
	namespaceFields = []types.FieldSpec{
		{Gvk: resid.Gvk{Kind: "Namespace"}, Path: "metadata/name", CreateIfNotPresent: true},
		{Gvk: resid.Gvk{Group: "apiregistration.k8s.io", Kind: "APIService"}, Path: "spec/service/namespace", CreateIfNotPresent: true},
		{Gvk: resid.Gvk{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}, Path: "spec/conversion/webhook/clientConfig/service/namespace"},
	}
	nameFields       = []types.FieldSpec{{Path: "metadata/name"}}
	labelFields      = []types.FieldSpec{{Path: "metadata/labels", CreateIfNotPresent: true}}
	annotationFields = []types.FieldSpec{{Path: "metadata/annotations", CreateIfNotPresent: true}}
	replicaFields    = []types.FieldSpec{{Path: "spec/replicas", CreateIfNotPresent: true}}
)

func (r *run) transformerSteps(k *source.Kustomization) []*Step {
	return slices.Concat(r.mergePatchSteps(k), r.patchSteps(k), r.metadataSteps(k), r.json6902Steps(k), r.valueSteps(k), r.pluginSteps(k, "transformers"))
}

func (r *run) mergePatchSteps(k *source.Kustomization) []*Step {
	var steps []*Step
	for i, patch := range k.Spec.PatchesStrategicMerge {
		step := entryStep(MergePatch, k, "patchesStrategicMerge", strconv.Itoa(i))
		if ref, found := k.RefAt("patchesStrategicMerge", strconv.Itoa(i)); found {
			step.Source = r.graph.YAML(k, ref)
		}
		if step.Source != nil && step.Source.Malformed == nil && len(step.Source.Documents) == 0 {
			continue // kustomize takes all the entries as one patch, which an empty file adds nothing to
		}
		step.apply = r.transforming(k, builtins.NewPatchStrategicMergeTransformerPlugin(), map[string]any{"paths": []types.PatchStrategicMerge{patch}})
		steps = append(steps, step)
	}
	return steps
}

func (r *run) patchSteps(k *source.Kustomization) []*Step {
	var steps []*Step
	for i, patch := range k.Spec.Patches {
		step := entryStep(MergePatch, k, "patches", strconv.Itoa(i))
		step.Source, step.Target = r.yamlAt(k, "patches", i, "path", "patch"), patch.Target
		if step.Kind = patchKind(step.Source); k.IsAddon {
			step.Pos.File = step.Source.File
		}
		step.apply = r.transforming(k, builtins.NewPatchTransformerPlugin(), patch)
		if patch.Patch == "" { // a path and a selector need not travel through YAML
			plugin := &builtins.PatchTransformerPlugin{Path: patch.Path, Target: patch.Target, Options: patch.Options}
			step.apply = r.transforming(k, plugin, []byte(nil))
		}
		steps = append(steps, step)
	}
	return steps
}

func patchKind(patch *source.YAML) Kind {
	if patch != nil && len(patch.Documents) > 0 && patch.Documents[0].Kind == yaml.SequenceNode {
		return JSONPatch
	}
	return MergePatch
}

func (r *run) json6902Steps(k *source.Kustomization) []*Step {
	var steps []*Step
	for i, patch := range k.Spec.PatchesJson6902 {
		step := entryStep(JSONPatch, k, "patchesJson6902", strconv.Itoa(i))
		step.Source, step.Target = r.yamlAt(k, "patchesJson6902", i, "path", "patch"), patch.Target
		step.apply = r.transforming(k, builtins.NewPatchJson6902TransformerPlugin(), map[string]any{"target": patch.Target, "path": patch.Path, "jsonOp": patch.Patch})
		steps = append(steps, step)
	}
	return steps
}

func (r *run) transformerStep(k *source.Kustomization, plugin resmap.TransformerPlugin, config map[string]any, fields []types.FieldSpec, field ...string) *Step {
	step := entryStep(Transformer, k, field...)
	config["fieldSpecs"] = fields
	step.apply = r.transforming(k, plugin, config)
	return step
}

func (r *run) metadataSteps(k *source.Kustomization) []*Step {
	var steps []*Step
	spec := &k.Spec
	if spec.Namespace != "" {
		config := map[string]any{"metadata": types.ObjectMeta{Namespace: spec.Namespace}}
		steps = append(steps, r.transformerStep(k, builtins.NewNamespaceTransformerPlugin(), config, namespaceFields, "namespace"))
	}
	if spec.NamePrefix != "" {
		steps = append(steps, r.transformerStep(k, builtins.NewPrefixTransformerPlugin(), map[string]any{"prefix": spec.NamePrefix}, nameFields, "namePrefix"))
	}
	if spec.NameSuffix != "" {
		steps = append(steps, r.transformerStep(k, builtins.NewSuffixTransformerPlugin(), map[string]any{"suffix": spec.NameSuffix}, nameFields, "nameSuffix"))
	}
	for i, label := range spec.Labels {
		fields := slices.Concat(label.FieldSpecs, labelFields)
		steps = append(steps, r.transformerStep(k, builtins.NewLabelTransformerPlugin(), map[string]any{"labels": label.Pairs}, fields, "labels", strconv.Itoa(i)))
	}
	if len(spec.CommonLabels) > 0 {
		steps = append(steps, r.transformerStep(k, builtins.NewLabelTransformerPlugin(), map[string]any{"labels": spec.CommonLabels}, labelFields, "commonLabels"))
	}
	if len(spec.CommonAnnotations) > 0 {
		config := map[string]any{"annotations": spec.CommonAnnotations}
		steps = append(steps, r.transformerStep(k, builtins.NewAnnotationsTransformerPlugin(), config, annotationFields, "commonAnnotations"))
	}
	return steps
}

func (r *run) valueSteps(k *source.Kustomization) []*Step {
	var steps []*Step
	for i, replica := range k.Spec.Replicas {
		steps = append(steps, r.transformerStep(k, builtins.NewReplicaCountTransformerPlugin(), map[string]any{"replica": replica}, replicaFields, "replicas", strconv.Itoa(i)))
	}
	for i, image := range k.Spec.Images {
		steps = append(steps, r.transformerStep(k, builtins.NewImageTagTransformerPlugin(), map[string]any{"imageTag": image}, nil, "images", strconv.Itoa(i)))
	}
	for i, replacement := range k.Spec.Replacements {
		step := entryStep(Replacement, k, "replacements", strconv.Itoa(i))
		step.Source = r.yamlAt(k, "replacements", i, "path")
		step.apply = r.transforming(k, builtins.NewReplacementTransformerPlugin(), map[string]any{"replacements": []types.ReplacementField{replacement}})
		steps = append(steps, step)
	}
	return steps
}
