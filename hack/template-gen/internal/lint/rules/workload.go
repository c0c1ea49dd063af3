package rules

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/wiring"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var _ = register(Rule{
	Name:     "workload",
	Severity: finding.Warning,
	Description: "A Service without its Pod or its port, a webhook without its Service, " +
		"or a Pod that misnames what it needs",
	each: func(t *project.Template) []*finding.Finding { return append(workloadProblems(t), addonProblems(t)...) },
})

func workloadProblems(t *project.Template) []*finding.Finding {
	if slices.ContainsFunc(t.Objects, (*project.Object).HasGap) { // which may hold any label or port
		return nil
	}
	m := wiring.Manifest{Objects: slice.Map(t.Objects, (*project.Object).Placed), IsWhole: true}
	if release, isWhole := t.ComponentsOf(); release != nil {
		m.IsComponents, m.IsWhole = true, isWhole
	}
	return m.Check()
}

// addonProblems checks all that the ClusterResourceSets apply, as one manifest.
func addonProblems(t *project.Template) []*finding.Finding {
	addons := addonsOf(t)
	if slices.ContainsFunc(addons.texts, func(m *manifestText) bool { return len(m.gaps) > 0 }) {
		return nil
	}
	isWhole := len(addons.unread) == 0 && len(addons.problems) == 0
	return wiring.Manifest{Objects: addons.objects(), IsWhole: isWhole}.Check()
}
