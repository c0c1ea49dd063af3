package rules

import (
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Metadata is the name of the rule.
const Metadata = "metadata"

var _ = register(Rule{
	Name:        Metadata,
	Severity:    finding.Warning,
	Description: "What clusterctl would refuse in metadata.yaml",
})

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
