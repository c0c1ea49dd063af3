package plan

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// concatTargets returns one target, or one for each match if an item of concat is a glob.
func (p *Plan) concatTargets(entry *config.Entry, outputs []string) (targets []*Target, problem *finding.Finding) {
	pos := entry.Pos("concat")
	glob := slices.IndexFunc(entry.Concat, p.isPattern)
	for i, item := range entry.Concat {
		if i != glob && p.isPattern(item) {
			return nil, finding.At(pos, "concat has two globs, %s and %s", entry.Concat[glob], item).
				Then("keep the one that should give a target for each match, and list the other's matches")
		}
		if p.Tree.IsDir(item) {
			if problem := p.checkDir(pos, item); problem != nil {
				return nil, problem
			}
		}
	}
	if glob < 0 {
		return []*Target{p.concatTarget(entry, entry.Concat, entry.Concat[0])}, nil
	}
	for _, match := range p.concatMatches(entry, entry.Concat[glob], outputs) {
		sources := slices.Clone(entry.Concat)
		sources[glob] = match
		targets = append(targets, p.concatTarget(entry, sources, match))
	}
	if len(targets) == 0 {
		return nil, finding.At(pos, "%s matches no file, and no directory with a kustomization", entry.Concat[glob]).
			Then("correct the glob or the entry's exclude; paths are relative to the config")
	}
	return targets, nil
}

// concatTarget names the output for one of the sources.
func (p *Plan) concatTarget(entry *config.Entry, sources []string, namesake string) *Target {
	joined := slice.Without(sources, p.Tree.IsDir)
	if slices.Contains(joined, namesake) {
		namesake = withoutExtension(namesake)
	}
	return &Target{Output: entry.OutputOf(namesake), Sources: sources, Joined: joined, Entry: entry}
}

// concatMatches leaves out the entry's other items, and the files that could be its own outputs.
func (p *Plan) concatMatches(entry *config.Entry, glob string, outputs []string) []string {
	unwritten := slice.Filter(outputs, func(output string) bool { return tree.Match(glob, output) })
	matches := slice.Unique(append(p.Tree.Glob(glob), unwritten...))
	ownShape := outputShape(entry.To)
	return slice.Without(matches, func(name string) bool {
		if isExcluded(entry, name) || slices.Contains(entry.Concat, name) {
			return true
		}
		if p.Tree.IsDir(name) {
			return !source.IsBuildable(p.Tree, name)
		}
		return ownShape.MatchString(name) || name == p.Config.File
	})
}
