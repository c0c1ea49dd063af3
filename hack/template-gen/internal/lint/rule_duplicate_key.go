package lint

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

var _ = register(Rule{
	Name:        "duplicate-key",
	Severity:    finding.Error,
	Description: "A key that is given twice",
	each:        duplicateKeys,
})

func duplicateKeys(p *project, t *template) (found []*finding.Finding) {
	inDocuments := func(file string, documents []*yaml.Node) (found []*finding.Finding) {
		for _, document := range documents {
			found = append(found, manifest.DuplicateKeys(file, document)...)
		}
		return found
	}
	inSource := func(file *source.YAML) []*finding.Finding {
		found, _ := p.repeatedKeys.Get(file, func() ([]*finding.Finding, error) { return inDocuments(file.File, file.Documents), nil })
		return found
	}
	if t.file != "" {
		found = inDocuments(t.file, t.trace.Documents)
	} else if t.target.IsFile() {
		found = inDocuments(t.name, t.trace.Documents)
		// Before a processor has run, the source may not be YAML.
		if documents, err := pipeline.DecodeTemplate(t.target.Sources[0], p.runner.Result(p.ctx, t.target).Built); err == nil && len(found) > 0 {
			if atSource := inDocuments(t.target.Sources[0], documents); len(atSource) > 0 {
				found = atSource
			}
		}
	}
	for _, graph := range t.trace.Graphs {
		for _, k := range graph.Kustomizations {
			found = append(found, inSource(k.YAML)...)
			for _, ref := range k.Refs {
				// kustomize refuses a resource with a repeated key, unless a patch hides it.
				if file := graph.YAML(k, ref); file != nil && ref.Role != source.Settings && ref.Role != source.Data {
					found = append(found, inSource(file)...)
				}
			}
		}
	}
	return found
}
