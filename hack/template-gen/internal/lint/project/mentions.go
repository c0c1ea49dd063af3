package project

import (
	"bytes"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// ResultsMentioning checks the wanted templates that have one of some words in a source, whatever is selected.
// It builds no other.
func (p *Project) ResultsMentioning(words []string, isWanted func(template string) bool) []*Result {
	mentions := func(name string) bool {
		file, err := p.Plan.Tree.Read(name)
		return err == nil && slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(file.Data, []byte(word)) })
	}
	wanted := slice.Filter(p.Plan.Targets, func(target *plan.Target) bool { return isWanted(target.Output) })
	var results []*Result
	for _, target := range wanted {
		reads, _ := p.readsOf(target, false) // linting that target reports its errors
		if slices.ContainsFunc(reads.Files(), mentions) {
			results = append(results, p.checkTarget(target))
		}
	}
	for _, name := range p.AllKept() {
		if isWanted(name) && mentions(name) {
			results = append(results, p.CheckKept(name))
		}
	}
	return results
}
