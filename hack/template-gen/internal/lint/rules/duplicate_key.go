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

func duplicateKeys(t *project.Template) []*finding.Finding {
	found := duplicateKeysInFile(t)
	for _, file := range t.Trace.Joined {
		found = append(found, project.DuplicateKeysIn(file.Name, file.Documents)...)
	}
	for _, graph := range t.Trace.Graphs {
		for _, k := range graph.Kustomizations {
			found = append(found, t.Project.DuplicateKeys(k.YAML)...)
			for _, ref := range k.Refs {
				// kustomize refuses a resource with a repeated key, unless a patch hides it.
				file := graph.YAML(k, ref)
				if file != nil && ref.Role != source.Settings && ref.Role != source.Data {
					found = append(found, t.Project.DuplicateKeys(file)...)
				}
			}
		}
	}
	return found
}

// duplicateKeysInFile checks a template that is one file, or is made from one file by a processor.
func duplicateKeysInFile(t *project.Template) []*finding.Finding {
	if t.File != "" {
		return project.DuplicateKeysIn(t.File, t.Trace.Documents)
	}
	if !t.Target.IsFile() {
		return nil
	}
	inOutput := project.DuplicateKeysIn(t.Name, t.Trace.Documents)
	if len(inOutput) == 0 {
		return nil
	}
	name, unprocessed := t.Target.Sources[0], t.Project.Runner.Result(t.Project.Ctx, t.Target).Built
	documents, err := unfilled.Decode(name, unprocessed) // it may not be YAML yet
	if inSource := project.DuplicateKeysIn(name, documents); err == nil && len(inSource) > 0 {
		return inSource
	}
	return inOutput
}
