package rules

import (
	"slices"
	"strconv"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const clusterClassRule = "clusterclass"

var _ = register(Rule{
	Name:        clusterClassRule,
	Severity:    finding.Error,
	Description: "A ClusterClass or a topology that Cluster API would refuse, or a patch that would fail",
	each:        clusterClasses,
})

func clusterClasses(t *project.Template) (found []*finding.Finding) {
	for _, o := range t.Objects {
		switch {
		case o.HasGap():
		case o.IsCore("ClusterClass"):
			found = append(found, topologyFindings(t, readClass(o).Check(), o, o)...)
		case o.IsCore("Cluster") && topology.ClassOf(o.Object.Object).Name != "":
			found = append(found, checkTopology(t, o)...)
		}
	}
	return found
}

func readClass(class *project.Object) *topology.Class {
	env := topology.Environment{Server: class.Template.Server, SameName: project.SameName}
	for _, o := range class.Template.Objects {
		env.Objects = append(env.Objects, o.Object.Object)
	}
	return topology.NewClass(class.Object.Object, env)
}

// checkTopology checks a Cluster against the class that it fits best. If several
// fit equally well, it reports only the problems that it has with all of them.
func checkTopology(t *project.Template, cluster *project.Object) []*finding.Finding {
	classes := cluster.Classes()
	if len(classes) == 0 {
		wanted := topology.ClassOf(cluster.Object.Object)
		what := "the topology that uses the ClusterClass " + strconv.Quote(wanted.Name)
		if wanted.Namespace != "" {
			what += " in " + strconv.Quote(wanted.Namespace)
		}
		t.Skip(project.Skip{Rule: clusterClassRule, What: what, Why: "the class is not in the project", Help: "name the class's file on the command line too"})
		return nil
	}
	var best topology.Result
	var bestClass *project.Object
	var bestMisfit []int
	for _, class := range classes {
		result := readClass(class).CheckCluster(cluster.Object.Object)
		switch order := slices.Compare(misfit(result, cluster), bestMisfit); {
		case bestClass == nil || order < 0:
			best, bestClass, bestMisfit = result, class, misfit(result, cluster)
		case order == 0:
			best.Problems = slices.DeleteFunc(best.Problems, func(first *topology.Problem) bool {
				return !slices.ContainsFunc(result.Problems, func(second *topology.Problem) bool {
					return first.Cause == second.Cause && (first.Object.Node != cluster.Node || slices.Equal(first.Path, second.Path))
				})
			})
		}
	}
	return topologyFindings(t, best, bestClass, cluster)
}

// misfit says how badly a Cluster fits a class: by the problems in the Cluster, then by the workers that have no clear class.
func misfit(result topology.Result, cluster *project.Object) []int {
	problems := 0
	for _, problem := range result.Problems {
		if problem.Object.Node == cluster.Node {
			problems++
		}
	}
	return []int{problems, result.UnmatchedWorkers}
}

// topologyFindings gives each problem its place in the sources, and records what was not checked.
func topologyFindings(t *project.Template, result topology.Result, class, subject *project.Object) (found []*finding.Finding) {
	for _, unchecked := range result.Unchecked {
		t.Skip(project.Skip{Rule: clusterClassRule, What: unchecked.What, Why: unchecked.Why})
	}
	objects := append([]*project.Object{subject}, class.Template.Objects...)
	objectAt := func(at topology.Place) *project.Object {
		return objects[slices.IndexFunc(objects, func(o *project.Object) bool { return o.Node == at.Object.Node })]
	}
	posOf := func(at topology.Place) finding.Pos {
		switch {
		case at.Object.Node == nil:
			return finding.Pos{}
		case at.Offset > 0 || at.Word != "":
			return objectAt(at).PosWithin(at.Path, at.Offset, at.Word)
		}
		return objectAt(at).Pos(at.Path)
	}
	for _, problem := range result.Problems {
		if isRefusedAt(objectAt(problem.Place), problem.Path) {
			continue
		}
		f := finding.At(posOf(problem.Place), "%s", problem.Cause).Then("%s", problem.Next).Marking(problem.Word)
		for _, note := range problem.Notes {
			f.Noting(posOf(note.Place), "%s", note.Text)
		}
		if problem.Level == topology.Suspect {
			f.AsWarning()
		}
		found = append(found, f)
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
		if depth >= 0 && slices.Equal(problem.Path, at[:len(problem.Path)]) && !problem.MayPass && (depth == 0 || depth == 1 && isKey || problem.Unknown) {
			return true
		}
	}
	return false
}
