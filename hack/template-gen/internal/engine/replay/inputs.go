package replay

import (
	"maps"
	"strconv"

	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

func (r *run) resourceSteps(k *source.Kustomization) []*Step {
	var steps []*Step
	for _, ref := range k.Refs {
		if ref.Role != source.Resource {
			continue
		}
		step := &Step{Kind: Resource, Pos: ref.Pos, Source: r.graph.YAML(k, ref), apply: foreign}
		load := func() (resmap.ResMap, error) { return factory.NewResMapFromBytes(step.Source.Data) }
		base := r.graph.Dir(k, ref.Value)
		if base != nil {
			step.Kind, load = Base, func() (resmap.ResMap, error) { return r.base(base) }
		}
		if base != nil || step.Source != nil {
			step.apply = func(objects resmap.ResMap) error {
				loaded, err := load()
				if err != nil {
					return err
				}
				return objects.AppendAll(loaded)
			}
		}
		steps = append(steps, step)
	}
	return steps
}

func (r *run) componentSteps(k *source.Kustomization) []*Step {
	var steps []*Step
	for _, ref := range k.Refs {
		if ref.Role != source.Component {
			continue
		}
		step := &Step{Kind: Base, Pos: ref.Pos, apply: foreign}
		if component := r.graph.Dir(k, ref.Value); component != nil {
			step.apply = func(objects resmap.ResMap) error {
				if err := r.apply(component, objects); err != nil {
					return err
				}
				return checkDistinct(objects)
			}
		}
		steps = append(steps, step)
	}
	return steps
}

func (r *run) generatorSteps(k *source.Kustomization) []*Step {
	var steps []*Step
	for i, args := range k.Spec.ConfigMapGenerator {
		args.Options = withGlobalOptions(args.Options, k)
		step := entryStep(Generator, k, "configMapGenerator", strconv.Itoa(i))
		step.apply = r.generating(k, builtins.NewConfigMapGeneratorPlugin(), args)
		steps = append(steps, step)
	}
	for i, args := range k.Spec.SecretGenerator {
		args.Options = withGlobalOptions(args.Options, k)
		step := entryStep(Generator, k, "secretGenerator", strconv.Itoa(i))
		step.apply = r.generating(k, builtins.NewSecretGeneratorPlugin(), args)
		steps = append(steps, step)
	}
	if len(k.Spec.HelmCharts) > 0 {
		steps = append(steps, &Step{Kind: Generator, Pos: k.Pos("helmCharts"), apply: foreign})
	}
	return append(steps, r.pluginSteps(k, "generators")...)
}

// withGlobalOptions merges into a copy, since the kustomization is shared.
func withGlobalOptions(local *types.GeneratorOptions, k *source.Kustomization) *types.GeneratorOptions {
	if local != nil {
		own := *local
		own.Labels, own.Annotations = maps.Clone(local.Labels), maps.Clone(local.Annotations)
		local = &own
	}
	return types.MergeGlobalOptionsIntoLocal(local, k.Spec.GeneratorOptions)
}

// checkDistinct fails if a patch gave two objects one identity. The library's own
// check is quadratic, and is run only for its error.
func checkDistinct(objects resmap.ResMap) error {
	seen := map[[3]string]bool{}
	for _, id := range objects.AllIds() {
		key := [3]string{id.Gvk.String(), id.EffectiveNamespace(), id.Name}
		if seen[key] {
			return resmap.New().AppendAll(objects)
		}
		seen[key] = true
	}
	return nil
}
