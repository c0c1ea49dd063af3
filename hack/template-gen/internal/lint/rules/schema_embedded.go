package rules

import (
	"fmt"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/kube"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/kubeadm"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// embeddedProblems checks the manifests that the template's ClusterResourceSets apply.
func embeddedProblems(t *project.Template) []*finding.Finding {
	addons := addonsOf(t)
	for _, skip := range addons.unread {
		t.Skip(skip)
	}
	found := slices.Clone(addons.problems)
	if len(addons.texts) == 0 {
		return found
	}
	all := slice.FlatMap(addons.texts, func(m *manifestText) []manifest.Object { return m.objects })
	withOwnCRDs, versions := t.Server.With(all), kubeadm.ClusterVersions(t)
	for _, m := range addons.texts {
		for _, o := range m.objects {
			if o.ID.Kind == "" && !m.gaps.Touch(o.Node) {
				problem := finding.New("the text is not a Kubernetes object, since it has no kind").
					Then("add apiVersion and kind, or move the text to an object that no ClusterResourceSet lists")
				found = append(found, m.at(o.Node.Line, problem))
				continue
			}
			verdict, err := withOwnCRDs.Check(o)
			verdict = forVersions(verdict, o, versions)
			t.NoteVerdict(o.ID, verdict, err)
			for _, problem := range project.Certain(m.gaps, o.Node, verdict).Problems {
				if !isFilledInElsewhere(t, o, problem) {
					found = append(found, m.at(problem.Path.Line(o.Node), schemaFinding(finding.Pos{}, o, problem)))
				}
			}
		}
	}
	return found
}

// forVersions corrects a verdict on an addon, which holds for the newest Kubernetes, for the versions
// that its cluster may have.
func forVersions(verdict server.Verdict, o manifest.Object, versions kubeadm.Versions) server.Verdict {
	introduced, removed := kube.LifetimeOf(o.APIVersion, o.ID.Kind)
	problem := server.Problem{Path: manifest.Path{"apiVersion"}, MayPass: true}
	oldest, newest := slices.Min(versions.Minors), slices.Max(versions.Minors)
	switch {
	case removed != 0 && newest >= removed:
		problem.Cause = fmt.Sprintf("is %s, which Kubernetes does not serve from %s on", o.APIVersion, removed)
		problem.Next = "move to a later API version"
		if len(verdict.Problems) > 0 { // the server has refused the kind, and knows what replaces it
			problem.Next, problem.MayPass = verdict.Problems[0].Next, false
		}
		return server.Verdict{HasSchema: true, Problems: []server.Problem{problem}}
	case oldest < introduced && !versions.IsAssumed:
		problem.Cause = fmt.Sprintf("is %s, which Kubernetes does not serve before %s", o.APIVersion, introduced)
		problem.Next = fmt.Sprintf("use an API version that Kubernetes %s serves, or a later Kubernetes", oldest)
		verdict.Problems = append(slices.Clone(verdict.Problems), problem)
	case removed != 0: // it is still served, and lint has no schema for it
		return server.Verdict{}
	}
	return verdict
}
