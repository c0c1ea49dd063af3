package rules

import (
	"slices"
	"strconv"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var _ = register(Rule{
	Name:        "clusterclass",
	Severity:    finding.Error,
	Description: "A ClusterClass or a topology that Cluster API would refuse, or a patch that would fail",
	each:        clusterClasses,
})

func clusterClasses(t *project.Template) (found []*finding.Finding) {
	for _, o := range t.Objects {
		switch {
		case o.HasGap():
		case o.Is(capi.ClusterClass):
			found = append(found, topologyFindings(o.ReadClass(o).Check(), o, o)...)
		case capi.ClassOf(o.Manifest()).Name != "":
			found = append(found, checkTopology(t, o)...)
		}
	}
	return found
}

// checkTopology checks a Cluster against the class that it fits best. If several
// fit equally well, it reports only the problems that it has with all of them.
func checkTopology(t *project.Template, cluster *project.Object) []*finding.Finding {
	classes := cluster.Classes()
	if len(classes) == 0 {
		wanted := capi.ClassOf(cluster.Manifest())
		what := "the topology that uses the ClusterClass " + strconv.Quote(wanted.Name)
		if wanted.Namespace != "" {
			what += " in " + strconv.Quote(wanted.Namespace)
		}
		t.Skip(project.Skip{
			What: what,
			Why:  "the class is not in the project",
			Help: "list the class's file under `keep`, or name it on the command line too",
		})
		return nil
	}
	var best topology.Result
	var bestClass *project.Object
	for _, class := range classes {
		result := class.ReadClass(cluster).CheckCluster(cluster.Manifest())
		order := slices.Compare(misfit(result, cluster), misfit(best, cluster))
		switch {
		case bestClass == nil || order < 0:
			best, bestClass = result, class
		case order == 0:
			best.Problems = sharedProblems(best.Problems, result.Problems, cluster)
		}
	}
	return topologyFindings(best, bestClass, cluster)
}

// sharedProblems returns the problems with one class that a Cluster has with another class too.
func sharedProblems(first, second []topology.Problem, cluster *project.Object) []topology.Problem {
	return slice.Filter(first, func(a topology.Problem) bool {
		isInClass := a.Object.Node != cluster.Node // where the two classes' paths may differ
		return slices.ContainsFunc(second, func(b topology.Problem) bool {
			return a.Finding.Cause == b.Finding.Cause && (isInClass || slices.Equal(a.Path, b.Path))
		})
	})
}

// misfit says how badly a Cluster fits a class: by the problems in the Cluster, then by the workers
// that have no clear class.
func misfit(result topology.Result, cluster *project.Object) []int {
	isInCluster := func(problem topology.Problem) bool { return problem.Object.Node == cluster.Node }
	return []int{slice.Count(result.Problems, isInCluster), result.UnmatchedWorkers}
}

// topologyFindings returns the problems that the schema rule does not report, and records what was not checked.
func topologyFindings(result topology.Result, class, subject *project.Object) (found []*finding.Finding) {
	for _, unchecked := range result.Unchecked {
		subject.Template.Skip(project.Skip{What: unchecked.What, Why: unchecked.Why})
	}
	for _, problem := range result.Problems {
		if !isRefusedAt(class.ObjectAt(problem.Object, subject), problem.Path) {
			found = append(found, problem.Finding)
		}
	}
	return found
}

// isRefusedAt reports whether the schema rule has an error for the same value, for the list item
// that the value defines, or for an unknown field around it.
func isRefusedAt(o *project.Object, at manifest.Path) bool {
	if o.Template.Project.IsDisabled(schemaRule) {
		return false
	}
	verdict, _ := o.Verdict() // the report has the error
	isKey := len(at) > 0 && slices.Contains([]string{"name", "class", "value"}, at[len(at)-1])
	for _, problem := range verdict.Problems {
		depth := len(at) - len(problem.Path)
		isAround := depth >= 0 && slices.Equal(problem.Path, at[:len(problem.Path)])
		if isAround && !problem.MayPass && (depth == 0 || depth == 1 && isKey || problem.Unknown) {
			return true
		}
	}
	return false
}
