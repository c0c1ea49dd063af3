package lint

import (
	"slices"
	"strconv"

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

func clusterClasses(p *project, t *template) (found []*finding.Finding) {
	for _, o := range t.objects {
		switch {
		case o.isCore("ClusterClass"):
			found = append(found, t.topologyFindings(readClass(o).Check(), o, o)...)
		case o.isCore("Cluster") && topology.ClassOf(o.Object.Object).Name != "":
			found = append(found, checkTopology(p, t, o)...)
		}
	}
	return found
}

func readClass(class *object) *topology.Class {
	setting := topology.Setting{Server: class.template.server, SameName: sameName}
	for _, o := range class.template.objects {
		setting.Objects = append(setting.Objects, o.Object.Object)
	}
	return topology.NewClass(class.Object.Object, setting)
}

// checkTopology checks a Cluster against the class that it fits best. If several
// fit equally well, it reports only the problems that it has with all of them.
func checkTopology(p *project, t *template, cluster *object) []*finding.Finding {
	classes := p.classesFor(t, cluster)
	if len(classes) == 0 {
		wanted := topology.ClassOf(cluster.Object.Object)
		what := "the topology that uses the ClusterClass " + strconv.Quote(wanted.Name)
		if wanted.Namespace != "" {
			what += " in " + strconv.Quote(wanted.Namespace)
		}
		t.skip(Skip{Rule: clusterClassRule, What: what, Why: "the class is not in the project", Help: "name the class's file on the command line too"})
		return nil
	}
	var best topology.Result
	var bestClass *object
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
	return t.topologyFindings(best, bestClass, cluster)
}

// misfit says how badly a Cluster fits a class: by the problems in the Cluster, then by the workers that have no clear class.
func misfit(result topology.Result, cluster *object) []int {
	problems := 0
	for _, problem := range result.Problems {
		if problem.Object.Node == cluster.Node {
			problems++
		}
	}
	return []int{problems, result.UnmatchedWorkers}
}

// topologyFindings gives each problem its place in the sources, and records what was not checked.
func (t *template) topologyFindings(result topology.Result, class, subject *object) (found []*finding.Finding) {
	for _, unchecked := range result.Unchecked {
		t.skip(Skip{Rule: clusterClassRule, What: unchecked.What, Why: unchecked.Why})
	}
	objects := append([]*object{subject}, class.template.objects...)
	objectAt := func(at topology.Place) *object {
		return objects[slices.IndexFunc(objects, func(o *object) bool { return o.Node == at.Object.Node })]
	}
	posOf := func(at topology.Place) finding.Pos {
		switch {
		case at.Object.Node == nil:
			return finding.Pos{}
		case at.Offset > 0 || at.Word != "":
			return objectAt(at).posWithin(at.Path, at.Offset, at.Word)
		}
		return objectAt(at).pos(at.Path)
	}
	for _, problem := range result.Problems {
		if objectAt(problem.Place).isRefusedAt(problem.Path) {
			continue
		}
		f := finding.At(posOf(problem.Place), "%s", problem.Cause).Then("%s", problem.Next).Marking(problem.Word)
		for _, note := range problem.Notes {
			f.Noting(posOf(note.Place), "%s", note.Text)
		}
		if problem.Level == topology.Doubtful {
			f.AsWarning()
		}
		found = append(found, f)
	}
	return found
}

// isRefusedAt reports whether the schema rule has an error for the same value, for the list item
// that the value defines, or for an unknown field around it.
func (o *object) isRefusedAt(at manifest.Path) bool {
	if o.template.project.isDisabled(schemaRule) {
		return false
	}
	verdict, _ := o.verdict() // the report has the error
	isKey := len(at) > 0 && slices.Contains([]string{"name", "class", "value"}, at[len(at)-1])
	for _, problem := range verdict.Problems {
		depth := len(at) - len(problem.Path)
		if depth >= 0 && slices.Equal(problem.Path, at[:len(problem.Path)]) && !problem.MayPass && (depth == 0 || depth == 1 && isKey || problem.Unknown) {
			return true
		}
	}
	return false
}
