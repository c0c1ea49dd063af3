package shell

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
)

// nestedMake is what becomes of a command that starts make.
type nestedMake int

const (
	followed       nestedMake = iota
	printedAlready            // with -n, make prints what a nested make does
	notFollowed
)

// The limit stops a make that keeps starting itself.
const (
	maxRecipeLines = 5000
	linesPerStart  = 10
)

func (m *model) make(in *invocation, args []string) error {
	dir, inside := m.name(in.dir)
	switch {
	case m.nestedMake == printedAlready:
		return nil
	case m.nestedMake == notFollowed || !inside:
		return errNoModel
	case m.recipeLines.Add(linesPerStart) > maxRecipeLines:
		return errEndless
	}
	read, err := m.Makefile(in.ctx, makefile.Call{Dir: dir, Args: args, Env: in.env})
	if err != nil {
		return errNoModel
	}
	m.runMake(in, read.Make(read.Goals()...))
	return nil
}

// runMake starts a shell for each command, as make does.
func (m *model) runMake(parent *invocation, run makefile.Run) {
	m.lock.Lock()
	m.reached = append(m.reached, run.Reached...)
	m.lock.Unlock()
	for _, command := range run.Commands {
		if m.recipeLines.Add(1) > maxRecipeLines || parent.ctx.Err() != nil {
			return
		}
		in := &invocation{
			ctx: parent.ctx, dir: m.Files.Abs(command.Target.Dir), env: withoutUnset(command.Env),
			stdout: cmp.Or(parent.stdout, io.Discard), depth: parent.depth, target: command.Target,
		}
		m.steps.Store(0)
		if command.Unsure {
			m.unsure.Add(1)
		}
		_ = m.script(in, "sh", command.Text, nil) // a command may fail only in the model, so the next one runs anyway
		if command.Unsure {
			m.unsure.Add(-1)
		}
	}
}

// withoutUnset leaves out the variables that have no value, so that a script's own default counts.
func withoutUnset(env map[string]string) map[string]string {
	env = maps.Clone(env)
	maps.DeleteFunc(env, func(_, value string) bool { return value != "" && unknown.WithoutUnset(value) == "" })
	return env
}

// wrappedMake returns the make that another program starts, as in `devbox run -- make release`, or nil.
func wrappedMake(args []string) []string {
	at := slices.Index(args, "make")
	if at <= 0 || at == len(args)-1 || slices.Contains(args[:at], "install") {
		return nil
	}
	return args[at:]
}
