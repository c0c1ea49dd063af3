package adopt

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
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
	for _, dir := range f.makefileDirs {
		read, err := f.commands.Makefile(ctx, makefile.Call{Dir: dir})
		if err != nil {
			f.warnings = append(f.warnings, finding.In(f.makefileIn(dir), "init did not read this Makefile, because %v", err).
				Then("pass its commands with `make -nB TARGET | template-gen init --update --rules -`").AsWarning())
			continue
		}
		defaultGoal := read.DefaultGoal()
		for _, name := range read.Targets() {
			run := read.Recipe(name)
			if name == defaultGoal || generatorName.MatchString(name) || read.PassesVariables(name) || editsInPlace.MatchString(textOf(run)) {
				run = read.Make(name) // what it depends on matters too
			}
			if text := textOf(run); f.mayGenerate(text, map[string]bool{}) || startsMake.MatchString(text) {
				goals = append(goals, goal{makefile.Target{Dir: dir, Name: name}, f.commands.Run(ctx, run)})
				called.WriteString(text)
			}
		}
	}
	for _, name := range f.scripts {
		// A script's caller may set what the script needs.
		calls := func(other string) bool { return other != name && strings.Contains(f.readText(other), path.Base(name)) }
		if generatorScript.MatchString(name) && !strings.Contains(called.String(), path.Base(name)) && !slices.ContainsFunc(f.scripts, calls) {
			goals = append(goals, goal{makefile.Target{Name: stem(name)}, f.commands.Run(ctx, scriptRun(name, nil))})
		}
	}
	return goals
}

var (
	editsInPlace    = regexp.MustCompile(`sed +-i`)
	startsMake      = regexp.MustCompile(`(^|[\s;&(])make\s`)
	writesSeparator = regexp.MustCompile(`(echo|printf)\b.*[^-]---[^-]`)
)

func textOf(run makefile.Run) string {
	var text strings.Builder
	for _, command := range run.Commands {
		text.WriteString(command.Text + "\n")
	}
	return text.String()
}

// scriptRun starts a script from the top of the project.
func scriptRun(name string, env map[string]string) makefile.Run {
	return makefile.Run{Commands: []makefile.Command{{Target: makefile.Target{Dir: "."}, Text: "sh " + strconv.Quote(name), Env: env}}}
}

// makefileIn returns the file that make reads in a directory.
func (r *repository) makefileIn(dir string) string {
	for _, name := range makefile.Names {
		if r.tree.IsFile(path.Join(dir, name)) {
			return path.Join(dir, name)
		}
	}
	return ""
}

// mayGenerate reports whether commands, or the scripts that they name, mention kustomize or join documents.
func (r *repository) mayGenerate(commands string, seen map[string]bool) bool {
	if strings.Contains(strings.ToLower(commands), "kustomize") || writesSeparator.MatchString(commands) {
		return true
	}
	return slices.ContainsFunc(r.scripts, func(name string) bool {
		if seen[name] || !strings.Contains(commands, path.Base(name)) {
			return false
		}
		seen[name] = true
		return r.mayGenerate(r.readText(name), seen)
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
		isMeantToBeRun := generatorName.MatchString(g.Name) && otherPurpose.MatchString(caller.Name)
		overruled = overruled || usesRecipe && !isMeantToBeRun
	}
	return overruled
}

// otherPurpose is the name of a goal that uses what is generated, for something other than a release.
var otherPurpose = regexp.MustCompile(`(^|[-_./])(staging|nightly|dev|local|tests?|e2e|clean|notes|verify|deploy|overrides|tilt|examples?)($|[-_.])`)
