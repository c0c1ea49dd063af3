package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Another object may hold the value of a dropped field, as a Cluster does for a control plane's
// podSubnet. A source cannot tell, since the two meet only in the outputs.

// outputsByCause says which outputs have a problem.
type outputsByCause map[string][]string

func (o outputsByCause) reportFor(output string) fieldrules.Report {
	return func(_ *yaml.Node, problem *finding.Finding) {
		if !slices.Contains(o[problem.Cause], output) {
			o[problem.Cause] = append(o[problem.Cause], output)
		}
	}
}

// learnProblems converts each object of an output alone, and then among the others.
func (c *conversion) learnProblems(output string, objects []*yaml.Node) {
	for _, object := range objects {
		if kind := c.Rules.Old(object); kind != nil {
			kind.Apply(edit.Copy(object), c.problemsAlone.reportFor(output))
			kind.ApplyAmong(edit.Copy(object), objects, c.problemsAmong.reportFor(output))
		}
	}
}

// isSettled reports whether other objects solve a source's problem in every output that has it.
// If they do in some, it names the rest in the problem.
func (c *conversion) isSettled(problem *finding.Finding) bool {
	outputs := []string{problem.Pos.File}
	for reader := range c.Readers.Of(outputs) {
		outputs = append(outputs, reader.Output)
	}
	hasSource := func(output string) bool { return slices.Contains(outputs, output) }
	alone := slice.Filter(c.problemsAlone[problem.Cause], hasSource)
	among := slice.Filter(c.problemsAmong[problem.Cause], hasSource)
	if len(among) == len(alone) {
		return false
	}
	problem.Targets = among
	return len(among) == 0
}
