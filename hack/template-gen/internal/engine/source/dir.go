package source

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// The two directories of an addon.
const (
	AddonBase    = "base"
	AddonPatches = "patches"
)

// IsKustomizationName reports whether kustomize takes a file of this name for a kustomization.
func IsKustomizationName(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// KustomizationFiles returns the kustomization files in dir. One is right.
func KustomizationFiles(files *tree.Tree, dir string) []string {
	var found []string
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if entry, err := files.Stat(path.Join(dir, name)); err == nil && !entry.IsDir || err != nil && !isMissing(err) {
			found = append(found, path.Join(dir, name))
		}
	}
	return found
}

// IsBuildable reports whether dir holds an addon, or a kustomization that is no
// Component. A broken kustomization counts, so that it fails instead of vanishing.
func IsBuildable(files *tree.Tree, dir string) bool {
	if !files.IsDir(dir) {
		return false
	}
	found := KustomizationFiles(files, dir)
	if len(found) == 0 {
		return IsAddon(files, dir)
	}
	file, err := files.Read(found[0])
	if err != nil || !bytes.Contains(file.Data, []byte(types.ComponentKind)) {
		return true
	}
	var spec types.Kustomization
	if _, err := ParseYAML(file.Path, file.Data); err != nil || spec.Unmarshal(file.Data) != nil {
		return true
	}
	return spec.Kind != types.ComponentKind
}

// IsAddon reports whether dir has a base/ with YAML in it, and no kustomization in either.
func IsAddon(files *tree.Tree, dir string) bool {
	base := path.Join(dir, AddonBase)
	return len(YAMLFiles(files, base)) > 0 && len(KustomizationFiles(files, dir)) == 0 && len(KustomizationFiles(files, base)) == 0
}

// YAMLFiles returns the names of the YAML files in dir, in order. Like a shell's
// *.yaml it leaves hidden ones out, such as an editor's lock files.
func YAMLFiles(files *tree.Tree, dir string) []string {
	names, _ := files.List(dir) // an absent directory has none
	var found []string
	for _, name := range names {
		if manifest.IsYAMLName(name) && !strings.HasPrefix(name, ".") && !files.IsDir(path.Join(dir, name)) {
			found = append(found, name)
		}
	}
	return found
}

// addonKustomization writes the kustomization that an addon directory stands for.
func (w *walk) addonKustomization(dir string) (*Kustomization, error) {
	var spec types.Kustomization
	for _, name := range YAMLFiles(w.files, path.Join(dir, AddonBase)) {
		spec.Resources = append(spec.Resources, path.Join(AddonBase, name))
	}
	patches := path.Join(dir, AddonPatches)
	if _, err := w.files.List(patches); err != nil && !isMissing(err) {
		return nil, finding.In(patches, "cannot be read: %s", finding.Reason(err))
	}
	for _, name := range YAMLFiles(w.files, patches) {
		if patch, err := w.readYAML(path.Join(patches, name)); err == nil && patch.Malformed == nil && len(patch.Documents) == 0 {
			continue // kustomize refuses a patch that is all comments
		}
		spec.Patches = append(spec.Patches, types.Patch{Path: path.Join(AddonPatches, name)})
	}
	data, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	k, err := parseKustomization(dir, path.Join(dir, konfig.DefaultKustomizationFileName()), data)
	if err != nil {
		return nil, err
	}
	k.IsAddon = true
	for i := range k.Refs {
		k.Refs[i].Pos = finding.Pos{File: path.Join(dir, k.Refs[i].Value)}
	}
	return k, nil
}
