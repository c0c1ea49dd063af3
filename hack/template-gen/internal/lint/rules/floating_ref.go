package rules

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

var _ = register(Rule{
	Name:        "floating-ref",
	Severity:    finding.Warning,
	Description: "A remote source that follows a branch or the newest version, in a project without a lock",
	each:        floatingRefs,
})

func floatingRefs(t *project.Template) (found []*finding.Finding) {
	for _, graph := range t.Trace.Graphs {
		for _, remote := range graph.Remotes {
			if remote.Floats != "" {
				found = append(found, finding.At(remote.Pos, "this source can change without a commit of yours: %s",
					remote.Floats).
					Then("pin it with `template-gen generate --update-lock`, or name a release or a commit"))
			}
		}
	}
	return found
}
