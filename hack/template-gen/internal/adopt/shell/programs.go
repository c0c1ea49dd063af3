package shell

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/interp"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

var (
	// versionSuffix is how Makefiles name the tools that they install, as in kustomize-v5.3.0.
	versionSuffix = memo.Regexp(`([-_@]v?\d[\w.+-]*|@\w+|\.exe)$`)
	majorVersion  = memo.Regexp(`/v\d+(@.*)?$`)
	// unknownSuffix is such a version that a program prints, as `go list -m` does.
	unknownSuffix = memo.Regexp(`(\w)([-_@]v?)?` + unknown.Start + `[^` + unknown.End + `]*` + unknown.End + `$`)
	shellShebang  = memo.Regexp(`^#!.*\b(ba|da|z)?sh\b`)

	// harmless programs generate nothing.
	harmless = []string{"touch", "chmod", "ln", "rmdir"}

	errFalse   = interp.ExitStatus(1)
	errNoModel = errors.New("the model does not know this use of the program")
)

func programName(word string) string {
	if marker, name := unknown.FirstName(word); marker != "" && marker == word { // $KUSTOMIZE
		return strings.TrimSuffix(strings.ToLower(name), "_bin")
	}
	word = unknownSuffix().ReplaceAllString(word, "$1")
	return versionSuffix().ReplaceAllString(path.Base(majorVersion().ReplaceAllString(word, "")), "")
}

// program does in the model what a program would do.
func (m *model) program(in *invocation, args []string) error {
	if !m.step(0) || in.depth > maxDepth {
		return errEndless
	}
	name := programName(args[0])
	err := errNoModel
	if model := m.modelOf(name); model != nil {
		err = model(in, args[1:])
	} else if strings.Contains(args[0], "/") {
		err = m.ownProgram(in, resolve(in.dir, args[0]), args[1:])
	}
	if !errors.Is(err, errNoModel) {
		return err
	}
	if wrapped := wrappedMake(args); wrapped != nil && m.Version != "" {
		return m.program(in, wrapped)
	}
	if !slices.Contains(harmless, name) {
		m.other(in, args)
	}
	return nil
}

// ownProgram follows a shell script of the project, or a program that the commands have compiled.
func (m *model) ownProgram(in *invocation, abs string, args []string) error {
	found, _ := m.compiled.Load(abs)
	if source, isCompiled := found.(goPackage); isCompiled {
		m.runCompiled(in, source, args)
		return nil
	}
	text, _ := m.read(abs)
	if shellShebang().MatchString(text) || text != "" && strings.HasSuffix(abs, ".sh") {
		return m.script(in, abs, text, args)
	}
	return errNoModel
}

// programModel stands in for a program. It returns errNoModel for a use that it does not know.
type programModel func(in *invocation, args []string) error

func (m *model) modelOf(name string) programModel {
	forReleases := map[string]programModel{
		"gh": m.gh, "goreleaser": m.goReleaser, "docker": m.docker, "uname": m.uname, "yq": m.jq, "gojq": m.jq,
		"head": m.oneLine, "tail": m.oneLine,
	}
	if model := forReleases[name]; model != nil && m.Version != "" {
		return model
	}
	return map[string]programModel{
		"kustomize": m.kustomize, "kubectl": m.kubectl, "oc": m.kubectl, "go": m.goCommand, "git": m.git,
		"make": m.make, "gmake": m.make, flipProgram: m.flip,
		"sh": m.sh, "bash": m.sh, "env": m.env, "xargs": m.xargs, "which": m.which, "sleep": m.sleep,
		"cat": m.cat, "tee": m.tee, "cp": m.cp, "install": m.cp, "rsync": m.rsync,
		"mv": m.mv, "rm": m.rm, "mkdir": m.mkdir, "mktemp": m.mktemp,
		"sed": m.sed, "gsed": m.sed, "envsubst": m.envsubst, "base64": m.base64, "tr": m.tr,
		"find": m.find, "ls": m.ls, "grep": m.grep, "sort": m.sort, "cut": m.cut,
		"basename": m.basename, "dirname": m.dirname, "realpath": m.realpath, "readlink": m.realpath,
	}[name]
}

// options separates flags from operands. valued lists the flags that take a value.
func options(args []string, valued ...string) (flags map[string]string, operands []string) {
	flags = map[string]string{}
	for i := 0; i < len(args); i++ {
		name, value, hasValue := strings.Cut(args[i], "=")
		switch arg := args[i]; {
		case arg == "--":
			return flags, append(operands, args[i+1:]...)
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			operands = append(operands, arg)
		case slices.Contains(valued, arg) && i+1 < len(args):
			i++
			flags[arg] = args[i]
		case strings.HasPrefix(arg, "--"), hasValue && slices.Contains(valued, name):
			flags[name] = value
		case slices.Contains(valued, arg[:2]):
			flags[arg[:2]] = arg[2:]
		default:
			for _, letter := range arg[1:] {
				flags["-"+string(letter)] = ""
			}
		}
	}
	return flags, operands
}

// first returns "" if there is no word.
func first(words []string) string { return strings.Join(words[:min(1, len(words))], "") }

func has(flags map[string]string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, given := flags[name]; return given })
}

// git answers for a release as in CI's checkout, which is clean and has one tag.
func (m *model) git(in *invocation, args []string) error {
	flags, words := options(args, "-C")
	switch command := first(words); {
	case has(flags, "--show-toplevel"):
		return in.printLines(m.Files.Root())
	case m.Version == "":
	case command == "describe", command == "tag" && has(flags, "--points-at"):
		return in.printLines(m.Version)
	case command == "status" && has(flags, "--porcelain", "--short", "-s"), command == "diff" && has(flags, "--quiet"):
		return nil
	}
	return errNoModel
}

// uname answers as CI does, which makes releases on Linux.
func (m *model) uname(in *invocation, args []string) error {
	if len(args) > 0 && args[0] != "-s" {
		return errNoModel
	}
	return in.printLines("Linux")
}

// sleep uses up many steps, so that a loop that waits for a cluster ends soon.
func (m *model) sleep(*invocation, []string) error {
	m.steps.Add(maxSteps / 20)
	return nil
}

func (m *model) which(in *invocation, args []string) error { return in.printLines(args...) }

func (m *model) sh(in *invocation, args []string) error {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case !strings.HasPrefix(arg, "-"):
			text, exists := m.read(resolve(in.dir, arg))
			if !exists {
				return errNoModel
			}
			return m.script(in, resolve(in.dir, arg), text, args[i+1:])
		case strings.HasSuffix(arg, "o"): // -o pipefail
			i++
		case strings.HasSuffix(arg, "c") && !strings.HasPrefix(arg, "--") && i+1 < len(args):
			rest := args[i+2:] // the script's $0, and its arguments
			return m.script(in, cmp.Or(first(rest), "sh"), args[i+1], rest[min(1, len(rest)):])
		}
	}
	return errNoModel
}

func (m *model) env(in *invocation, args []string) error {
	for i, arg := range args {
		if name, value, isAssignment := strings.Cut(arg, "="); isAssignment {
			in.env[name] = value
		} else if !strings.HasPrefix(arg, "-") {
			return m.program(in, args[i:])
		}
	}
	return errNoModel
}
