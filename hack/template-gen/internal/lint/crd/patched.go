package crd

import (
	"bytes"
	"path"
	"regexp"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
)

var schemaPath = regexp.MustCompile(`/spec/versions|openAPIV3Schema`)

// addPatched adds the CRDs as a cluster gets them, if a kustomization patches their schemas.
// The kustomization is in dir, or in kubebuilder's layout above a dir named bases.
func (s *Set) addPatched(files *tree.Tree, dir string) {
	if path.Base(dir) == "bases" {
		dir = path.Dir(dir)
	}
	if len(source.KustomizationFiles(files, dir)) == 0 {
		return
	}
	var parts []*tree.File
	for _, name := range manifestsBelow(files, dir) {
		if file, err := files.Read(name); err == nil && !bytes.Contains(file.Data, []byte("plural")) { // which every CRD has
			parts = append(parts, file)
		}
	}
	if !slices.ContainsFunc(parts, func(file *tree.File) bool { return schemaPath.Match(file.Data) }) {
		return
	}
	s.inputs = append(s.inputs, parts...)
	s.files = append(s.files, func() *tree.File {
		built, _ := new(engine.Builder).Build(files, dir, engine.Options{}) // if it fails, the CRDs count as they are written
		return &tree.File{Path: dir, Data: built.Data}
	})
}
