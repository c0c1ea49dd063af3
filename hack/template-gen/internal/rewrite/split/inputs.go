package split

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const (
	// TemplateStem is what the name of each of clusterctl's templates starts with.
	TemplateStem = "cluster-template"
	baseFlavor   = "default"
)

// Input is one hand-written template.
type Input struct {
	File string
	Data []byte
}

func stem(file string) string {
	name := path.Base(file)
	if manifest.IsYAMLName(name) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// FindBase returns the index of the input that a name stands for: its file name,
// or its flavor. With no name it is cluster-template.yaml. It returns -1 for none.
func FindBase(inputs []Input, name string) int {
	if name == "" {
		name = TemplateStem
	}
	return slices.IndexFunc(inputs, func(input Input) bool {
		return name == path.Base(input.File) || name == stem(input.File) || TemplateStem+"-"+name == stem(input.File)
	})
}

// flavorNames names the directory of each input.
func flavorNames(inputs []Input, firstIsBase bool) ([]string, error) {
	var names []string
	var errs []error
	for i, input := range inputs {
		name, found := strings.CutPrefix(stem(input.File), TemplateStem+"-")
		switch {
		case firstIsBase && i == 0, !firstIsBase && name == TemplateStem:
			name = baseFlavor
		case firstIsBase && !found:
			name = strings.TrimPrefix(name, stem(inputs[0].File)+"-")
		}
		// Some file systems ignore case.
		other := slices.IndexFunc(names, func(taken string) bool { return strings.EqualFold(taken, name) })
		switch {
		case other >= 0:
			problem := finding.In(input.File, "two files have the flavor name %q", name)
			problem.Noting(finding.Pos{File: inputs[other].File}, "the other file")
			errs = append(errs, problem.Then("rename one of the two files, or split them in separate runs"))
		case output.CheckName(name) != nil, input.File == "-" && name != baseFlavor:
			problem := finding.In(input.File, "no flavor name can be taken from this file name")
			errs = append(errs, problem.Then("name it %s-FLAVOR.yaml", TemplateStem))
		}
		names = append(names, name)
	}
	return names, errors.Join(errs...)
}
