package loop

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/ifc"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var (
	dependencies = provider.NewDefaultDepProvider()
	factory      = resmap.NewFactory(dependencies.GetResourceFactory())
)

// configure sets a plugin up as kustomize does: from its config as YAML text.
func (l layer) configure(plugin resmap.Configurable, config []byte) error {
	return plugin.Config(helpersFor(l.loader(), types.DisabledPluginConfig()), config)
}

func helpersFor(files ifc.Loader, config *types.PluginConfig) *resmap.PluginHelpers {
	return resmap.NewPluginHelpers(files, dependencies.GetFieldValidator(), factory, config)
}

// asConfig returns the config for a plugin that a field of the kustomization sets up.
func asConfig(value any) []byte {
	config, err := k8syaml.Marshal(value)
	if err != nil {
		panic(err) // run makes it the step's error
	}
	return config
}

// loader gives plugins the files that a kustomization may read.
type loader struct {
	graph *source.Graph
	k     *source.Kustomization
}

func (l layer) loader() loader { return loader{l.graph, l.k} }

func (l loader) Load(name string) ([]byte, error) {
	file, err := l.graph.Open(l.k, name)
	if err != nil {
		return nil, err
	}
	return file.Data, nil
}

func (l loader) Root() string                 { return l.graph.Abs(l.k.Dir) }
func (loader) Repo() string                   { return "" }
func (loader) New(string) (ifc.Loader, error) { return nil, errors.ErrUnsupported }
func (loader) Cleanup() error                 { return nil }

// pluginConfig is one object under generators, transformers or validators.
type pluginConfig struct {
	step   *Step
	kind   string
	text   []byte
	refs   []source.Ref
	origin *resource.Origin
}

// eachPlugin builds the configs that a field lists, and runs a step for each.
func (l layer) eachPlugin(field string, kind Kind, apply func(pluginConfig) error) error {
	refs := l.k.RefsUnder(field)
	if len(refs) == 0 {
		return nil
	}
	isInline := func(ref source.Ref) bool { return ref.Inline != nil }
	inline, named := slice.Filter(refs, isInline), slice.Without(refs, isInline)
	configs := l
	configs.state = newState()
	for _, ref := range slices.Concat(inline, named) {
		if err := configs.addResource(ref); err != nil {
			return err
		}
	}
	l.Log.add(configs.Log)
	return each(configs.objects, func(_ int, object *Object) error {
		step := &Step{Kind: kind, Kustomization: l.k, Field: field, Pos: object.Origin(), Config: object.Node()}
		if object.Before == nil && object.Written != nil {
			step.Config = object.Written
		}
		return l.run(step, func() error {
			config, err := configOf(step, object)
			if err != nil {
				return err
			}
			return apply(config)
		})
	})
}

func configOf(step *Step, object *Object) (config pluginConfig, err error) {
	config = pluginConfig{step: step, kind: object.id.Kind}
	if object.id.Group != "" || object.id.Version != konfig.BuiltinPluginApiVersion {
		return config, source.NotBuiltIn(step.Pos, manifest.NewObject(object.Node()).ID)
	}
	config.text, err = object.resource.AsYAML()
	if err == nil {
		config.refs, err = source.PluginRefs(step.Pos.File, manifest.NewObject(step.Config))
	}
	if err == nil {
		config.origin, err = resource.OriginFromCustomPlugin(object.resource)
	}
	return config, err
}

// applyPlugin runs the transformer that a config names.
func (l layer) applyPlugin(config pluginConfig) error {
	step := config.step
	switch config.kind {
	case "PatchTransformer", "PatchJson6902Transformer", "PatchStrategicMergeTransformer":
		return l.applyPatchPlugin(config)
	case "ReplacementTransformer":
		return l.applyReplacementPlugin(config)
	case "PrefixSuffixTransformer":
		return each([]string{"PrefixTransformer", "SuffixTransformer"}, func(_ int, kind string) error {
			return l.applyTransformer(step, kind, config.text, nil)
		})
	}
	return l.applyTransformer(step, config.kind, config.text, nil)
}

// validate runs the transformers under validators, which may change nothing but one label.
func (l layer) validate() error {
	return l.eachPlugin("validators", Transformer, func(config pluginConfig) error {
		if !l.keepsLayout { // a new order of keys counts as a change
			return errNeedsLayout
		}
		before := slices.Clone(l.objects)
		if err := l.applyPlugin(config); err != nil {
			return err
		}
		if !slices.EqualFunc(before, l.objects, isOnlyValidated) {
			return fmt.Errorf("a validator may not change objects, and this %s does", config.kind)
		}
		return nil
	})
}

// isOnlyValidated reports whether an object is the same as before, but for the label that a validator may add.
func isOnlyValidated(before, now *Object) bool {
	after := now.draft(metadataOnly)
	labels := after.GetLabels()
	if _, isLabelled := labels[konfig.ValidatedByLabelKey]; isLabelled {
		delete(labels, konfig.ValidatedByLabelKey)
		if after.SetLabels(labels) != nil {
			return false
		}
	}
	return sameNode(before.Node(), after.YNode())
}
