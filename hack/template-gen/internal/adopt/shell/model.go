package shell

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
)

// The limits stop loops that wait for something, and scripts that call themselves.
const (
	maxSteps     = 10_000 // for one line of the rules, with the scripts that it calls
	bytesPerStep = 4096   // so that a text that keeps growing uses the steps up
	maxDepth     = 30
	timeLimit    = 30 * time.Second
)

var errEndless = errors.New("its commands seem to loop forever")

// model is the world in which commands are interpreted.
type model struct {
	*Project
	nestedMake         nestedMake
	flips              bool         // it takes the other branch at each condition that it cannot decide
	guessed            atomic.Bool  // it met such a condition
	unsure             atomic.Int64 // above 0 within a command of make that may not run
	recipeLines        atomic.Int64
	steps, temporaries atomic.Int64
	line               int // of the command that is being interpreted
	lines              map[int]string

	made       sync.Map // the directories that mkdir made
	compiled   sync.Map // by file, the goPackage that go build made it from
	generators sync.Map // by directory, the program that writes into it
	generated  sync.Map // by file, the same, once the file was read

	lock    sync.Mutex // the commands of a pipeline run in parallel
	written map[string]*writtenFile
	pieces  []*piece
	skipped map[int][]string
	reached []makefile.Target
}

func newModel(p *Project, nested nestedMake) *model {
	return &model{
		Project: p, nestedMake: nested,
		lines: map[int]string{}, written: map[string]*writtenFile{}, skipped: map[int][]string{},
	}
}

// step counts a command that handles a text of some size, and reports whether it may run.
func (m *model) step(size int) bool { return m.steps.Add(int64(1+size/bytesPerStep)) <= maxSteps }

func (m *model) skip(reason string) { m.skipAt(m.line, reason) }

func (m *model) skipAt(line int, reason string) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if !slices.Contains(m.skipped[line], reason) {
		m.skipped[line] = append(m.skipped[line], reason)
	}
}

func (m *model) unskip(line int, reason string) {
	m.skipped[line] = slices.DeleteFunc(m.skipped[line], func(other string) bool { return other == reason })
}

// invocation is the surroundings of one program.
type invocation struct {
	ctx    context.Context
	dir    string
	env    map[string]string // the exported variables
	stdin  io.Reader
	stdout io.Writer
	depth  int
	target makefile.Target // whose recipe it is a part of
}

func (in *invocation) print(text string) { _, _ = io.WriteString(in.stdout, text) } // a closed pipe is no fault

func (in *invocation) input() string {
	if in.stdin == nil {
		return ""
	}
	data, _ := io.ReadAll(in.stdin) // what was read is all there is
	return string(data)
}

// shell returns an interpreter whose every way out leads into the model.
func (m *model) shell(parent *invocation, self string, args []string) *interp.Runner {
	// No directory can be made below /dev/null, so the interpreter cannot create its named pipes.
	env := []string{"TMPDIR=" + scratchDir, "HOME=" + unknown.Unset("HOME"), "BASH_SOURCE=" + self, "PWD=" + parent.dir}
	for name, value := range parent.env {
		if !slices.Contains([]string{"TMPDIR", "BASH_SOURCE", "PWD"}, name) {
			env = append(env, name+"="+value)
		}
	}
	execute := func(ctx context.Context, args []string) error {
		call := interp.HandlerCtx(ctx)
		in := &invocation{
			ctx: ctx, dir: call.Dir, env: map[string]string{}, stdin: call.Stdin, stdout: call.Stdout,
			depth: parent.depth + 1, target: parent.target,
		}
		for name, variable := range call.Env.Each {
			if variable.Exported && variable.IsSet() {
				in.env[name] = variable.String()
			}
		}
		return m.program(in, args)
	}
	shell, _ := interp.New( // it fails only for options that are not used here
		interp.Env(expand.ListEnviron(env...)),
		interp.Params(append([]string{"--"}, args...)...),
		interp.StdIO(parent.stdin, parent.stdout, nil),
		interp.CallHandler(m.builtin),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return execute }),
		interp.OpenHandler(m.open), interp.StatHandler(m.statForShell), interp.ReadDirHandler2(m.readDir),
		interp.AccessHandler(func(context.Context, string, interp.AccessMode) error { return nil }),
	)
	shell.Dir = parent.dir // not through the option, which looks at the disk
	return shell
}

// builtin changes the built-in commands that would end a script because the model
// lacks a tool, or because it answered a question differently from a real machine.
func (m *model) builtin(ctx context.Context, args []string) ([]string, error) {
	size := len(strings.Join(args, ""))
	for _, variable := range interp.HandlerCtx(ctx).Env.Each {
		size += len(variable.Str) + len(variable.List)*bytesPerStep/100
	}
	if !m.step(size) {
		return nil, errEndless
	}
	switch name, rest := args[0], args[1:]; {
	case (name == "cd" || name == "pushd") && len(rest) > 0:
		// If cd failed, the next command would seem to work on the files of the old directory.
		m.made.Store(resolve(interp.HandlerCtx(ctx).Dir, rest[len(rest)-1]), true)
		return []string{name, rest[len(rest)-1]}, nil
	case name == "printf" && len(rest) > 1 && rest[0] == "--": // the interpreter would print the --
		return append([]string{name}, rest[1:]...), nil
	case name == "[" || name == "test":
		return m.test(args), nil
	case name == "pwd":
		return args[:1], nil
	case name == "command" && len(rest) > 1 && rest[0] == "-v", name == "type" && len(rest) > 0:
		return []string{"echo", rest[len(rest)-1]}, nil
	case name == "set" && !slices.Contains(rest, "--"), name == "exit" && len(rest) > 0 && rest[0] != "0",
		slices.Contains([]string{"trap", "hash", "umask", "ulimit"}, name):
		return []string{"true"}, nil
	}
	return args, nil
}

// script interprets a shell script as a program of its own.
func (m *model) script(in *invocation, self, text string, args []string) error {
	file, err := parse(text, self)
	if err != nil {
		m.skip("a script in it cannot be parsed")
		return nil
	}
	return run(in.ctx, m.shell(in, self, args), file)
}

func run(ctx context.Context, shell *interp.Runner, file *syntax.File) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it uses shell syntax that init does not support")
		}
	}()
	err = shell.Run(ctx, file)
	if ctx.Err() != nil {
		return errEndless
	}
	return err
}

func isFatal(err error) bool {
	_, isStatus := errors.AsType[interp.ExitStatus](err)
	return err != nil && !isStatus
}
