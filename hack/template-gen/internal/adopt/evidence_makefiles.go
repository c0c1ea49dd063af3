package adopt

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file takes pairs from the repository's Makefiles and scripts. Nobody named them as
// the rules, so a pair counts only if its output matches the build, is stale, or is not committed.

const releaseDirPattern = `^(_?out|dist|_?artifacts|_?releases?|build|bin)/`

var (
	// generatorName is the name of a make target whose purpose is to generate files.
	generatorName   = memo.Regexp(`template|flavou?r|manifest|generate`)
	generatorScript = memo.Regexp(`^(hack|scripts)/(gen|update|build)[\w.-]*(template|flavou?r|manifest)[\w.-]*$`)
	releaseDir      = memo.Regexp(releaseDirPattern)
	// scratchPath is the path of a file that is made for a release, or for a moment.
	scratchPath = memo.Regexp(releaseDirPattern + `|(^|/)(\.|tmp)|components`)
)

// recipePairs are the pairs in the goals that run kustomize, with the goal's name as their profile.
type recipePairs struct {
	likely     []*pair // those of the goals that are there to generate files come first
	doubtful   []*pair // the goal is a step of another, which makes something else with it
	forRelease []*pair // templates that are built straight into a release directory
}

func (f *pairing) recipePairs(ctx context.Context) (found recipePairs) {
	goals := f.readGoals(ctx)
	isForRelease := releasePaths(goals)
	var rest []*pair
	for _, g := range goals {
		if !slices.ContainsFunc(g.Rules, func(rule shell.Rule) bool { return len(rule.Dirs) > 0 || len(rule.Joined) > 0 }) {
			continue
		}
		for _, rule := range g.Rules {
			f.noteReason(rule)
		}
		rules := slice.Filter(g.Rules, func(rule shell.Rule) bool {
			isCopy, isScratch := len(rule.Dirs) == 0, isForRelease(rule.Output)
			isOutput := !isCopy && !isScratch || isCopy != isScratch && survey.IsTemplateName(rule.Output)
			isOutput = isOutput || rule.File != "" && f.isGeneratedSource(rule.Output)
			return isOutput && !rule.Overwritten && len(rule.Run) == 0
		})
		for _, p := range f.pairsOf(ctx, rules) {
			p.profile = g.Name
			isOwn := func(rule shell.Rule) bool { return rule.Output == p.output }
			switch {
			case p.envsubst: // its values would come from the environment
				f.unexpressed[p.output] = true
			case isForRelease(p.output):
				found.forRelease = append(found.forRelease, p)
			case g.isOverruled(rules[slices.IndexFunc(rules, isOwn)], goals, isForRelease):
				found.doubtful = append(found.doubtful, p)
			case generatorName().MatchString(g.Name):
				found.likely = append(found.likely, p)
			default:
				rest = append(rest, p)
			}
		}
	}
	found.likely = append(found.likely, rest...)
	return found
}

// releasePaths returns a test for the files that lie where a release is put together.
func releasePaths(goals []goal) func(name string) bool {
	dirs := map[string]bool{}
	for _, g := range goals {
		for _, rule := range g.Rules {
			if dir := path.Dir(rule.Output); survey.IsComponentsName(rule.Output) && dir != "." && dir != "templates" {
				dirs[dir] = true
			}
		}
	}
	return func(name string) bool { return dirs[path.Dir(name)] || scratchPath().MatchString(name) }
}

// noteReason remembers why no target can write an overlay's output.
func (f *pairing) noteReason(rule shell.Rule) {
	for _, dir := range rule.Dirs {
		f.reasons[dir] = cmp.Or(f.reasons[dir], rule.Problem)
	}
}

// takeRecipes takes the pairs of the Makefiles that pass a test.
func (f *pairing) takeRecipes(recipes []*pair, passes func(*pair) bool) {
	for _, recipe := range recipes {
		if !f.isClaimed(recipe.output) && passes(recipe) {
			f.take(f.inProfile(recipe, ""))
		}
	}
}

func (f *pairing) inProfile(recipe *pair, profile string) *pair {
	p := *recipe
	p.profile, p.inferred = profile, !exists(f.Tree, p.output)
	p.ignored = p.ignored || p.inferred
	return &p
}

// isPlausible reports whether a recipe's pair can be built, and its output is stale or not committed.
func (f *pairing) isPlausible(p *pair) bool {
	lacksSource := slices.ContainsFunc(p.sources(), func(name string) bool { return !exists(f.Tree, name) && !f.isClaimed(name) })
	if lacksSource || !f.canBuildAll(p) || f.unexpressed[p.output] {
		return false
	}
	if !exists(f.Tree, p.output) {
		return p.ignored || survey.IsTemplateName(p.output)
	}
	text, isYAML := f.Text[p.output]
	return isYAML && (text == "" || f.needsOutside(p) || survey.Nearness(f.built(p), text) > 0)
}

var profileName = memo.Regexp(`^[\w.-]+$`)

// takeProfiles adds the make targets that write the same files from other overlays.
func (f *pairing) takeProfiles(recipes []*pair) {
	for _, recipe := range recipes {
		isAlternative := f.isClaimed(recipe.output) && len(recipe.dirs) > 0 && f.claimed[slot{recipe.profile, recipe.output}] == nil
		for _, known := range f.claimed {
			isAlternative = isAlternative && (known.output != recipe.output || !slices.Equal(known.dirs, recipe.dirs))
		}
		if isAlternative && generatorName().MatchString(recipe.profile) && profileName().MatchString(recipe.profile) && f.canBuildAll(recipe) {
			f.take(f.inProfile(recipe, recipe.profile))
		}
	}
}

func (f *pairing) canBuildAll(p *pair) bool {
	return !slices.ContainsFunc(p.dirs, func(dir string) bool { return f.ByDir[dir] == nil || !f.canBuild(f.ByDir[dir]) })
}
