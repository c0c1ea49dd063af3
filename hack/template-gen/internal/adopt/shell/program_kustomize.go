package shell

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var buildFlags = []string{
	"-o", "--output", "--load-restrictor", "--load_restrictor", "--reorder", "--helm-command",
	"--context", "--kubeconfig",
}

func (m *model) kubectl(in *invocation, args []string) error {
	flags, operands := options(args, buildFlags...)
	if first(operands) != "kustomize" {
		return errNoModel
	}
	m.build(in, flags, operands[1:])
	return nil
}

func (m *model) kustomize(in *invocation, args []string) error {
	switch flags, operands := options(args, buildFlags...); {
	case first(operands) == "build":
		m.build(in, flags, operands[1:])
	case first(operands) == "version":
		in.print(unknown.Value + "\n")
	case first(operands) == "create" && m.Version != "":
		m.createKustomization(in, args)
	default:
		m.skip("it changes a kustomization; commit the change, or use replace")
		m.editKustomization(in, operands)
	}
	return nil
}

func (m *model) build(in *invocation, flags map[string]string, operands []string) {
	built := m.built(in, flags, operands)
	target := cmp.Or(flags["-o"], flags["--output"])
	switch isDir, _ := m.stat(resolve(in.dir, target)); {
	case target == "" && in.stdout == io.Discard:
		m.skip("the build is not written to a file")
	case target == "":
		in.print(m.marker(built))
	case isDir || strings.HasSuffix(target, "/"):
		built.problem = "with -o DIR, kustomize writes one file for each object, which template-gen does not cover"
		m.write(filepath.Join(resolve(in.dir, target), built.dir, "objects"), m.marker(built))
	default:
		m.write(resolve(in.dir, target), m.marker(built))
	}
}

func (m *model) built(in *invocation, flags map[string]string, operands []string) piece {
	isSet := func(word string) bool { return unknown.WithoutUnset(word) != "" }
	if given := slice.Filter(operands, isSet); len(given) > 0 { // as in `build $EXTRA_FLAGS dir`
		operands = given
	}
	abs := resolve(in.dir, first(operands))
	restrictor := cmp.Or(flags["--load-restrictor"], flags["--load_restrictor"])
	built := piece{dir: m.anyName(abs), builtBy: in.target, flags: Flags{
		Unrestricted: strings.HasSuffix(strings.ToLower(restrictor), "none"),
		SourceOrder:  flags["--reorder"] == "none",
		Helm:         has(flags, "--enable-helm") && flags["--enable-helm"] != "false",
	}}
	switch all := strings.Join(operands, " ") + flags["--reorder"]; {
	case unknown.In(all):
		built.problem = "what kustomize builds depends on " + unknown.Describe(all)
	case len(operands) > 1:
		built.problem = "kustomize is given more than one directory"
	case m.kustomizationIn(abs) == "":
		built.problem = m.describe(abs) + " has no kustomization"
	case has(flags, "--enable-alpha-plugins", "--enable_alpha_plugins", "--enable-exec", "--enable-managedby-label"):
		built.problem = "kustomize is run with plugins or a label that template-gen does not support"
	default:
		built.actual, built.problem = m.Build(built.dir, built.flags, m.edits())
		built.text = built.actual.Text
	}
	return built
}

// kustomizationIn returns the kustomization of a directory, or "".
func (m *model) kustomizationIn(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if _, exists := m.stat(filepath.Join(dir, name)); exists {
			return filepath.Join(dir, name)
		}
	}
	return ""
}
