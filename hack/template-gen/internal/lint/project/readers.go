package project

import (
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
