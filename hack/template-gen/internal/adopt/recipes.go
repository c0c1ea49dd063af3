package adopt

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// This file takes pairs from shell commands: those of --rules, or the recipes of the Makefiles.

// earlierProfile is the profile of a pair whose output a later command overwrites.
const earlierProfile = "earlier"

func (r *repository) project() rules.Project {
	return rules.Project{Files: r.tree, Build: func(dir string, flags rules.Flags) string {
		return r.buildOf(dir, order(flag(flags.SourceOrder)))
	}}
}

// takeRules takes every pair that the user's rules state.
func (f *pairing) takeRules(ctx context.Context, given *Rules, profile string) {
	found, skipped := f.project().Read(ctx, given.Dir, given.Name, f.project().Relocate(given.Text))
	pairs := f.pairsOf(ctx, found)
	if f.skipped = skipped; len(pairs) == 0 {
		f.warnings = append(f.warnings, noRules(nil).AsWarning())
	}
	for _, p := range pairs {
		if p.envsubst { // the file shows the values that came from the environment
			if values := filledValues(f.built(p), f.body(p.output)); len(p.replace) == 0 && len(values) > 0 {
				p.envsubst, p.values, p.replace = false, nil, values
			}
		}
		if profile != "" {
			p.profile = profile
		}
		switch other := f.claimed[slot{p.profile, p.output}]; {
		case other == nil:
			f.take(p)
		case len(p.dirs) > 0 && !slices.Equal(other.dirs, p.dirs):
			f.warnings = append(f.warnings, finding.In(p.output, "the rules also build this file from %s, but it has an entry already", p.dirs[0]).
				Then("run `template-gen init --update --profile NAME` with just those rules, to add them as a profile").AsWarning())
		}
	}
}

func (f *pairing) pairsOf(ctx context.Context, found []rules.Rule) (pairs []*pair) {
	var outputs []string
	for _, rule := range found {
		outputs = append(outputs, rule.Output)
	}
	f.askGit(ctx, outputs)
	for _, rule := range found {
		for _, dir := range rule.Dirs {
			f.ruled[path.Dir(dir)] = true
		}
		if rule.Problem != "" || !isOutputName(rule.Output) {
			f.refused[rule.Output] = true
			continue
		}
		p := &pair{
			output: rule.Output, dirs: rule.Dirs, file: rule.File, run: rule.Run, runFile: rule.RunFile,
			unrestricted: rule.Unrestricted, replace: rule.Replace, values: rule.Values,
			style: style{order: order(flag(rule.SourceOrder)), ignored: f.ignored[rule.Output], helm: rule.Helm, envsubst: rule.Envsubst, header: rule.Header},
		}
		for _, dir := range rule.Dirs {
			if o := f.byDir[dir]; o != nil {
				p.unrestricted, p.remote, p.helm = p.unrestricted || o.needs.Unrestricted, p.remote || o.needs.Remote, p.helm || o.needs.Helm
			}
		}
		if rule.Overwritten {
			p.profile = earlierProfile
		}
		pairs = append(pairs, p)
	}
	return pairs
}

var (
	scriptName = regexp.MustCompile(`[\w./-]+\.sh\b`)
	// generatorName is the name of a make target whose purpose is to generate files.
	generatorName = regexp.MustCompile(`template|flavou?r|manifest|generate`)
	// scratchPath is the path of a file that is made for a release, or for a moment.
	scratchPath = regexp.MustCompile(`^(_?out|dist|_?artifacts|_?releases?|build|bin)/|(^|/)(\.|tmp)|components`)
)

// readMakefiles returns the pairs in the recipes that run kustomize, with the name of
// the make target as their profile. The targets that are there to generate files come first.
// Templates that are built straight into a release directory are returned apart.
func (f *pairing) readMakefiles(ctx context.Context) (first, forRelease []*pair) {
	var rest []*pair
	project := f.project()
	for _, name := range f.makefiles {
		dir := path.Dir(name)
		reader := makefile.Reader{Files: f.tree, Unset: rules.Unset, Shell: func(command string) string { return project.Output(ctx, dir, command) }}
		for _, recipe := range reader.Recipes(name) {
			if !f.runsKustomize(dir, recipe.Text) {
				continue
			}
			found, _ := project.Read(ctx, dir, "", recipe.Text)
			found = slices.DeleteFunc(found, func(rule rules.Rule) bool {
				isCopy, isScratch := len(rule.Dirs) == 0, scratchPath.MatchString(rule.Output)
				return rule.Overwritten || len(rule.Run) > 0 || isCopy && isScratch || (isCopy || isScratch) && !isTemplateName(rule.Output)
			})
			for _, p := range f.pairsOf(ctx, found) {
				switch p.profile = recipe.Target; {
				case p.envsubst: // its values would come from the environment
					f.refused[p.output] = true
				case scratchPath.MatchString(p.output):
					forRelease = append(forRelease, p)
				case generatorName.MatchString(recipe.Target):
					first = append(first, p)
				default:
					rest = append(rest, p)
				}
			}
		}
	}
	return append(first, rest...), forRelease
}

func (r *repository) runsKustomize(dir, recipe string) bool {
	for _, script := range scriptName.FindAllString(recipe, -1) {
		name := path.Join(dir, script)
		if path.IsAbs(script) {
			name = r.tree.Name(script)
		}
		if file, err := r.tree.Read(name); err == nil {
			recipe += string(file.Data)
		}
	}
	return strings.Contains(strings.ToLower(recipe), "kustomize")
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
	for _, dir := range p.dirs {
		if o := f.byDir[dir]; o == nil || !f.canBuild(o) {
			return false
		}
	}
	if !exists(f.tree, p.output) {
		return p.ignored || isTemplateName(p.output)
	}
	text, isYAML := f.text[p.output]
	return isYAML && (f.needsMore(p) || nearness(f.built(p), text) > 0)
}

var profileName = regexp.MustCompile(`^[\w.-]+$`)

// takeProfiles adds the make targets that write the same files from other overlays.
func (f *pairing) takeProfiles(recipes []*pair) {
	for _, recipe := range recipes {
		usual := f.claimed[slot{"", recipe.output}]
		isAlternative := usual != nil && len(recipe.dirs) > 0 && !slices.Equal(usual.dirs, recipe.dirs) &&
			f.claimed[slot{recipe.profile, recipe.output}] == nil && generatorName.MatchString(recipe.profile) && profileName.MatchString(recipe.profile)
		if isAlternative && !slices.ContainsFunc(recipe.dirs, func(dir string) bool { return f.byDir[dir] == nil || !f.canBuild(f.byDir[dir]) }) {
			f.take(f.inProfile(recipe, recipe.profile))
		}
	}
}
