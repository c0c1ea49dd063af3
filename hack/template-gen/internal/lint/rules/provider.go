package rules

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/e2e"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Components is the name of the rule. Package lint gives it to the errors of the components' build.
const Components = "components"

var _ = register(Rule{
	Name:        Components,
	Severity:    finding.Warning,
	Description: "Components of the release that do not build",
})

// CheckFile runs the rules that fit a file. A provider's metadata and its e2e configs are no
// templates, and have one rule each.
func CheckFile(t *project.Template) {
	run := func(name string, check func(*project.Template) []*finding.Finding) {
		if !t.Project.IsDisabled(name) {
			t.Result.Findings = registered[name].label(finding.Reaching(t.Name, check(t)))
		}
	}
	switch {
	case !t.IsOwnSource():
		CheckTemplate(t)
	case isMetadata(t):
		run(Metadata, metadataProblems)
	case e2e.Is(t.Data):
		run(E2EConfig, missingE2EFiles)
	default:
		CheckTemplate(t)
	}
}

func isMetadata(t *project.Template) bool {
	if len(t.Objects) == 1 && t.Objects[0].APIVersion == capi.MetadataAPIVersion && t.Objects[0].ID.Kind == "Metadata" {
		return true
	}
	return slices.ContainsFunc(t.Project.Releases(), func(r *config.ProviderRelease) bool {
		return r.MetadataFile() == t.Name
	})
}
