package trace

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// recordOf returns the record of one version of an object.
func (t *Tracer) recordOf(object *loop.Object) *value {
	if object == nil {
		return nil
	}
	record, _ := t.records.Get(object, func() (*value, error) {
		before := t.recordOf(object.Before)
		return t.afterStep(before, object), nil
	})
	return record
}

func (t *Tracer) afterStep(record *value, object *loop.Object) *value {
	step := object.Step
	w, line := writer{step: step, file: step.Pos.File}, step.Pos.Line
	var source *written
	switch step.Kind {
	case loop.Cleanup:
		return record
	case loop.Resource, loop.MergePatch, loop.JSONPatch:
		if object.Written == nil {
			break
		}
		w.file, line = step.Source.File, object.Written.Line
		switch step.Kind {
		case loop.JSONPatch:
			record = w.applyOperations(record, manifest.Expand(object.Written))
		case loop.MergePatch:
			source = writtenAt(withoutAddress(object.Written))
		default:
			source = writtenAt(object.Written)
		}
	case loop.Generator:
		w.find = inGenerator(step)
	case loop.Replacement:
		if step.Source != nil {
			w.file, line = step.Source.File, object.Written.Line
		}
		w.find = t.inReplacement(object)
	case loop.Reference:
		w.keepsPlace, w.follows = true, t.renameOf(object.From)
	case loop.NameHash, loop.Vars:
		w.keepsPlace = true
	default:
		w.find = inConfig(step.Config)
	}
	return w.update(record, visible(object.Node()), source, line)
}

// withoutAddress drops the fields by which a merge patch only names its object.
func withoutAddress(patch *yaml.Node) *yaml.Node {
	metadata := without(manifest.Get(patch, "metadata"), "name", "namespace")
	return without(with(patch, "metadata", metadata), "apiVersion", "kind")
}

var buildAnnotations = slices.Concat(resource.BuildAnnotations,
	[]string{loop.OriginAnnotation, loop.TransformersAnnotation})

// visible is an object without the annotations that kustomize keeps on it during a build.
func visible(root *yaml.Node) *yaml.Node {
	annotations := manifest.Get(root, "metadata", "annotations")
	if annotations == nil {
		return root
	}
	annotations = without(annotations, buildAnnotations...)
	if len(annotations.Content) == 0 {
		annotations = nil
	}
	return with(root, "metadata", with(manifest.Get(root, "metadata"), "annotations", annotations))
}

// with returns a mapping in which an existing field is replaced, or for nil removed.
func with(mapping *yaml.Node, name string, replacement *yaml.Node) *yaml.Node {
	i := manifest.Index(mapping, name)
	if i < 0 {
		return mapping
	}
	changed := *mapping
	changed.Content = slices.Clone(mapping.Content)
	changed.Content[i+1] = replacement
	if replacement == nil {
		changed.Content = slices.Delete(changed.Content, i, i+2)
	}
	return &changed
}

func without(mapping *yaml.Node, names ...string) *yaml.Node {
	for _, name := range names {
		mapping = with(mapping, name, nil)
	}
	return mapping
}
