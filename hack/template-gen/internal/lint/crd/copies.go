package crd

import (
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Copy is a CRD that disagrees with the one of its kind that is used.
type Copy struct{ Used, Unused *Definition }

// Copies returns the CRDs of a kind that are passed over and would give other verdicts.
func (s *Set) Copies(kind string) []Copy {
	copies, _ := s.copies.Get(kind, func() (copies []Copy, err error) {
		all, _ := s.all(kind) // the check of an object reports the error
		kept, _ := s.Named(kind)
		for _, d := range all {
			used := slice.Find(kept, func(first *Definition) bool { return first.Group == d.Group })
			// A CRD without a line was built by a kustomization, and is meant to differ from its base.
			isBase := used.Pos.Line == 0 && tree.Within(used.Pos.File, d.Pos.File)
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
		same := slice.Find(used.Versions, func(same *Version) bool { return same.Name == v.Name })
		if same == nil {
			return other.IsLeftOut
		}
		return !manifest.Equal(same.Schema, v.Schema)
	})
}

// listings holds, for each directory, the resources of the kustomization in it or just above it, or nil.
type listings map[string]map[string]bool

// leavesOut reports whether a file has a kustomization beside or just above it that does not list the file.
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
