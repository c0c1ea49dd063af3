package lint

import (
	"context"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

// withTargetsOfParts replaces each named file that is a kustomization or a patch by the
// targets that use it. Such a file is not a template, so checking it alone would give false errors.
func withTargetsOfParts(ctx context.Context, s Subject) (Subject, error) {
	if len(s.Files) == 0 {
		return s, nil
	}
	all, err := s.Runner.Sources(ctx, s.Runner.Plan.Targets)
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
	s.Files = slices.DeleteFunc(slices.Clone(s.Files), func(file *tree.File) bool {
		for _, target := range users[file.Path] {
			if !slices.Contains(s.Targets, target) {
				s.Targets = append(s.Targets, target)
			}
		}
		return len(users[file.Path]) > 0
	})
	return s, err
}
