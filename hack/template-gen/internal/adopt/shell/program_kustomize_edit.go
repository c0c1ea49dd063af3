package shell

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
)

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
