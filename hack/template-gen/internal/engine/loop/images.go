package loop

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/filters/imagetag"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

const probeName = "probe.invalid/probe"

func (l layer) applyImage(step *Step, plugin *builtins.ImageTagTransformerPlugin) error {
	// An entry may give the tag that is there already. A probe with a new name shows whether it matches.
	probe := types.Image{Name: plugin.ImageTag.Name, NewName: probeName}
	setting, probing := settingImage(plugin.ImageTag, plugin.FieldSpecs), settingImage(probe, plugin.FieldSpecs)
	matched := 0
	for i, object := range l.objects {
		if object.id.Kind == "CustomResourceDefinition" {
			continue // kustomize skips them
		}
		next, err := l.after(object.content, setting(object))
		if err != nil {
			return &Failure{Object: object, Err: err}
		}
		if matched == 0 {
			probed, err := l.after(object.content, probing(object))
			if err == nil && probed != object.content && holdsProbe(probed.Node()) {
				matched++
			}
		}
		l.put(i, next, Change{Step: step})
	}
	l.noteSelection(step, step.Pos, types.Selector{ResId: resid.ResId{Name: probe.Name}}, matched)
	return nil
}

// settingImage returns the operation for an object. Besides the listed fields,
// kustomize searches all of an object for containers, which most objects lack.
func settingImage(image types.Image, fields []types.FieldSpec) func(*Object) operation {
	type imageKey struct {
		image  types.Image
		fields transformerKey
	}
	key, listed := imageKey{image, keyOf("", nil, fields)}, metadataAnd(fields)
	plugin := builtins.ImageTagTransformerPlugin{ImageTag: image, FieldSpecs: fields}
	return func(object *Object) operation {
		if hasContainers(object.Node()) {
			return operation{key: key, apply: transforming(&plugin)}
		}
		return operation{key: key, writes: listed, apply: func(draft *resource.Resource) error {
			return draft.ApplyFilter(imagetag.Filter{ImageTag: image, FsSlice: fields})
		}}
	}
}

func hasContainers(node *yaml.Node) bool {
	isKey := node.Value == "containers" || node.Value == "initContainers"
	return isKey || slices.ContainsFunc(node.Content, hasContainers)
}

func holdsProbe(node *yaml.Node) bool {
	return strings.HasPrefix(node.Value, probeName) || slices.ContainsFunc(node.Content, holdsProbe)
}
