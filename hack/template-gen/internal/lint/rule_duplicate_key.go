package lint

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

var _ = register(Rule{
	Name:        "duplicate-key",
	Severity:    finding.Error,
	Description: "A key that is given twice",
	each:        duplicateKeys,
})

func duplicateKeys(_ *project, t *template) (found []*finding.Finding) {
	check := func(file string, documents []*yaml.Node) {
		for _, document := range documents {
			found = append(found, manifest.DuplicateKeys(file, document)...)
		}
	}
	if t.file != "" {
		check(t.file, t.documents)
	}
	for _, graph := range t.graphs {
		for _, k := range graph.Kustomizations {
			check(k.File, k.Documents)
			for _, ref := range k.Refs {
				// A patch can hide a resource's repeated key from kustomize, which else refuses it.
				if file := graph.YAML(k, ref); file != nil && ref.Role != source.Settings && ref.Role != source.Data {
					check(file.File, file.Documents)
				}
			}
		}
	}
	return found
}
