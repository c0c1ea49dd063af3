package rules

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const schemaRule = "schema"

var _ = register(Rule{
	Name:        schemaRule,
	Severity:    finding.Error,
	Description: "What the API server or Cluster API's webhooks would refuse",
	each:        schemaProblems,
})

func schemaProblems(t *project.Template) (found []*finding.Finding) {
	for _, o := range t.Objects {
		verdict, err := o.Verdict()
		t.NoteVerdict(o.ID, verdict, err)
		for _, problem := range verdict.Problems {
			if problem.WantsQuotes && o.LostQuotes(problem.Path) && !t.Project.IsDisabled(variableRule) {
				continue // that rule knows the cause
			}
			if isFilledInElsewhere(t, o.Manifest(), problem) {
				continue
			}
			f := schemaFinding(o.Pos(problem.Path), o.Manifest(), problem)
			if problem.Rename != "" && hasKey(t.Project.Lines(f.Pos.File).Text(f.Pos.Line-1), f.Mark) {
				f.FixedBy(finding.Fix{Pos: f.Pos, Old: f.Mark, New: problem.Rename, InKey: true})
			}
			found = append(found, withDefinition(f, o, problem))
		}
	}
	return slices.Concat(found, wrongClusterNames(t), embeddedProblems(t))
}

func schemaFinding(pos finding.Pos, in manifest.Object, problem server.Problem) *finding.Finding {
	f := finding.At(pos, "%s %s", cmp.Or(project.FieldName(in, problem.Path), "the object"), problem.Cause).
		Then("%s", problem.Next)
	if problem.Unknown {
		f.Marking(problem.Path[len(problem.Path)-1])
	}
	if problem.MayPass {
		f.Severity = finding.Warning
	}
	return f
}

// hasKey tells a key on a line from the same word in the path of a JSON patch.
func hasKey(line, key string) bool {
	return regexp.MustCompile(`(^|[\s{,"'])` + regexp.QuoteMeta(key) + `["']?\s*:`).MatchString(line)
}
