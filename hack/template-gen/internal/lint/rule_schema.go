package lint

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func schemaProblems(p *project, t *template) (found []*finding.Finding) {
	for _, o := range t.objects {
		verdict, _ := o.verdict() // the report has the error
		for _, problem := range verdict.Problems {
			if problem.WantsQuotes && o.lostQuotes(problem.Path) && !p.isDisabled(variableRule) {
				continue // that rule knows the cause
			}
			f := finding.At(o.pos(problem.Path), "%s %s", fieldName(o, problem.Path), problem.Cause).Then("%s", problem.Next)
			if problem.MayPass {
				f.Severity = finding.Warning
			}
			found = append(found, f)
		}
	}
	return found
}
