package rules

import (
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Metadata is the name of the rule.
const Metadata = "metadata"

var _ = register(Rule{
	Name:        Metadata,
	Severity:    finding.Warning,
	Description: "What clusterctl would refuse in metadata.yaml",
	claims:      isMetadata,
	each:        metadataProblems,
})

func isMetadata(t *project.Template) bool {
	hasKind := func(o *project.Object) bool {
		return o.APIVersion == capi.MetadataAPIVersion && o.ID.Kind == "Metadata"
	}
	if len(t.Objects) == 1 && hasKind(t.Objects[0]) {
		return true
	}
	namesFile := func(r *config.ProviderRelease) bool { return r.MetadataFile() == t.Name }
	return slices.ContainsFunc(t.Project.Releases(), namesFile)
}

func metadataProblems(t *project.Template) []*finding.Finding {
	return clusterctl.Release{CheckTypes: CheckTypes}.CheckMetadata(t.File, t.Data)
}

// CheckTypes is the type checker of the schema rule, in the form that package clusterctl takes.
func CheckTypes(node *yaml.Node, goType reflect.Type) (wrong []clusterctl.WrongType) {
	for _, problem := range server.TypeProblems(node, goType) {
		wrong = append(wrong, clusterctl.WrongType{Path: problem.Path, Cause: problem.Cause, Next: problem.Next})
	}
	return wrong
}
