package shell

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

var buildFlags = []string{
	"-o", "--output", "--load-restrictor", "--load_restrictor", "--reorder", "--helm-command", "--context", "--kubeconfig",
}

func (m *model) kubectl(in *invocation, args []string) (bool, error) {
	flags, operands := options(args, buildFlags...)
	if len(operands) == 0 || operands[0] != "kustomize" {
		return false, nil
	}
	m.build(in, flags, operands[1:])
	return true, nil
}

func (m *model) kustomize(in *invocation, args []string) (bool, error) {
	switch flags, operands := options(args, buildFlags...); {
	case len(operands) > 0 && operands[0] == "build":
		m.build(in, flags, operands[1:])
	case len(operands) > 0 && operands[0] == "version":
		in.print(unknown + "\n")
	default:
		m.skip("it changes a kustomization; commit the change, or use replace")
	}
	return true, nil
}

func (m *model) build(in *invocation, flags map[string]string, operands []string) {
	isUnset := func(word string) bool { return variableMarker.FindString(word) == word }
	if given := slices.DeleteFunc(slices.Clone(operands), isUnset); len(given) > 0 { // as in `build $EXTRA_FLAGS dir`
		operands = given
	}
	abs := resolve(in.dir, append(operands, ".")[0])
	name, inside := m.name(abs)
	built := piece{dir: name, flags: Flags{
		Unrestricted: strings.HasSuffix(strings.ToLower(cmp.Or(flags["--load-restrictor"], flags["--load_restrictor"])), "none"),
		SourceOrder:  flags["--reorder"] == "none",
		Helm:         has(flags, "--enable-helm") && flags["--enable-helm"] != "false",
	}}
	switch all := strings.Join(operands, " "); {
	case hasMarker(all):
		built.problem = "what kustomize builds depends on " + describeMarker(all)
	case len(operands) > 1:
		built.problem = "kustomize is given more than one directory"
	case !inside || len(source.KustomizationFiles(m.Files, name)) == 0:
		built.problem = m.describe(abs) + " has no kustomization"
	case has(flags, "--enable-alpha-plugins", "--enable_alpha_plugins", "--enable-exec", "--enable-managedby-label"):
		built.problem = "kustomize is run with plugins or a label that template-gen does not support"
	default:
		built.text = m.Build(name, built.flags)
	}
	target := cmp.Or(flags["-o"], flags["--output"])
	switch isDir, _ := m.stat(resolve(in.dir, target)); {
	case target == "" && in.stdout == io.Discard:
		m.skip("the build is not written to a file")
	case target == "":
		in.print(m.marker(built))
	case isDir:
		m.skip("kustomize writes one file for each object into a directory")
	default:
		m.write(resolve(in.dir, target), m.marker(built))
	}
}
