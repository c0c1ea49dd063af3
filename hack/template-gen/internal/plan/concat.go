package plan

import (
	"cmp"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// concatTargets returns one target, or one for each match if an item of concat is a glob.
func (p *Plan) concatTargets(entry *config.Entry, earlier []*Target) (targets []*Target, problem *finding.Finding) {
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
	leftovers := p.leftoversOf(earlier)
	for _, match := range p.concatMatches(entry, entry.Concat[glob], earlier) {
		sources := slices.Clone(entry.Concat)
		sources[glob] = match
		target := p.concatTarget(entry, sources, match)
		if slices.Contains(leftovers, match) { // if a target read this file, it could never be an orphan
			p.leftovers[target.Output] = cmp.Or(p.leftovers[match], match)
		} else {
			targets = append(targets, target)
		}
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

// concatMatches leaves out the entry's other items, and the files that it or a later concat could have written.
func (p *Plan) concatMatches(entry *config.Entry, glob string, earlier []*Target) []string {
	var outputs []string
	for _, target := range earlier {
		if p.isActive(target.Entry) && tree.Match(glob, target.Output) {
			outputs = append(outputs, target.Output)
		}
	}
	ownShape := outputShape(entry.To)
	return slice.Without(slice.Unique(append(p.Tree.Glob(glob), outputs...)), func(name string) bool {
		if isExcluded(entry, name) || slices.Contains(entry.Concat, name) {
			return true
		}
		if p.Tree.IsDir(name) {
			return !source.IsBuildable(p.Tree, name)
		}
		if ownShape.MatchString(name) || name == p.Config.File {
			return true
		}
		return !slices.Contains(outputs, name) && !p.isKept(name) && p.fitsLaterConcat(entry, name)
	})
}

// fitsLaterConcat reports whether a concat glob below the entry could have written a file. If two
// such globs matched each other's outputs, each run would add more.
func (p *Plan) fitsLaterConcat(entry *config.Entry, file string) bool {
	for i := len(p.Config.Targets) - 1; &p.Config.Targets[i] != entry; i-- {
		later := &p.Config.Targets[i]
		if len(later.Concat) > 0 && p.isGlob(later) && sourceOf(later, outputShape(later.To), file) != "" {
			return true
		}
	}
	return false
}

// leftoversOf is Unclaimed for use during planning, when only these targets are known.
func (p *Plan) leftoversOf(targets []*Target) []string {
	isOutput := slice.Set(slice.Map(targets, func(target *Target) string { return target.Output }))
	return p.unclaimed(targets, func(file string) bool { return isOutput[file] || p.isClaimed(file) })
}

// LeftoverBehind returns the unclaimed file from which a concat glob would have made an output, or "".
// The output is an orphan only if that file is one.
func (p *Plan) LeftoverBehind(output string) string { return p.leftovers[output] }
