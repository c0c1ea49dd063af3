package adopt

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
)

// This file takes pairs from the repository's Makefiles and scripts. Nobody named them as
// the rules, so a pair counts only if its output matches the build, is stale, or is not committed.

var (
	// generatorName is the name of a make target whose purpose is to generate files.
	generatorName   = regexp.MustCompile(`template|flavou?r|manifest|generate`)
	generatorScript = regexp.MustCompile(`^(hack|scripts)/(gen|update|build)[\w.-]*(template|flavou?r|manifest)[\w.-]*$`)
	releaseDir      = regexp.MustCompile(`^(_?out|dist|_?artifacts|_?releases?|build|bin)/`)
	// scratchPath is the path of a file that is made for a release, or for a moment.
	scratchPath = regexp.MustCompile(releaseDir.String() + `|(^|/)(\.|tmp)|components`)
)

// recipe is the commands of a make target or a script, with where they start and what they inherit.
type recipe struct {
	makefile.Recipe
	dir string
	env map[string]string
}

// readRecipes returns the recipes of the Makefiles, and a call of each generator script that nothing calls.
func (r *repository) readRecipes(ctx context.Context) (recipes []recipe) {
	mentioned := ""
	for _, name := range r.makefiles {
		dir, printed := path.Dir(name), map[string]string{}
		read := makefile.Reader{Files: r.tree, Unset: shell.Unset, Shell: func(command string) string {
			if _, known := printed[command]; !known {
				printed[command] = r.project(nil).Output(ctx, dir, command)
			}
			return printed[command]
		}}.Read(name)
		for _, found := range read.Recipes {
			if r.runsKustomize(found.Text, map[string]bool{}) {
				recipes, mentioned = append(recipes, recipe{found, dir, read.Env}), mentioned+found.Text
			}
		}
	}
	for _, name := range r.scripts {
		// A script's caller may set what the script needs.
		calls := func(other string) bool { return other != name && strings.Contains(r.readText(other), path.Base(name)) }
		if generatorScript.MatchString(name) && !strings.Contains(mentioned, path.Base(name)) && !slices.ContainsFunc(r.scripts, calls) {
			recipes = append(recipes, recipe{Recipe: makefile.Recipe{Target: stem(name), Text: "sh " + name}, dir: "."})
		}
	}
	return recipes
}

// runsKustomize reports whether commands, or the scripts that they name, mention kustomize.
func (r *repository) runsKustomize(commands string, seen map[string]bool) bool {
	return strings.Contains(strings.ToLower(commands), "kustomize") || slices.ContainsFunc(r.scripts, func(name string) bool {
		if seen[name] || !strings.Contains(commands, path.Base(name)) {
			return false
		}
		seen[name] = true
		return r.runsKustomize(r.readText(name), seen)
	})
}

// recipePairs returns the pairs in the recipes that run kustomize, with the name of the
// make target as their profile. The targets that are there to generate files come first.
// Templates that are built straight into a release directory are returned apart.
func (f *pairing) recipePairs(ctx context.Context, recipes []recipe) (first, forRelease []*pair) {
	var rest []*pair
	for _, recipe := range recipes {
		found, _ := f.project(recipe.env).Read(ctx, recipe.dir, "", recipe.Text)
		if !slices.ContainsFunc(found, func(rule shell.Rule) bool { return len(rule.Dirs) > 0 }) {
			continue
		}
		found = slices.DeleteFunc(found, func(rule shell.Rule) bool {
			isCopy, isScratch := len(rule.Dirs) == 0, scratchPath.MatchString(rule.Output)
			return rule.Overwritten || len(rule.Run) > 0 || isCopy && isScratch || (isCopy || isScratch) && !isTemplateName(rule.Output)
		})
		for _, p := range f.pairsOf(ctx, found) {
			switch p.profile = recipe.Target; {
			case p.envsubst: // its values would come from the environment
				f.unexpressed[p.output] = true
			case scratchPath.MatchString(p.output):
				forRelease = append(forRelease, p)
			case generatorName.MatchString(recipe.Target):
				first = append(first, p)
			default:
				rest = append(rest, p)
			}
		}
	}
	return append(first, rest...), forRelease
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
	p.profile, p.inferred = profile, !exists(f.tree, p.output)
	p.ignored = p.ignored || p.inferred
	return &p
}

// isPlausible reports whether a recipe's pair can be built, and its output is stale or not committed.
func (f *pairing) isPlausible(p *pair) bool {
	hasSource := p.file == "" || exists(f.tree, p.file) || f.isClaimed(p.file)
	if !hasSource || !f.canBuildAll(p) || f.unexpressed[p.output] {
		return false
	}
	if !exists(f.tree, p.output) {
		return p.ignored || isTemplateName(p.output)
	}
	text, isYAML := f.text[p.output]
	return isYAML && (text == "" || f.needsOutside(p) || nearness(f.built(p), text) > 0)
}

var profileName = regexp.MustCompile(`^[\w.-]+$`)

// takeProfiles adds the make targets that write the same files from other overlays.
func (f *pairing) takeProfiles(recipes []*pair) {
	for _, recipe := range recipes {
		isAlternative := f.isClaimed(recipe.output) && len(recipe.dirs) > 0 && f.claimed[slot{recipe.profile, recipe.output}] == nil
		for _, known := range f.claimed {
			isAlternative = isAlternative && (known.output != recipe.output || !slices.Equal(known.dirs, recipe.dirs))
		}
		if isAlternative && generatorName.MatchString(recipe.profile) && profileName.MatchString(recipe.profile) && f.canBuildAll(recipe) {
			f.take(f.inProfile(recipe, recipe.profile))
		}
	}
}

func (f *pairing) canBuildAll(p *pair) bool {
	return !slices.ContainsFunc(p.dirs, func(dir string) bool { return f.byDir[dir] == nil || !f.canBuild(f.byDir[dir]) })
}
