package rules

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/wiring"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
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
	for _, o := range t.Objects {
		m.Objects = append(m.Objects, o.Object.Object)
	}
	return placed(m.Check(), func(at wiring.Place, f *finding.Finding) *finding.Finding {
		f.Pos = t.Objects[at.Object].Pos(at.Path)
		return f
	})
}

// addonProblems checks all that the ClusterResourceSets apply, as one manifest.
func addonProblems(t *project.Template) []*finding.Finding {
	addons := addonsOf(t)
	if slices.ContainsFunc(addons.texts, func(m *manifestText) bool { return len(m.gaps) > 0 }) {
		return nil
	}
	m := wiring.Manifest{IsWhole: len(addons.unread) == 0 && len(addons.problems) == 0}
	objects := addons.objects()
	for _, o := range objects {
		m.Objects = append(m.Objects, o.Object)
	}
	return placed(m.Check(), func(at wiring.Place, f *finding.Finding) *finding.Finding {
		return objects[at.Object].report(at.Path, f)
	})
}

// placed turns problems into findings. place sets the position of a finding.
func placed(problems []wiring.Problem, place func(wiring.Place, *finding.Finding) *finding.Finding) (found []*finding.Finding) {
	for _, problem := range problems {
		if problem.Note != "" {
			problem.Noting(place(problem.Related, &finding.Finding{}).Pos, "%s", problem.Note)
		}
		found = append(found, place(problem.At, problem.Finding))
	}
	return found
}
