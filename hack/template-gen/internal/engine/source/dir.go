package source

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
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

// KustomizationDocuments returns the kustomizations in dir as they are written, unchecked.
func KustomizationDocuments(files *tree.Tree, dir string) []*yaml.Node {
	return slice.FlatMap(KustomizationFiles(files, dir), func(name string) []*yaml.Node {
		file, err := files.Read(name)
		if err != nil {
			return nil
		}
		documents, _ := manifest.Decode(name, file.Data) // a build that needs the file reports the error
		return documents
	})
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

// YAMLFiles returns the names of the YAML files in dir, in order. Like a shell's
// *.yaml it leaves hidden ones out, such as an editor's lock files.
func YAMLFiles(files *tree.Tree, dir string) []string {
	names, _ := files.List(dir) // an absent directory has none
	return slice.Filter(names, func(name string) bool {
		return manifest.IsYAMLName(name) && !strings.HasPrefix(name, ".") && !files.IsDir(path.Join(dir, name))
	})
}
