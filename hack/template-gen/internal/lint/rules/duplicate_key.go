package rules

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const duplicateKeyRule = "duplicate-key"

var _ = register(Rule{
	Name:        duplicateKeyRule,
	Severity:    finding.Error,
	Description: "A key that is given twice",
	each:        duplicateKeys,
})

// hasGluedObjects looks at a template that is not built by kustomize, which refuses such a file.
func hasGluedObjects(t *project.Template) bool {
	return len(t.Trace.Graphs) == 0 && slices.ContainsFunc(t.Trace.Documents, func(document *yaml.Node) bool {
		return manifest.GluedSeparator("", document) != nil
	})
}

func duplicateKeys(t *project.Template) (found []*finding.Finding) {
	if t.File != "" {
		found = project.DuplicateKeysIn(t.File, t.Trace.Documents)
	} else if t.Target.IsFile() {
		found = project.DuplicateKeysIn(t.Name, t.Trace.Documents)
		// Before a processor has run, the source may not be YAML.
		documents, err := unfilled.Decode(t.Target.Sources[0], t.Project.Runner.Result(t.Project.Ctx, t.Target).Built)
		if err == nil && len(found) > 0 {
			if atSource := project.DuplicateKeysIn(t.Target.Sources[0], documents); len(atSource) > 0 {
				found = atSource
			}
		}
	}
	for _, file := range t.Trace.Joined {
		found = append(found, project.DuplicateKeysIn(file.Name, file.Documents)...)
	}
	for _, graph := range t.Trace.Graphs {
		for _, k := range graph.Kustomizations {
			found = append(found, t.Project.DuplicateKeys(k.YAML)...)
			for _, ref := range k.Refs {
				// kustomize refuses a resource with a repeated key, unless a patch hides it.
				if file := graph.YAML(k, ref); file != nil && ref.Role != source.Settings && ref.Role != source.Data {
					found = append(found, t.Project.DuplicateKeys(file)...)
				}
			}
		}
	}
	return found
}
