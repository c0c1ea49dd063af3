package loop

import (
	"cmp"
	"fmt"
	"maps"

	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var generators = map[string]func() resmap.GeneratorPlugin{
	"ConfigMapGenerator": builtins.NewConfigMapGeneratorPlugin,
	"SecretGenerator":    builtins.NewSecretGeneratorPlugin,
	"IAMPolicyGenerator": builtins.NewIAMPolicyGeneratorPlugin,
}

func (l layer) generate() error {
	spec := &l.k.Spec
	fromField := func(field string, index int, kind string, config any) error {
		step := l.entry(Generator, field, index)
		refs := l.k.RefsUnder(l.k.Entry(field, index)...)
		return l.run(step, func() error {
			return l.applyGenerator(pluginConfig{step, kind, asConfig(config), refs, l.configuredHere(kind)})
		})
	}
	for i, args := range spec.ConfigMapGenerator {
		args.Options = l.withGlobalOptions(args.Options)
		if err := fromField("configMapGenerator", i, "ConfigMapGenerator", args); err != nil {
			return err
		}
	}
	for i, args := range spec.SecretGenerator {
		args.Options = l.withGlobalOptions(args.Options)
		if err := fromField("secretGenerator", i, "SecretGenerator", args); err != nil {
			return err
		}
	}
	for i, chart := range l.k.Charts() {
		chart.Namespace = cmp.Or(chart.Namespace, spec.Namespace, l.helmNamespace)
		if err := fromField("helmCharts", i, source.ChartPlugin, chart); err != nil {
			return err
		}
	}
	return l.eachPlugin("generators", Generator, l.applyGenerator)
}

// withGlobalOptions merges into a copy, since the kustomization is shared.
func (l layer) withGlobalOptions(local *types.GeneratorOptions) *types.GeneratorOptions {
	if local != nil {
		own := *local
		own.Labels, own.Annotations = maps.Clone(local.Labels), maps.Clone(local.Annotations)
		local = &own
	}
	return types.MergeGlobalOptionsIntoLocal(local, l.k.Spec.GeneratorOptions)
}

func (l layer) applyGenerator(config pluginConfig) error {
	config.step.Files = map[string]*tree.File{}
	for _, ref := range config.refs {
		if ref.Role == source.Data {
			config.step.Files[ref.Value], _ = l.graph.Open(l.k, ref.Value) // the generator reports an error
		}
	}
	generated, err := cached(l.cache, generatorKey(config), func() ([]*content, error) {
		objects, err := l.runGenerator(config)
		if err != nil {
			return nil, err
		}
		if err := objects.AddOriginAnnotation(config.origin); err != nil {
			return nil, err
		}
		return slice.Map(objects.Resources(), newContent), nil
	})
	if err != nil {
		return err
	}
	return each(generated, func(_ int, object *content) error { return l.absorb(config.step, object) })
}

// generatorKey is equal for generators that have the same config and read the same bytes.
func generatorKey(config pluginConfig) any {
	if config.origin != nil || config.kind == source.ChartPlugin {
		return nil
	}
	type generatorKey string
	key := config.kind + string(config.text)
	for _, ref := range config.refs {
		file := config.step.Files[ref.Value]
		if file == nil {
			return nil
		}
		key += string(file.Digest[:])
	}
	return generatorKey(key)
}

func (l layer) runGenerator(config pluginConfig) (resmap.ResMap, error) {
	if config.kind == source.ChartPlugin {
		return l.runHelm(config.text)
	}
	create := generators[config.kind]
	if create == nil {
		return nil, fmt.Errorf("kustomize has no built-in generator %s", config.kind)
	}
	plugin := create()
	if err := l.configure(plugin, config.text); err != nil {
		return nil, err
	}
	return plugin.Generate()
}

// absorb adds a generated object, or by its behavior merges it into an object that is there.
func (l layer) absorb(step *Step, generated *content) error {
	matches := l.named(generated.id)
	behavior := generated.resource.Behavior()
	updates := behavior == types.BehaviorMerge || behavior == types.BehaviorReplace
	name := fmt.Sprintf("%s %q", generated.id.Kind, generated.id.Name)
	switch {
	case len(matches) == 0 && !updates:
		return l.add(&Object{content: generated, Change: Change{Step: step}})
	case len(matches) == 0:
		return fmt.Errorf("it has `behavior: %s`, but the build has no %s yet", behavior, name)
	case len(matches) > 1:
		return fmt.Errorf("%d objects have or had the name %s", len(matches), name)
	case !updates:
		return fmt.Errorf("the build has %s already, so it needs `behavior: merge` or `behavior: replace`", name)
	}
	absorbing := operation{key: generated, writes: paths{}, isPatch: true}
	absorbing.apply = func(old *resource.Resource) error {
		both := alone(old)
		if err := both.AbsorbAll(alone(generated.draft(nil))); err != nil {
			return err
		}
		*old = *both.GetByIndex(0)
		return nil
	}
	return l.edit(matches, absorbing, Change{Step: step})
}
