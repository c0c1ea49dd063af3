package adopt

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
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

// goal is a make target or a script, with what it does when it is run on its own.
type goal struct {
	makefile.Target
	shell.Result
}

// readGoals follows each make target that may run kustomize, and each generator script that nothing calls.
func (f *pairing) readGoals(ctx context.Context) (goals []goal) {
	var called strings.Builder
	for _, dir := range f.MakefileDirs {
		read, err := f.commands.Makefile(ctx, makefile.Call{Dir: dir})
		if err != nil {
			f.warn(finding.In(f.MakefileIn(dir), "init did not read this Makefile, because %v", err).
				Then("pass its commands with `make -nB TARGET | template-gen init --update --rules -`"))
			continue
		}
		defaultGoal := read.DefaultGoal()
		for _, name := range read.Targets() {
			run := read.Recipe(name)
			isEntryPoint := name == defaultGoal || generatorName().MatchString(name)
			if isEntryPoint || read.PassesVariables(name) || editsInPlace().MatchString(run.Text()) {
				run = read.Make(name) // what it depends on matters too
			}
			if text := run.Text(); f.mayGenerate(text, map[string]bool{}) || startsMake().MatchString(text) {
				goals = append(goals, goal{makefile.Target{Dir: dir, Name: name}, f.commands.Run(ctx, run)})
				called.WriteString(text)
			}
		}
	}
	for _, name := range f.Scripts {
		// A script's caller may set what the script needs.
		base := path.Base(name)
		calls := func(other string) bool { return other != name && strings.Contains(f.ReadText(other), base) }
		isUncalled := generatorScript().MatchString(name) && !strings.Contains(called.String(), base)
		if isUncalled && !slices.ContainsFunc(f.Scripts, calls) {
			goals = append(goals, goal{makefile.Target{Name: survey.Stem(name)}, f.commands.RunScript(ctx, name, nil)})
		}
	}
	return goals
}

var (
	editsInPlace    = memo.Regexp(`sed +-i`)
	startsMake      = memo.Regexp(`(^|[\s;&(])make\s`)
	writesSeparator = memo.Regexp(`(echo|printf)\b.*[^-]---[^-]`)
)

// mayGenerate reports whether commands, or the scripts that they name, mention kustomize or join documents.
func (r *repository) mayGenerate(commands string, seen map[string]bool) bool {
	if strings.Contains(strings.ToLower(commands), "kustomize") || writesSeparator().MatchString(commands) {
		return true
	}
	return slices.ContainsFunc(r.Scripts, func(name string) bool {
		if seen[name] || !strings.Contains(commands, path.Base(name)) {
			return false
		}
		seen[name] = true
		return r.mayGenerate(r.ReadText(name), seen)
	})
}

// isOverruled reports whether g is a step of other goals, which all make something else with the
// same recipe, as by giving it other variables. Then nobody is meant to run g on its own.
func (g goal) isOverruled(rule shell.Rule, goals []goal, isForRelease func(string) bool) (overruled bool) {
	for _, caller := range goals {
		if caller.Target == g.Target || !slices.Contains(caller.Reached, g.Target) {
			continue
		}
		if slices.ContainsFunc(caller.Rules, rule.SameAs) {
			return false
		}
		usesRecipe := slices.ContainsFunc(caller.Rules, func(other shell.Rule) bool {
			return len(other.Dirs) > 0 && other.BuiltBy == rule.BuiltBy && !isForRelease(other.Output)
		})
		isMeantToBeRun := generatorName().MatchString(g.Name) && survey.HasOtherPurpose(caller.Name)
		overruled = overruled || usesRecipe && !isMeantToBeRun
	}
	return overruled
}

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
		if !slices.ContainsFunc(g.Rules, func(rule shell.Rule) bool { return len(rule.Dirs)+len(rule.Joined) > 0 }) {
			continue
		}
		f.noteReasons(g.Rules)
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
			case g.isOverruled(slice.Find(rules, isOwn), goals, isForRelease):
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

// noteReasons remembers why no target can write an overlay's output.
func (f *pairing) noteReasons(rules []shell.Rule) {
	for _, rule := range rules {
		for _, dir := range rule.Dirs {
			f.reasons[dir] = cmp.Or(f.reasons[dir], rule.Problem)
		}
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
	p.profile, p.inferred = profile, !survey.Exists(f.Tree, p.output)
	p.ignored = p.ignored || p.inferred
	return &p
}

// isPlausible reports whether a recipe's pair can be built, and its output is stale or not committed.
func (f *pairing) isPlausible(p *pair) bool {
	if !slice.All(p.sources(), f.isThere) || !f.canBuildAll(p) || f.unexpressed[p.output] {
		return false
	}
	if !survey.Exists(f.Tree, p.output) {
		return p.ignored || survey.IsTemplateName(p.output)
	}
	text, isYAML := f.Text[p.output]
	return isYAML && (text == "" || f.needsOutside(p) || survey.Nearness(f.built(p), text) > 0)
}

var profileName = memo.Regexp(`^[\w.-]+$`)

// takeProfiles adds the make targets that write the same files from other overlays.
func (f *pairing) takeProfiles(recipes []*pair) {
	for _, recipe := range recipes {
		isNew := len(recipe.dirs) > 0 && f.claimed[slot{recipe.profile, recipe.output}] == nil
		for _, known := range f.claimed {
			isNew = isNew && (known.output != recipe.output || !slices.Equal(known.dirs, recipe.dirs))
		}
		isProfile := generatorName().MatchString(recipe.profile) && profileName().MatchString(recipe.profile)
		if isNew && isProfile && f.isClaimed(recipe.output) && f.canBuildAll(recipe) {
			f.take(f.inProfile(recipe, recipe.profile))
		}
	}
}

func (f *pairing) canBuildAll(p *pair) bool {
	return slice.All(p.dirs, func(dir string) bool { return f.ByDir[dir] != nil && f.canBuild(f.ByDir[dir]) })
}
