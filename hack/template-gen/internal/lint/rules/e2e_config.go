package rules

import (
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/e2e"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// E2EConfig is the name of the rule.
const E2EConfig = "e2e-config"

var _ = register(Rule{
	Name:        E2EConfig,
	Severity:    finding.Warning,
	Description: "An e2e config that lists a file which does not exist",
	claims:      func(t *project.Template) bool { return e2e.Is(t.Data) },
	each:        missingE2EFiles,
})

func missingE2EFiles(t *project.Template) (found []*finding.Finding) {
	config, err := e2e.Parse(t.File, t.Data)
	if err != nil {
		return finding.All(err)
	}
	p := t.Project.Plan
	for _, file := range config.Files {
		name := config.Locate(p.Tree, file)
		if name == "" {
			t.Skip(project.Skip{
				What: file.SourcePath.Value,
				Why:  "such a path is known or filled only when the tests run",
			})
			continue
		}
		isInProfile := slices.ContainsFunc(p.Inactive, func(target *plan.Target) bool { return target.Output == name })
		if isInProfile || p.Tree.IsFile(name) {
			continue
		}
		pos := manifest.PosOf(t.File, file.SourcePath)
		problem := finding.At(pos, "no target writes %s, and there is no such file", name).
			Then("correct the path, or remove the item; the test framework refuses a config with a missing file").
			Marking(file.SourcePath.Value)
		beside, _ := p.Tree.List(path.Dir(name)) // the directory may be missing too
		base := path.Base(name)
		if nearest := finding.NearestWithin(len(base)/2, base, beside); nearest != "" {
			problem.Noting(finding.Pos{}, "the nearest in that directory is %s", nearest)
		}
		found = append(found, problem)
	}
	return found
}
