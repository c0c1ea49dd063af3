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

// editKustomization follows `kustomize edit set image`. After any other edit, the text is not known.
func (m *model) editKustomization(in *invocation, operands []string) {
	abs := m.kustomizationIn(in.dir)
	if abs == "" || len(operands) < 3 || operands[0] != "edit" {
		return
	}
	command := strings.Join(operands[:3], " ")
	reason := "`kustomize " + command + "` changes " + m.describe(abs)
	stream := m.readOrSpoil(abs)
	if command != "edit set image" {
		m.write(abs, m.spoil(stream, reason))
		return
	}
	for _, arg := range operands[3:] {
		change := parseImage(arg)
		result := cmp.Or(change.NewName, change.Name) + strings.TrimSuffix(":"+change.NewTag, ":")
		stream = m.rewritten(stream, reason, func(text string) (string, error) { return setImage(text, change) }, result)
	}
	m.write(abs, stream)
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
func setImage(text string, change types.Image) (string, error) {
	var kustomization types.Kustomization
	if err := yaml.Unmarshal([]byte(text), &kustomization); err != nil {
		return "", err
	}
	i := slices.IndexFunc(kustomization.Images, func(old types.Image) bool { return old.Name == change.Name })
	if i < 0 {
		i, kustomization.Images = len(kustomization.Images), append(kustomization.Images, types.Image{})
	}
	if change.NewName == "*" {
		change.NewName = kustomization.Images[i].NewName
	}
	if change.NewTag == "*" {
		change.NewTag = kustomization.Images[i].NewTag
	}
	kustomization.Images[i] = change
	edited, err := yaml.Marshal(kustomization)
	return string(edited), err
}
