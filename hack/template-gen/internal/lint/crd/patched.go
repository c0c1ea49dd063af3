package crd

import (
	"bytes"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

var schemaPath = memo.Regexp(`/spec/versions|openAPIV3Schema`)

// addPatched adds the CRDs as a cluster gets them, if a kustomization patches their schemas.
// The kustomization is in dir, or in kubebuilder's layout above a dir named bases.
func (s *Set) addPatched(files *tree.Tree, dir string) {
	if path.Base(dir) == "bases" {
		dir = path.Dir(dir)
	}
	if len(source.KustomizationFiles(files, dir)) == 0 {
		return
	}
	patchesSchema := func(name string) bool {
		file, err := files.Read(name)
		isPatch := err == nil && !bytes.Contains(file.Data, []byte("plural")) // every whole CRD has a plural
		return isPatch && schemaPath().Match(file.Data)
	}
	if !slices.ContainsFunc(manifestsBelow(files, dir), patchesSchema) {
		return
	}
	built, err := new(engine.Builder).Build(files, dir, engine.Options{})
	if err != nil {
		s.Unbuilt = append(s.Unbuilt, dir)
		return
	}
	s.add(&file{name: dir, data: built.Data, isBuilt: true})
}
