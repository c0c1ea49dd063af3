// Package addon looks after directories in which base/ belongs to upstream and
// patches/ to the user. It upgrades the one under the other, and brings flat addons
// into that layout. Every result is built in memory before a file is touched.
package addon

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Check fails unless dir has the addon layout, and says what it has instead.
func Check(files *tree.Tree, dir string) error {
	own := filepath.Base(files.Abs(dir))
	found := slices.Concat(source.KustomizationFiles(files, dir), source.KustomizationFiles(files, path.Join(dir, source.AddonBase)))
	switch {
	case source.IsAddon(files, dir):
		return nil
	case len(found) > 0:
		return finding.In(found[0], "an addon has no kustomization").Then("remove it, or build the directory with `template-gen generate`")
	case len(flatFiles(files, dir, own)) > 0:
		return finding.In(dir, "this addon has the flat layout").Then("run `template-gen addon migrate` on the directory above it")
	}
	return finding.In(dir, "this is no addon: it has no base/ with YAML files in it").Then("put upstream's manifests there")
}

// flatFiles returns dir/name.yaml and dir/name.yml, as far as they exist.
func flatFiles(files *tree.Tree, dir, name string) []string {
	return slices.DeleteFunc(source.YAMLFiles(files, dir), func(file string) bool { return strings.TrimSuffix(file, path.Ext(file)) != name })
}

// File is one YAML file of a base, or one patch.
type File struct {
	Name   string // within its directory
	Origin string // where it was read, for messages
	Data   []byte
}

func readFiles(files *tree.Tree, dir string) ([]File, error) {
	if _, err := files.List(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, source.Unreadable(finding.Pos{File: dir}, path.Base(dir), err)
	}
	var all []File
	var errs []error
	for _, name := range source.YAMLFiles(files, dir) {
		origin := path.Join(dir, name)
		if file, err := files.Read(origin); err != nil {
			errs = append(errs, source.Unreadable(finding.Pos{File: origin}, name, err))
		} else {
			all = append(all, File{name, origin, file.Data})
		}
	}
	return all, errors.Join(errs...)
}

// ReadBase reads the YAML files of a directory that may lie anywhere, or those of
// its base/ if it is an addon itself. shown is how messages name the directory.
func ReadBase(osPath, shown string) ([]File, error) {
	files, err := tree.OnDisk(osPath)
	if err != nil {
		return nil, finding.In(shown, "cannot be read: %s", finding.Reason(err)).Then("check the path")
	}
	dir := "."
	if source.IsAddon(files, dir) {
		dir = source.AddonBase
	}
	base, err := readFiles(files, dir)
	for _, problem := range finding.All(err) {
		problem.Pos.File = path.Join(shown, problem.Pos.File)
	}
	for i := range base {
		base[i].Origin = path.Join(shown, base[i].Origin)
	}
	if err == nil && len(base) == 0 {
		err = finding.In(shown, "holds no YAML file").Then("name the directory that has upstream's manifests")
	}
	return base, err
}

// readObjects reads a base, whose files may be empty as long as one is not.
func readObjects(base []File) ([]patch.Object, error) {
	var objects []patch.Object
	var errs []error
	for _, file := range base {
		if source.IsKustomizationName(file.Name) {
			return nil, finding.In(file.Origin, "a base is plain manifests, and this is a kustomization").Then("build it into one file, and use that")
		}
		if documents, err := manifest.Decode(file.Origin, file.Data); err == nil && len(documents) == 0 && len(base) > 1 {
			continue
		}
		if stream, err := patch.Read(file.Origin, file.Data); err != nil {
			errs = append(errs, err)
		} else {
			objects = append(objects, stream.Objects...)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if len(objects) == 0 {
		return nil, finding.In(base[0].Origin, "the base holds no Kubernetes object").Then("check that these are the right files")
	}
	return objects, patch.Distinct(objects)
}

// buildOf builds an addon that need not be on disk. Errors name the files' origins.
func buildOf(dir string, base, patches []File, options engine.Options) ([]manifest.Object, error) {
	contents, origins := map[string][]byte{}, map[string]string{}
	for sub, files := range map[string][]File{source.AddonBase: base, source.AddonPatches: patches} {
		for _, file := range files {
			name := path.Join(sub, file.Name)
			contents[name], origins[name] = file.Data, file.Origin
		}
	}
	objects, err := patch.Build(contents, ".", options)
	relocate := func(pos *finding.Pos) {
		if origin, known := origins[pos.File]; known {
			pos.File = origin
		} else if pos.File != "" {
			*pos = finding.Pos{File: dir}
		}
	}
	problems := finding.All(err)
	for _, problem := range problems {
		relocate(&problem.Pos)
		for i := range problem.Notes {
			relocate(&problem.Notes[i].Pos)
		}
	}
	return objects, finding.Join(problems)
}

func byName(files []File) map[string]File {
	named := map[string]File{}
	for _, file := range files {
		named[file.Name] = file
	}
	return named
}
