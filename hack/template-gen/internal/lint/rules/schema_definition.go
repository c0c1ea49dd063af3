package rules

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// withDefinition adds a note with the file of the CRD. If the CRD itself is at fault, it moves the finding there.
func withDefinition(f *finding.Finding, o *project.Object, problem server.Problem) *finding.Finding {
	version := o.Template.Server.VersionOf(o.Manifest())
	if version == nil || version.Definition.Pos.File == "" {
		return f
	}
	definition := version.Definition.Pos
	key, bound := server.MisfitBound(version, problem.Path)
	if key == nil || definition.Line == 0 || !strings.HasPrefix(problem.Cause, server.BoundMisfit) {
		return f.Noting(finding.Pos{File: definition.File}, "checked against the CRD of %s", version.Definition.Kind)
	}
	moved := finding.At(manifest.PosOf(definition.File, bound),
		"the %s of %s does not fit the field's format, so the API server refuses every value",
		key.Value, project.FieldName(o.Manifest(), problem.Path))
	moved.Severity = f.Severity
	return moved.Marking(bound.Value).Noting(f.Pos, "a template sets the field").
		Then("bring the %s within the format's range, or use the format int64", key.Value)
}
