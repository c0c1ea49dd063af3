package crd

import (
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Copy is a CRD that disagrees with the one of its kind that is used.
type Copy struct{ Used, Unused *Definition }

// Copies returns the CRDs of a kind that are passed over and would give other verdicts.
func (s *Set) Copies(kind string) []Copy {
	copies, _ := s.copies.Get(kind, func() (copies []Copy, err error) {
		all, _ := s.all(kind) // the check of an object reports the error
		kept, _ := s.Named(kind)
		for _, d := range all {
			used := kept[slices.IndexFunc(kept, func(first *Definition) bool { return first.Group == d.Group })]
			isBase := used.Pos.Line == 0 && tree.Within(used.Pos.File, d.Pos.File) // of the patched one
			if d != used && !isBase && disagree(used, d) {
				copies = append(copies, Copy{used, d})
			}
		}
		return copies, nil
	})
	return copies
}

// disagree compares the versions that both serve. Unless a CRD is left out, its further versions are used too.
func disagree(used, other *Definition) bool {
	return slices.ContainsFunc(other.Versions, func(v *Version) bool {
		i := slices.IndexFunc(used.Versions, func(same *Version) bool { return same.Name == v.Name })
		if i < 0 {
			return other.IsLeftOut
		}
		first := used.Versions[i].Schema
		return (first == nil) != (v.Schema == nil) || first != nil && !manifest.Equal(first, v.Schema)
	})
}

// listings holds, by directory, the resources of the kustomization that is in it or just above it. That is nil if there is none.
type listings map[string]map[string]bool

// leavesOut reports whether there is such a kustomization, and it does not list a file.
func (l listings) leavesOut(files *tree.Tree, name string) bool {
	dir := path.Dir(name)
	if _, isRead := l[dir]; !isRead {
		l[dir] = resourcesIn(files, dir)
		if l[dir] == nil {
			l[dir] = resourcesIn(files, path.Dir(dir))
		}
	}
	return l[dir] != nil && !l[dir][name]
}

func resourcesIn(files *tree.Tree, dir string) (listed map[string]bool) {
	for _, document := range source.KustomizationDocuments(files, dir) {
		listed = map[string]bool{}
		for _, resource := range manifest.Items(manifest.Get(document, "resources")) {
			listed[path.Join(dir, resource.Value)] = true
		}
	}
	return listed
}
