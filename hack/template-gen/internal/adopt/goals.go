package adopt

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// This file follows the Makefiles and scripts of the repository, to see what each of their goals writes.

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
			f.warnings = append(f.warnings, finding.In(f.MakefileIn(dir), "init did not read this Makefile, because %v", err).
				Then("pass its commands with `make -nB TARGET | template-gen init --update --rules -`").AsWarning())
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
		calls := func(other string) bool { return other != name && strings.Contains(f.ReadText(other), path.Base(name)) }
		if !generatorScript().MatchString(name) || strings.Contains(called.String(), path.Base(name)) {
			continue
		}
		if !slices.ContainsFunc(f.Scripts, calls) {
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
