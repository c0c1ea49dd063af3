package lint

import (
	"context"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// withTargetsOfPatches replaces each named file that is a kustomization or a patch by the
// targets that use it. Such a file is not a template, so checking it alone would give false errors.
func withTargetsOfPatches(ctx context.Context, s Subject) (Subject, error) {
	if len(s.Files) == 0 {
		return s, nil
	}
	all, err := s.Runner.LocalSources(ctx, s.Runner.Plan.Targets)
	users := map[string][]*plan.Target{}
	for _, sources := range all {
		for _, name := range slice.FlatMap(sources.Graphs, kustomizationsAndPatches) {
			users[name] = append(users[name], sources.Target)
		}
	}
	s.Targets = slices.Clone(s.Targets)
	for _, file := range s.Files {
		for _, target := range users[file.Path] {
			if !slices.Contains(s.Targets, target) {
				s.Targets = append(s.Targets, target)
			}
		}
	}
	s.Files = slice.Without(s.Files, func(file *tree.File) bool { return len(users[file.Path]) > 0 })
	return s, err
}

// kustomizationsAndPatches returns the YAML files of a build that are not its resources.
func kustomizationsAndPatches(graph *source.Graph) (names []string) {
	for _, k := range graph.Kustomizations {
		names = append(names, k.File)
		for _, ref := range k.Refs {
			if file := graph.YAML(k, ref); file != nil && ref.Role != source.Resource {
				names = append(names, file.File)
			}
		}
	}
	return names
}

// withoutLonePatches drops the named files that are patches of no target, and returns their names.
func withoutLonePatches(s Subject) (_ Subject, patches []string) {
	var others []*tree.File
	for _, file := range s.Files {
		if isListedAsPatch(s.Runner.Plan.Tree, file.Path) {
			patches = append(patches, file.Path)
		} else {
			others = append(others, file)
		}
	}
	s.Files = others
	return s, patches
}

// isListedAsPatch asks the kustomizations beside and above a file.
func isListedAsPatch(files *tree.Tree, name string) bool {
	for dir := path.Dir(name); tree.Within(".", dir); dir = path.Dir(dir) {
		if slices.Contains(patchesIn(files, dir), name) {
			return true
		}
		if dir == "." {
			break
		}
	}
	return false
}

// patchesIn returns each value under the patches of a directory's kustomization, read as a path.
func patchesIn(files *tree.Tree, dir string) (names []string) {
	for _, document := range source.KustomizationDocuments(files, dir) {
		manifest.Walk(document, func(at manifest.Path, node *yaml.Node) {
			if len(at) > 0 && strings.HasPrefix(at[0], "patches") {
				names = append(names, path.Join(dir, node.Value))
			}
		})
	}
	return names
}
