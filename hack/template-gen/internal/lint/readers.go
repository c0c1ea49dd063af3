package lint

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

// readers says which targets read each file. It covers all targets, whatever is selected and in every profile.
type readers struct {
	byFile map[string][]*plan.Target
	// unfinished holds the targets whose sources have an error, with the files that were read up to it.
	unfinished map[*plan.Target][]string
}

func (p *project) findReaders() readers {
	isSelected := map[*plan.Target]bool{}
	for _, target := range p.subject.Targets {
		isSelected[target] = true
	}
	all, _ := pipeline.Each(p.ctx, p.runner.Jobs(), slices.Concat(p.plan.Targets, p.plan.Inactive), func(target *plan.Target) pipeline.Sources { // check sees that ctx ended
		reads, err := p.readsOf(target, isSelected[target])
		return pipeline.Sources{Target: target, Reads: reads, Err: err}
	})
	found := readers{byFile: map[string][]*plan.Target{}, unfinished: map[*plan.Target][]string{}}
	for _, sources := range all {
		files := sources.Reads.Files()
		for _, name := range files {
			found.byFile[name] = append(found.byFile[name], sources.Target)
		}
		if sources.Err != nil {
			found.unfinished[sources.Target] = files
		}
	}
	return found
}

// readsOf does not build a target that is not selected.
func (p *project) readsOf(target *plan.Target, isSelected bool) (tree.Accesses, error) {
	if isSelected {
		if built := p.runner.Result(p.ctx, target); !built.Failed() {
			return built.Reads, nil
		}
	}
	key := p.key + "sources " + targetID(target)
	if entry := p.cache.Get(key, p.plan.Tree); entry != nil {
		return entry.Reads, nil
	}
	sources := p.runner.SourcesOf(p.ctx, target)
	if sources.Err == nil {
		p.cache.Put(key, &cache.Entry{Reads: sources.Reads})
	}
	return sources.Reads, sources.Err
}

// resultsReading checks all targets that read a file.
func (p *project) resultsReading(file string) []*result {
	results, _ := pipeline.Each(p.ctx, p.runner.Jobs(), p.readers().byFile[file], p.checkTarget) // check sees that ctx ended
	return results
}
