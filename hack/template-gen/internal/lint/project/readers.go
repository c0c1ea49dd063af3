package project

import (
	"bytes"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// readers says which targets read each file. It covers all targets, whatever is selected and in every profile.
type readers struct {
	ByFile map[string][]*plan.Target
	// Unfinished holds the targets whose sources have an error, with the files that were read up to it.
	Unfinished map[*plan.Target][]string
}

func (p *Project) findReaders() readers {
	isSelected := slice.Set(p.Subject.Targets)
	all := inParallel(p, slices.Concat(p.Plan.Targets, p.Plan.Inactive), func(target *plan.Target) pipeline.Sources {
		reads, err := p.readsOf(target, isSelected[target])
		return pipeline.Sources{Target: target, Reads: reads, Err: err}
	})
	found := readers{ByFile: map[string][]*plan.Target{}, Unfinished: map[*plan.Target][]string{}}
	for _, sources := range all {
		files := sources.Reads.Files()
		for _, name := range files {
			found.ByFile[name] = append(found.ByFile[name], sources.Target)
		}
		if sources.Err != nil {
			found.Unfinished[sources.Target] = files
		}
	}
	return found
}

// readsOf does not build a target that is not selected.
func (p *Project) readsOf(target *plan.Target, isSelected bool) (tree.Accesses, error) {
	if isSelected {
		if built := p.Runner.Result(p.Ctx, target); !built.Failed() {
			return built.Reads, nil
		}
	}
	key := p.key + "sources " + targetID(target)
	if entry := p.cache.Get(key, p.Plan.Tree); entry != nil {
		return entry.Reads, nil
	}
	sources := p.Runner.LocalSourcesOf(p.Ctx, target)
	if sources.Err == nil {
		p.cache.Put(key, &cache.Entry{Reads: sources.Reads})
	}
	return sources.Reads, sources.Err
}

// ResultsReading checks all targets that read a file.
func (p *Project) ResultsReading(file string) []*Result {
	return inParallel(p, p.Readers().ByFile[file], p.checkTarget)
}

// inParallel returns nothing if the run is interrupted, which CheckSubject reports.
func inParallel[T any](p *Project, targets []*plan.Target, work func(*plan.Target) T) []T {
	results, _ := pipeline.Each(p.Ctx, p.Runner.Jobs(), targets, work)
	return results
}

// ResultsMentioning checks the wanted templates that have one of some words in a source, whatever is selected.
// It builds no other template.
func (p *Project) ResultsMentioning(words []string, isWanted func(template string) bool) []*Result {
	mentions := func(name string) bool {
		file, err := p.Plan.Tree.Read(name)
		isThere := func(word string) bool { return bytes.Contains(file.Data, []byte(word)) }
		return err == nil && slices.ContainsFunc(words, isThere)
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
