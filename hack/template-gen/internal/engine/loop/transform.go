package loop

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// transform applies the fields of the kustomization that change objects, in kustomize's order.
func (l layer) transform() error {
	spec := &l.k.Spec
	type config = map[string]any
	// field runs a plugin if a field that has one value is set.
	field := func(name string, isSet bool, plugin string, settings config, fields types.FsSlice) func() error {
		return func() error {
			if !isSet {
				return nil
			}
			return l.runTransformer(l.step(Transformer, name), plugin, settings, fields)
		}
	}
	hasLabels, hasAnnotations := len(spec.Labels)+len(spec.CommonLabels) > 0, len(spec.CommonAnnotations) > 0
	namespace := config{"metadata": config{"namespace": spec.Namespace}}
	prefix, suffix := config{"prefix": spec.NamePrefix}, config{"suffix": spec.NameSuffix}
	labels, annotations := config{"labels": spec.CommonLabels}, config{"annotations": spec.CommonAnnotations}
	return inOrder(
		l.applyMergePatches,
		l.applyPatches,
		field("namespace", spec.Namespace != "", "NamespaceTransformer", namespace, l.tables.Namespace),
		field("namePrefix", spec.NamePrefix != "", "PrefixTransformer", prefix, l.tables.NamePrefix),
		field("nameSuffix", spec.NameSuffix != "", "SuffixTransformer", suffix, l.tables.NameSuffix),
		l.applyLabels,
		field("commonLabels", hasLabels, "LabelTransformer", labels, l.tables.CommonLabels),
		field("commonAnnotations", hasAnnotations, "AnnotationsTransformer", annotations, l.tables.Annotations),
		l.applyJSON6902Patches,
		l.applyReplicas,
		l.applyImages,
		l.applyReplacements,
		l.applyTransformers)
}

func (l layer) applyReplicas() error {
	return each(l.k.Spec.Replicas, func(i int, replica types.Replica) error {
		step := l.entry(Replicas, "replicas", i)
		return l.runTransformer(step, "ReplicaCountTransformer", map[string]any{"replica": replica}, l.tables.Replicas)
	})
}

func (l layer) applyImages() error {
	return each(l.k.Spec.Images, func(i int, image types.Image) error {
		step := l.entry(Images, "images", i)
		return l.runTransformer(step, "ImageTagTransformer", map[string]any{"imageTag": image}, l.tables.Images)
	})
}

func (l layer) applyTransformers() error {
	return l.eachPlugin("transformers", Transformer, func(plugin pluginConfig) error {
		if err := l.applyPlugin(plugin); err != nil {
			return err
		}
		return l.noteTransformer(plugin.step, plugin.origin)
	})
}

func (l layer) applyLabels() error {
	return each(l.k.Spec.Labels, func(i int, entry types.Label) error {
		step := l.entry(Transformer, "labels", i)
		return l.run(step, func() error {
			fields, err := l.tables.ForLabels(entry)
			if err != nil {
				return err
			}
			return l.runTransformer(step, "LabelTransformer", map[string]any{"labels": entry.Pairs}, fields)
		})
	})
}

// runTransformer is the step for a field of the kustomization that a built-in plugin carries out.
func (l layer) runTransformer(step *Step, plugin string, config map[string]any, fields types.FsSlice) error {
	config["fieldSpecs"] = []any{} // the real ones are set directly, which is quicker than through YAML
	return l.runPlugin(step, plugin, func() error { return l.applyTransformer(step, plugin, asConfig(config), fields) })
}

// newTransformer returns a built-in plugin that treats each object by itself, and its list of fields if it has one.
func newTransformer(kind string) (resmap.TransformerPlugin, *[]types.FieldSpec) {
	switch kind {
	case "AnnotationsTransformer":
		plugin := &builtins.AnnotationsTransformerPlugin{}
		return plugin, &plugin.FieldSpecs
	case "LabelTransformer":
		plugin := &builtins.LabelTransformerPlugin{}
		return plugin, &plugin.FieldSpecs
	case "NamespaceTransformer":
		plugin := &builtins.NamespaceTransformerPlugin{}
		return plugin, &plugin.FieldSpecs
	case "PrefixTransformer":
		plugin := &builtins.PrefixTransformerPlugin{}
		return plugin, (*[]types.FieldSpec)(&plugin.FieldSpecs)
	case "SuffixTransformer":
		plugin := &builtins.SuffixTransformerPlugin{}
		return plugin, (*[]types.FieldSpec)(&plugin.FieldSpecs)
	case "ReplicaCountTransformer":
		plugin := &builtins.ReplicaCountTransformerPlugin{}
		return plugin, &plugin.FieldSpecs
	case "ImageTagTransformer":
		plugin := &builtins.ImageTagTransformerPlugin{}
		return plugin, &plugin.FieldSpecs
	case "HashTransformer":
		return builtins.NewHashTransformerPlugin(), nil
	case "ValueAddTransformer":
		return builtins.NewValueAddTransformerPlugin(), nil
	}
	return nil, nil
}

// transformerKey is equal for two uses of a plugin that do the same.
type transformerKey struct{ kind, config, fields string }

func keyOf(kind string, config []byte, fields []types.FieldSpec) transformerKey {
	var text []byte
	for _, field := range fields {
		for _, part := range []string{field.Group, field.Version, field.Kind, field.Path} {
			text = append(append(text, part...), 0)
		}
		if field.CreateIfNotPresent {
			text = append(text, 1)
		}
	}
	return transformerKey{kind, string(config), string(text)}
}

// transforming lets a plugin work on one object.
func transforming(plugin resmap.Transformer) func(*resource.Resource) error {
	return func(object *resource.Resource) error { return plugin.Transform(alone(object)) }
}

// applyTransformer runs a plugin on each object. extra is added to the fields that its config lists.
func (l layer) applyTransformer(step *Step, kind string, config []byte, extra types.FsSlice) error {
	plugin, fields := newTransformer(kind)
	if plugin == nil {
		return fmt.Errorf("kustomize has no built-in transformer %s", kind)
	}
	if err := l.configure(plugin, config); err != nil {
		return err
	}
	op := operation{apply: transforming(plugin)}
	if fields != nil {
		*fields = append(*fields, extra...)
		op.key, op.writes = keyOf(kind, config, *fields), metadataAnd(*fields)
	}
	objects := l.all()
	switch plugin := plugin.(type) {
	case *builtins.ImageTagTransformerPlugin:
		step.Kind = Images
		return l.applyImage(step, plugin)
	case *builtins.LabelTransformerPlugin:
		op.addsLink = true
		if len(plugin.Labels) == 0 {
			return nil
		}
	case *builtins.HashTransformerPlugin:
		return l.addHashes(step)
	case *builtins.AnnotationsTransformerPlugin:
		op.addsLink = true
	case *builtins.ReplicaCountTransformerPlugin:
		step.Kind = Replicas
		objects = l.scaledBy(plugin)
		if len(objects) == 0 {
			return &NoWorkloadError{plugin.Replica.Name, plugin.FieldSpecs}
		}
	case *builtins.NamespaceTransformerPlugin:
		op.writes = op.writes.with([]string{"subjects"})
		if err := l.edit(objects, op, Change{Step: step}); err != nil || plugin.Namespace == "" {
			return err
		}
		return l.checkMoved()
	}
	return l.edit(objects, op, Change{Step: step})
}

// checkMoved fails if a new namespace gave two objects one identity. A chart's objects are not moved.
func (l layer) checkMoved() error {
	if len(l.count) == len(l.objects) {
		return nil
	}
	for _, object := range l.objects {
		isOfChart := object.resource.GetAnnotations()[konfig.HelmGeneratedAnnotation] == "true"
		if l.count[identityOf(object.id)] > 1 && !isOfChart {
			return l.checkDistinct()
		}
	}
	return nil
}

// NoWorkloadError is the error of a replicas entry that matches no object.
type NoWorkloadError struct {
	Name   string
	Fields []types.FieldSpec
}

func (e *NoWorkloadError) Error() string { return fmt.Sprintf("no workload has the name %q", e.Name) }

func (l layer) scaledBy(plugin *builtins.ReplicaCountTransformerPlugin) []int {
	matches := func(id resid.ResId) bool {
		isForKind := func(field types.FieldSpec) bool { return id.IsSelected(&field.Gvk) }
		return id.Name == plugin.Replica.Name && slices.ContainsFunc(plugin.FieldSpecs, isForKind)
	}
	return l.everHaving(matches)
}
