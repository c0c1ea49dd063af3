package shell

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var (
	goTools = slice.Set([]string{"kustomize", "envsubst", "yq", "gojq", "goreleaser"})
	// goInCI is what go prints where releases are made.
	goInCI = map[string]string{"env GOOS": "linux", "env GOARCH": "amd64"}
)

// goCommand follows `go run` and `go tool` to the tools that have a model.
func (m *model) goCommand(in *invocation, args []string) error {
	if answer, isKnown := goInCI[strings.Join(args, " ")]; isKnown && m.Version != "" {
		return in.printLines(answer)
	}
	moved, words := *in, []string{}
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-C" && i+1 < len(args):
			i++
			moved.dir = resolve(in.dir, args[i])
		case slices.Contains([]string{"-modfile", "-tags", "-mod"}, arg):
			i++
		case !strings.HasPrefix(arg, "-"):
			words = append(words, arg)
		}
		switch {
		case len(words) == 1 && words[0] == "build":
			flags, packages := options(args[i+1:], "-o", "-tags", "-ldflags")
			if len(packages) == 1 && strings.HasPrefix(packages[0], ".") {
				m.compiled.Store(resolve(moved.dir, flags["-o"]), goPackage{moved.dir, packages[0]})
			}
			m.noteOutputFiles(&moved, args, unknownProgram("go"))
			return nil
		case len(words) == 1 && slices.Contains([]string{"install", "mod", "get"}, words[0]):
			return nil
		case len(words) == 2 && (words[0] == "run" || words[0] == "tool") && goTools[programName(words[1])]:
			if slices.Contains(args[:i], "-n") {
				return m.which(in, words[1:])
			}
			return m.program(&moved, args[i:])
		}
	}
	return errNoModel
}

// goPackage is the source of a program that the commands compile.
type goPackage struct{ dir, path string }

// runCompiled treats a program that `go build` made as `go run` of its package, which a target can rely on.
func (m *model) runCompiled(in *invocation, source goPackage, args []string) {
	command := []string{"go", "run", source.path}
	for _, arg := range args {
		if _, exists := m.stat(resolve(in.dir, arg)); exists && source.dir != in.dir {
			arg = resolve(in.dir, arg)
		}
		command = append(command, arg)
	}
	moved := *in
	moved.dir = source.dir
	m.other(&moved, command)
}
