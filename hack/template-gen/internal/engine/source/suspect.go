package source

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Suspect returns what is wrong with a file's form, or nil. kustomize lets some
// of it pass, so it is a reason for a failure, never a failure of its own.
func (y *YAML) Suspect() error {
	if y.Malformed != nil {
		return y.Malformed
	}
	for _, document := range y.Documents {
		if repeated := manifest.DuplicateKeys(y.File, document); len(repeated) > 0 {
			return repeated[0]
		}
		if complexKey := manifest.ComplexKey(y.File, document); complexKey != nil {
			return complexKey
		}
	}
	if conflict := manifest.ConflictMarker(y.File, y.Data); conflict != nil {
		return conflict
	}
	return nil
}

// SuspectAsObjects is Suspect for a file that must hold Kubernetes objects.
func (y *YAML) SuspectAsObjects() error {
	if err := y.Suspect(); err != nil {
		return err
	}
	for _, object := range manifest.Objects(y.Documents) {
		pos := manifest.PosOf(y.File, object.Node)
		switch {
		case object.Node.Kind != yaml.MappingNode:
			return finding.At(pos, "this document is no Kubernetes object").Then("give it apiVersion, kind and metadata, or move it out")
		case len(object.Node.Content) == 0:
			continue
		case object.ID.Kind == "":
			return finding.At(pos, "this object has no kind").Then("add one")
		case object.ID.Name == "":
			return finding.At(pos, "this %s has no metadata.name", object.ID.Kind).Then("add one")
		}
		if empty := emptyItem(object.Node); empty != nil {
			return finding.At(manifest.PosOf(y.File, empty), "a list has an empty item, which kustomize refuses").Then("fill it in, or remove its dash")
		}
	}
	return nil
}

func emptyItem(node *yaml.Node) (empty *yaml.Node) {
	manifest.Walk(node, func(_ manifest.Path, value *yaml.Node) {
		for _, item := range manifest.Items(value) {
			if empty == nil && manifest.IsNull(item) {
				empty = item
			}
		}
	})
	return empty
}
