package makefile

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Run is what make does for some goals.
type Run struct {
	Commands []Command
	Reached  []Target // with those that have no commands
}

// Goals are the targets that the call names, or else the default goal.
func (m *Makefile) Goals() []string {
	if len(m.goals) == 0 {
		return []string{m.DefaultGoal()}
	}
	return m.goals
}

// Make returns what make does for goals, and for all that they depend on.
func (m *Makefile) Make(goals ...string) Run { return m.run(goals, true) }

// Recipe is Make without the prerequisites.
func (m *Makefile) Recipe(target string) Run { return m.run([]string{target}, false) }

// making is one run of make.
type making struct {
	*Makefile
	withPrerequisites bool
	started           map[string]bool
	done              Run
}

func (m *Makefile) run(goals []string, withPrerequisites bool) Run {
	own := *m
	own.variables, own.steps = maps.Clone(m.variables), 0 // a recipe's $(eval …) lasts only for this run
	run := &making{Makefile: &own, withPrerequisites: withPrerequisites, started: map[string]bool{}}
	for _, goal := range goals {
		run.make(goal, scope{})
	}
	if own.steps > maxSteps {
		return Run{}
	}
	return run.done
}

func (m *making) make(target string, parent scope) {
	const deepest = 100
	if m.started[target] || parent.depth > deepest || !m.step(0) {
		return
	}
	m.started[target] = true
	m.done.Reached = append(m.done.Reached, Target{m.dir, target})
	for _, j := range m.jobsFor(target) {
		in := m.scopeOf(target, parent)
		in.unsure = in.unsure || j.unsure
		if m.withPrerequisites {
			below := scope{specific: in.specific, unsure: in.unsure, depth: parent.depth + 1}
			for _, name := range slices.Concat(j.prerequisites, j.orderOnly) {
				m.make(name, below)
			}
		}
		if len(j.recipe) > 0 {
			m.addRecipe(target, j.recipe, in.with(j.automaticVariables(target)))
		}
	}
}

func (j job) automaticVariables(target string) map[string]string {
	needed := distinct(j.prerequisites)
	variables := map[string]string{}
	for name, list := range map[string][]string{
		"@": {target}, "*": {j.stem}, "<": needed[:min(1, len(needed))],
		"^": needed, "?": needed, "+": j.prerequisites, "|": j.orderOnly,
	} {
		variables[name] = strings.Join(list, " ")
		variables[name+"D"] = strings.Join(slice.Map(list, path.Dir), " ")
		variables[name+"F"] = strings.Join(slice.Map(list, path.Base), " ")
	}
	return variables
}

func (m *making) addRecipe(target string, recipe []recipeLine, in scope) {
	var commands []Command
	isOneShell := m.explicit[".ONESHELL"] != nil
	for _, line := range recipe {
		ofLine := in
		ofLine.unsure = in.unsure || line.unsure
		isContinuation := false
		for text := range strings.SplitSeq(m.expand(line.text, ofLine), "\n") {
			if !isContinuation {
				text = strings.TrimLeft(text, "@-+ \t")
			}
			if last := len(commands) - 1; last >= 0 && (isContinuation || isOneShell) {
				commands[last].Text += "\n" + text
				commands[last].Unsure = commands[last].Unsure || ofLine.unsure
			} else if isEmpty(strings.TrimSpace(text)) != yes {
				commands = append(commands, Command{Target: Target{m.dir, target}, Text: text, Unsure: ofLine.unsure})
			}
			isContinuation = isContinued(text) && m.step(len(text))
		}
	}
	env := m.environment(in)
	for _, command := range commands {
		command.Env = env
		m.done.Commands = append(m.done.Commands, command)
	}
}

// Text is all the commands, each on its own lines.
func (r Run) Text() string {
	return strings.Join(slice.Map(r.Commands, func(command Command) string { return command.Text + "\n" }), "")
}
