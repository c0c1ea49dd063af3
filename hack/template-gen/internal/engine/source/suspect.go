package source

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Suspect returns what is wrong with a file's YAML, or nil. kustomize accepts some
// of these faults, so use it only to explain a build that has failed.
func (y *YAML) Suspect() error {
	if y.Malformed != nil {
		return y.Malformed
	}
	for _, document := range y.Documents {
		if err := SuspectKey(y.File, document); err != nil {
			return err
		}
	}
	if conflict := manifest.ConflictMarker(y.File, y.Data); conflict != nil {
		return conflict
	}
	return nil
}

// SuspectKey returns what is wrong with the first key that JSON cannot hold, or nil.
// kustomize meets such a key only when it prints the object, long after reading it.
func SuspectKey(file string, node *yaml.Node) (err error) {
	if repeated := manifest.DuplicateKeys(file, node); len(repeated) > 0 {
		return repeated[0]
	}
	if complexKey := manifest.ComplexKey(file, node); complexKey != nil {
		return complexKey
	}
	manifest.Walk(node, func(at manifest.Path, mapping *yaml.Node) {
		for key := range manifest.Fields(mapping) {
			if err == nil && len(at) > 0 {
				err = checkIsString(file, key)
			}
		}
	})
	return err
}

var otherTypes = map[string]string{
	"!!int": "a number", "!!float": "a number", "!!bool": "a boolean", "!!null": "null", "!!timestamp": "a date",
}

func checkIsString(file string, key *yaml.Node) error {
	kind, isOther := otherTypes[key.ShortTag()]
	if !isOther {
		return nil
	}
	pos := manifest.PosOf(file, key)
	return finding.At(pos, "YAML reads the key %.60s as %s, and a key must be a string", key.Value, kind).
		Marking(key.Value).Then("quote the key: %.60q", key.Value)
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
			return finding.At(pos, "this document is not a Kubernetes object").
				Then("give it apiVersion, kind and metadata, or move it to another file")
		case len(object.Node.Content) == 0:
			continue
		case object.ID.Kind == "":
			return finding.At(pos, "this object has no kind").Then("add a kind")
		case object.ID.Name == "":
			return finding.At(pos, "this %s has no metadata.name", object.ID.Kind).Then("add a name")
		}
	}
	return nil
}
