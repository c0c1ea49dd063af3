package shell

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

var (
	makeMessage   = memo.Regexp(`^(g?make(\[\d+\])?|\S*(Makefile|\.mk):\d+): `)
	makeDirectory = memo.Regexp("(?m)^g?make(?:\\[\\d+\\])?: (Entering|Leaving) directory [`'\"](.*)['\"]$")
)

// interpret goes through the commands line by line. make starts a new shell for each
// line, so there a cd ends with its line. In a script it lasts.
func (m *model) interpret(ctx context.Context, dir, name, text string, env map[string]string, isScript bool) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	self := m.Files.Abs(path.Join(".", name))
	if name == "" {
		self = filepath.Join(dir, "stdin")
	}
	shell := m.shell(&invocation{dir: dir, env: withoutUnset(env)}, self, nil)
	dirs := []string{dir}
	lines := strings.SplitAfter(text, "\n")
	for at := 0; at < len(lines); {
		if makeMessage().MatchString(lines[at]) {
			switch found := makeDirectory().FindStringSubmatch(strings.TrimSpace(lines[at])); {
			case found != nil && found[1] == "Entering":
				dirs = append(dirs, found[2])
			case found != nil && len(dirs) > 1:
				dirs = dirs[:len(dirs)-1]
			}
			at++
			continue
		}
		file, length, err := parseCommand(lines[at:], self, isScript)
		m.line, m.lines[at+1] = at+1, strings.Join(lines[at:at+length], "")
		at += length
		if err != nil {
			m.skip("it cannot be parsed as a shell command")
			continue
		}
		if !isScript {
			cd := &syntax.CallExpr{Args: []*syntax.Word{literalWord("cd"), literalWord(dirs[len(dirs)-1])}}
			_ = shell.Run(ctx, cd) // in the model, cd always works
		}
		m.steps.Store(0)
		switch err := run(ctx, shell, file); {
		case ctx.Err() != nil:
			m.skip("reading the rules took too long, and stopped here")
			return
		case isFatal(err):
			m.skip(err.Error())
		case isScript && shell.Exited():
			return
		}
	}
}

// parseCommand parses the fewest lines that are complete commands.
func parseCommand(lines []string, name string, isScript bool) (file *syntax.File, length int, err error) {
	const mostLines = 2000
	first := 0
	for length = 1; length <= min(len(lines), mostLines); length++ {
		if strings.HasSuffix(lines[length-1], "\\\n") && length < len(lines) {
			continue
		}
		if first == 0 {
			first = length
		}
		file, err = parse(strings.Join(lines[:length], ""), name)
		problem, _ := errors.AsType[syntax.ParseError](err)
		switch {
		case err == nil:
			return file, length, nil
		case !isScript && strings.Contains(problem.Text, "quote"): // an apostrophe in a message of $(info …)
			return nil, first, err
		case !syntax.IsIncomplete(err) && !strings.Contains(problem.Text, "here-document"):
			return nil, first, err
		}
	}
	return nil, max(first, 1), errors.New("incomplete")
}
