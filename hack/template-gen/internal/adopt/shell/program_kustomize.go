package shell

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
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

// createKustomization follows `kustomize create`, with or without --resources.
func (m *model) createKustomization(in *invocation, args []string) {
	flags, _ := options(args, "--resources")
	stream := "kind: Kustomization\n"
	if resources, isGiven := flags["--resources"]; isGiven {
		stream += "resources: [" + resources + "]\n"
		delete(flags, "--resources")
	}
	if len(flags) > 0 {
		stream = m.spoil(stream, "init cannot follow the flags of `kustomize create`")
	}
	m.write(resolve(in.dir, "kustomization.yaml"), stream)
}

// editKustomization follows `kustomize edit set image` and `add resource`. After any other edit, the text is not known.
func (m *model) editKustomization(in *invocation, operands []string) {
	abs := m.kustomizationIn(in.dir)
	if abs == "" || len(operands) < 3 || operands[0] != "edit" {
		return
	}
	command, args := strings.Join(operands[:3], " "), operands[3:]
	reason := "`kustomize " + command + "` changes " + m.describe(abs)
	stream := m.readOrSpoil(abs)
	switch command {
	case "edit set image":
		for _, arg := range args {
			change := parseImage(arg)
			result := cmp.Or(change.NewName, change.Name) + strings.TrimSuffix(":"+change.NewTag, ":")
			stream = m.rewritten(stream, reason, editing(func(k *types.Kustomization) { setImage(k, change) }), result)
		}
	case "edit add resource":
		add := func(k *types.Kustomization) { k.Resources = append(k.Resources, args...) }
		stream = m.rewritten(stream, reason, editing(add))
	default:
		stream = m.spoil(stream, reason)
	}
	m.write(abs, stream)
}

// editing turns an edit of a kustomization into one of its text.
func editing(edit func(*types.Kustomization)) func(string) (string, error) {
	return func(text string) (string, error) {
		var kustomization types.Kustomization
		if err := yaml.Unmarshal([]byte(text), &kustomization); err != nil {
			return "", err
		}
		edit(&kustomization)
		edited, err := yaml.Marshal(kustomization)
		return string(edited), err
	}
}

// parseImage reads NAME=NEW:TAG, NAME=NEW@DIGEST or NAME:TAG.
func parseImage(arg string) types.Image {
	name, result, renames := strings.Cut(arg, "=")
	if !renames || strings.HasSuffix(name, unknown.Start) { // that = is a part of a marker
		renames, result = false, arg
	}
	newName, version := image.Split(result)
	tag, digest, _ := strings.Cut(version, "@")
	change := types.Image{Name: newName, NewTag: strings.TrimPrefix(tag, ":"), Digest: digest}
	if renames {
		change.Name, change.NewName = name, newName
	}
	return change
}

// setImage replaces a kustomization's entry for an image. A * keeps that part of the old entry.
func setImage(k *types.Kustomization, change types.Image) {
	i := slices.IndexFunc(k.Images, func(old types.Image) bool { return old.Name == change.Name })
	if i < 0 {
		i = len(k.Images)
		k.Images = append(k.Images, types.Image{})
	}
	if change.NewName == "*" {
		change.NewName = k.Images[i].NewName
	}
	if change.NewTag == "*" {
		change.NewTag = k.Images[i].NewTag
	}
	k.Images[i] = change
}
