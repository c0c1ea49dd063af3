package rules

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/wiring"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var _ = register(Rule{
	Name:        "workload",
	Severity:    finding.Warning,
	Description: "A Service without its Pod or its port, a webhook without its Service, or a Pod that misnames what it needs",
	each:        func(t *project.Template) []*finding.Finding { return append(workloadProblems(t), addonProblems(t)...) },
})

func workloadProblems(t *project.Template) []*finding.Finding {
	if slices.ContainsFunc(t.Objects, (*project.Object).HasGap) { // which may hold any label or port
		return nil
	}
	m := wiring.Manifest{IsWhole: true}
	if release, isWhole := t.ComponentsOf(); release != nil {
		m.IsComponents, m.IsWhole = true, isWhole
	}
	return checkWiring(m, ownObjects(t))
}

// addonProblems checks all that the ClusterResourceSets apply, as one manifest.
func addonProblems(t *project.Template) []*finding.Finding {
	addons := addonsOf(t)
	if slices.ContainsFunc(addons.texts, func(m *manifestText) bool { return len(m.gaps) > 0 }) {
		return nil
	}
	isWhole := len(addons.unread) == 0 && len(addons.problems) == 0
	return checkWiring(wiring.Manifest{IsWhole: isWhole}, addons.objects())
}

// checkWiring checks a manifest of some objects, and places each problem in their sources.
func checkWiring(m wiring.Manifest, objects []placedObject) (found []*finding.Finding) {
	m.Objects = slice.Map(objects, func(o placedObject) manifest.Object { return o.Object })
	place := func(at wiring.Place, f *finding.Finding) *finding.Finding {
		return objects[at.Object].report(at.Path, f)
	}
	for _, problem := range m.Check() {
		if problem.Note != "" {
			problem.Noting(place(problem.Related, &finding.Finding{}).Pos, "%s", problem.Note)
		}
		found = append(found, place(problem.At, problem.Finding))
	}
	return found
}
