package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// index records the target as the producer of its output, or says why it cannot be.
func (p *Plan) index(target *Target) *finding.Finding {
	if !target.HasOutput() {
		return nil
	}
	pos := target.Entry.Pos("to")
	if err := output.CheckName(target.Output); err != nil {
		return finding.At(pos, "%s cannot be an output: %v", target.Output, err).
			Then("choose a path within the project")
	}
	if target.Output == p.Config.File {
		return finding.At(pos, "the output %s is the config itself", target.Output).Then("choose another path")
	}
	if other := p.byOutput[target.Output]; other != nil {
		return finding.At(pos, "%s and %s both have the output %s", other.describe(), target.describe(), target.Output).
			Then("put {name}, {parent} or {path} in the `to:` path, or exclude one of the two")
	}
	p.byOutput[target.Output] = target
	return nil
}

// overwrittenKept finds files that a keep-only entry names in full, and that generate would write over.
func (p *Plan) overwrittenKept() (problems []*finding.Finding) {
	for _, target := range p.Targets {
		producer, pos := p.byOutput[target.Output], target.Entry.Pos("keep")
		if producer != nil && target.IsKept() && slices.Contains(target.Entry.Keep, target.Output) {
			problems = append(problems, finding.At(pos, "%s is listed as hand-written, but it is also the output of %s",
				target.Output, producer.describe()).
				Then("remove the file from keep, or exclude that source"))
		}
	}
	return problems
}

func (p *Plan) nestedOutputs() (problems []*finding.Finding) {
	for _, target := range Generated(p.Targets) {
		for dir := path.Dir(target.Output); dir != "."; dir = path.Dir(dir) {
			if p.byOutput[dir] != nil {
				pos := target.Entry.Pos("to")
				problem := finding.At(pos, "the output %s lies within the output %s", target.Output, dir)
				problems = append(problems, problem.Then("give one of the two targets a different `to:` path"))
			}
		}
	}
	return problems
}

// sameButForCase finds outputs that are one file on macOS and Windows.
func (p *Plan) sameButForCase() (problems []*finding.Finding) {
	taken := map[string]string{}
	if p.Config.File != "" {
		taken[strings.ToLower(p.Config.File)] = p.Config.File
	}
	for _, target := range p.Targets {
		if target.IsFile() && p.byOutput[target.Sources[0]] == nil {
			taken[strings.ToLower(target.Sources[0])] = target.Sources[0]
		}
	}
	for _, name := range p.Kept(p.Targets) {
		taken[strings.ToLower(name)] = name
	}
	for _, target := range Generated(p.Targets) {
		folded := strings.ToLower(target.Output)
		if other, isTaken := taken[folded]; isTaken {
			problems = append(problems, finding.At(target.Entry.Pos("to"),
				"%s and %s differ only in case, so they are one file on macOS and Windows", other, target.Output).
				Then("rename one of the two, or its source"))
		}
		taken[folded] = target.Output
	}
	return problems
}
