// Package child runs the programs that a config or a flag names. It uses no shell,
// limits their time and output, and kills the processes that they leave behind. It also
// keeps every program out of the repository of a git hook that runs the tool.
package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// pipeGrace is how long a program's own children may hold its streams open after it has ended.
const pipeGrace = 250 * time.Millisecond

// Program is a command that may be run.
type Program struct {
	Role    string        // how messages name it, such as `the processor "dhall"`
	Command []string      // a first word with a slash is a path from Dir, and one without is looked for on PATH
	Dir     string        // the working directory
	Env     []string      // KEY=VALUE, on top of the environment
	Timeout time.Duration // 0 for none
	NoExec  bool          // --no-exec was given
	Pos     finding.Pos   // where the config names it
	Install string        // the next step if it is not found

	QuotesStdout bool // an error may quote its stdout, which is no manifest

	mayPrompt bool // it may ask for a password on the terminal
}

// Find returns the program's path, or why it cannot be run.
func (p Program) Find() (string, error) {
	if len(p.Command) == 0 || p.Command[0] == "" {
		return "", finding.At(p.Pos, "%s has no command", p.Role).Then("give the program and its arguments as a list")
	}
	name := p.Command[0]
	if p.NoExec {
		return "", finding.At(p.Pos, "%s runs %s, which --no-exec forbids", p.Role, name).
			Then("run without --no-exec if you trust this program")
	}
	path, where := filepath.FromSlash(name), "is not on PATH"
	if strings.ContainsRune(path, filepath.Separator) {
		where = "does not exist"
		if !filepath.IsAbs(path) {
			path = filepath.Join(p.Dir, ".") + string(filepath.Separator) + path // Join would drop a leading ./
		}
	}
	path, err := exec.LookPath(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	switch {
	case err == nil:
		return path, nil
	case !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, fs.ErrNotExist):
		reason := finding.Reason(errors.Unwrap(err))
		return "", finding.At(p.Pos, "%s needs %s, which cannot be run: %s", p.Role, name, reason).
			Then("make it an executable file")
	case p.Install == "":
		p.Install = "install it, or correct the command; write each argument as its own list item"
	}
	return "", finding.At(p.Pos, "%s needs %s, which %s", p.Role, name, where).Then("%s", p.Install)
}

// Output runs the program with further arguments, and returns its stdout. It is
// stopped once stdout or stderr has more than limit bytes. Several programs run in
// parallel, so none gets the terminal: one that prompts fails at once.
func (p Program) Output(ctx context.Context, stdin io.Reader, limit int, args ...string) ([]byte, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	overLimit := func() { stop(stopped(fmt.Sprintf("printed more than the limit of %d MiB", limit>>20))) }
	stdout := &capture{keep: limit, limit: limit, overLimit: overLimit}
	stderr := &capture{keep: tailBytes, limit: limit, overLimit: overLimit}
	if problem := p.run(ctx, stdin, stdout, stderr, args); problem != nil {
		printed, isData := stderr.data, false
		if len(printed) == 0 {
			printed, isData = stdout.data, !p.QuotesStdout
		}
		if problem.Next == "" && regexp.MustCompile(`(?i)\b(tty|terminal)\b`).Match(printed) {
			problem.Then("this program runs without a terminal, so it cannot prompt; " +
				"give it its credentials another way")
		}
		return nil, quoting(problem, printed, isData)
	}
	return stdout.data, nil
}

// Stream runs the program with further arguments, and copies its stdout and stderr to
// out as they come. The program may prompt on the terminal, as sudo and ssh do, so at a
// terminal only one runs at a time. The error of a timeout is also a context.DeadlineExceeded.
func (p Program) Stream(ctx context.Context, out io.Writer, args ...string) error {
	p.mayPrompt = true
	if hasTerminal() {
		terminal.Lock()
		defer terminal.Unlock()
	}
	started := time.Now()
	tail := &capture{keep: tailBytes}
	both := io.MultiWriter(tail, out)
	problem := p.run(ctx, nil, both, both, args)
	switch {
	case problem == nil:
		return nil
	case p.Timeout > 0 && time.Since(started) >= p.Timeout:
		return finding.Tagged(WithLastLines(problem, tail.data), context.DeadlineExceeded)
	}
	return WithLastLines(problem, tail.data)
}

var terminal sync.Mutex

// stopped is why a program was killed.
type stopped string

func (s stopped) Error() string { return string(s) }

func (p Program) run(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer, args []string) *finding.Finding {
	path, err := p.Find()
	if err != nil {
		return finding.All(err)[0]
	}
	if p.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, p.Timeout, stopped(fmt.Sprintf("timed out after %s", p.Timeout)))
		defer cancel()
	}
	cmd := exec.CommandContext(ctx, path, p.Command[1:]...)
	cmd.Args = append(cmd.Args, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Dir, stdin, stdout, stderr
	cmd.Env = append(cmd.Environ(), p.Env...)
	cmd.WaitDelay = pipeGrace
	killLeftovers := setProcessGroup(cmd, p.mayPrompt)
	if err := cmd.Start(); err != nil {
		return finding.At(p.Pos, "%s cannot be started: %s", p.Role, finding.Reason(err)).
			Then("check that %s is a program, or a script whose #! line names one", p.Command[0])
	}
	err = cmd.Wait()
	killLeftovers()
	if reason, wasStopped := errors.AsType[stopped](context.Cause(ctx)); wasStopped {
		return finding.At(p.Pos, "%s %s, and was stopped", p.Role, reason).
			Then("run %s by hand to see why", p.Command[0])
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return finding.At(p.Pos, "%s failed: %v", p.Role, err)
	}
	return nil
}

// InScratch gives a program's files a temporary directory, and deletes that afterwards.
func InScratch[T any](work func(dir string) (T, error)) (result T, err error) {
	dir, err := os.MkdirTemp("", "template-gen-")
	if err != nil {
		return result, finding.New("cannot create a temporary directory: %s", finding.Reason(err)).Then("check TMPDIR")
	}
	defer os.RemoveAll(dir)
	return work(dir)
}
