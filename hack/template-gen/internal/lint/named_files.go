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
		for _, graph := range sources.Graphs {
			for _, k := range graph.Kustomizations {
				users[k.File] = append(users[k.File], sources.Target)
				for _, ref := range k.Refs {
					if file := graph.YAML(k, ref); file != nil && ref.Role != source.Resource {
						users[file.File] = append(users[file.File], sources.Target)
					}
				}
			}
		}
	}
	s.Targets = slices.Clone(s.Targets)
	s.Files = slice.Without(s.Files, func(file *tree.File) bool {
		for _, target := range users[file.Path] {
			if !slices.Contains(s.Targets, target) {
				s.Targets = append(s.Targets, target)
			}
		}
		return len(users[file.Path]) > 0
	})
	return s, err
}

// withoutLonePatches drops each named file that a kustomization beside or above it lists as a patch, and returns their names.
func withoutLonePatches(s Subject) (_ Subject, patches []string) {
	s.Files = slice.Without(s.Files, func(file *tree.File) bool {
		for dir := path.Dir(file.Path); tree.Within(".", dir); dir = path.Dir(dir) {
			if listsAsPatch(s.Runner.Plan.Tree, dir, file.Path) {
				patches = append(patches, file.Path)
				return true
			}
			if dir == "." {
				break
			}
		}
		return false
	})
	return s, patches
}

func listsAsPatch(files *tree.Tree, dir, name string) (isListed bool) {
	for _, document := range source.KustomizationDocuments(files, dir) {
		manifest.Walk(document, func(at manifest.Path, node *yaml.Node) {
			isListed = isListed || len(at) > 0 && strings.HasPrefix(at[0], "patches") && path.Join(dir, node.Value) == name
		})
	}
	return isListed
}
