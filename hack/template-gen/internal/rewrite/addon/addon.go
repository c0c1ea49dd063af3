// Package addon manages directories in which base/ holds upstream's manifests and
// patches/ holds the user's changes. It replaces the base with a new version, and moves
// flat addons into that layout. It builds every result in memory before it writes a file.
package addon

import (
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Check fails unless dir has the addon layout, and says what it has instead.
func Check(files *tree.Tree, dir string) error {
	own := filepath.Base(files.Abs(dir))
	found := kustomizationsOf(files, dir)
	switch {
	case source.IsAddon(files, dir):
		return nil
	case len(found) > 0:
		return finding.In(found[0], "an addon cannot have a kustomization").
			Then("remove the kustomization, or build the directory with `template-gen generate`")
	case len(flatFiles(files, dir, own)) > 0:
		return finding.In(dir, "this addon is still a single file, without base/ and patches/").
			Then("run `template-gen addon migrate` on the directory above it")
	}
	return finding.In(dir, "this is not an addon: it has no base/ with manifests in it").
		Then("put upstream's manifests in base/")
}

func kustomizationsOf(files *tree.Tree, dir string) []string {
	base := path.Join(dir, source.AddonBase)
	return append(source.KustomizationFiles(files, dir), source.KustomizationFiles(files, base)...)
}

// MisplacedPatches warns of what is probably meant as the addon's patches/ but is
// not used, such as a directory called patch or a broken link.
func MisplacedPatches(files *tree.Tree, dir string) (warnings []*finding.Finding) {
	const longestTypo = 2
	names, _ := files.List(dir) // the build reports an error
	for _, name := range names {
		full := path.Join(dir, name)
		isUsed := files.IsDir(full) && files.SameFile(full, path.Join(dir, source.AddonPatches))
		stem := name
		if manifest.IsYAMLName(name) {
			stem = strings.TrimSuffix(name, path.Ext(name))
		}
		if !isUsed && !strings.HasPrefix(name, ".") && finding.Distance(stem, source.AddonPatches) <= longestTypo {
			warnings = append(warnings, finding.In(full,
				"this is skipped, because patches are read only from the directory %s/", source.AddonPatches).
				Then("move the patches into that directory").AsWarning())
		}
	}
	return warnings
}

// flatFiles returns dir/name.yaml and dir/name.yml, as far as they exist.
func flatFiles(files *tree.Tree, dir, name string) []string {
	return slice.Filter(source.YAMLFiles(files, dir), func(file string) bool { return file == name+path.Ext(file) })
}

// File is one file of a base, or one patch.
type File struct {
	Name   string // relative to base/ or patches/
	Origin string // where it was read, for messages
	Data   []byte
}

// readFiles reads a base or patches. role is source.AddonBase or source.AddonPatches.
func readFiles(files *tree.Tree, dir, role string) (all []File, skipped []*finding.Finding, err error) {
	found, err := source.ListAddonFiles(files, dir, role)
	if err != nil {
		return nil, nil, err
	}
	var errs []error
	for _, name := range found.Names {
		origin := path.Join(dir, name)
		if file, err := files.Read(origin); err != nil {
			errs = append(errs, source.Unreadable(finding.Pos{File: origin}, name, err))
		} else {
			all = append(all, File{name, origin, file.Data})
		}
	}
	return all, found.Skipped, errors.Join(errs...)
}

// ReadBase reads the manifests of a directory that may lie anywhere, or those of
// its base/ if it is an addon itself. shown is how messages name the directory.
func ReadBase(osPath, shown string) (base []File, skipped []*finding.Finding, err error) {
	files, err := tree.OnDisk(osPath)
	if err != nil {
		return nil, nil, finding.In(shown, "cannot be read: %s", finding.Reason(err)).Then("check the path")
	}
	dir := "."
	if source.IsAddon(files, dir) {
		dir = source.AddonBase
	}
	base, skipped, err = readFiles(files, dir, source.AddonBase)
	for _, problem := range append(finding.All(err), skipped...) {
		problem.Pos.File = path.Join(shown, problem.Pos.File)
	}
	for i := range base {
		base[i].Origin = path.Join(shown, base[i].Origin)
	}
	if err == nil && len(base) == 0 {
		err = finding.In(shown, "this directory has no YAML or JSON manifest").
			Then("name the directory that has upstream's manifests")
	}
	return base, skipped, err
}

// readObjects reads a base, whose files may be empty as long as one is not.
func readObjects(base []File) ([]patch.Object, error) {
	var objects []patch.Object
	var errs []error
	for _, file := range base {
		if source.IsKustomizationName(file.Name) {
			return nil, finding.In(file.Origin, "an addon's base/ holds plain manifests, and this is a kustomization").
				Then("use the output of `kustomize build` instead")
		}
		documents, err := manifest.Decode(file.Origin, file.Data)
		if err == nil && len(documents) == 0 && len(base) > 1 {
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
		return nil, finding.In(base[0].Origin, "the base holds no Kubernetes object").
			Then("check that these are the right files")
	}
	return objects, patch.Distinct(objects)
}

// buildOf returns the objects of an addon that need not be on disk.
func buildOf(dir string, base, patches []File, options engine.Options) ([]manifest.Object, error) {
	traced, err := traceOf(dir, base, patches, options)
	if err != nil {
		return nil, err
	}
	return objectsOf(traced), nil
}

func objectsOf(traced *trace.Template) []manifest.Object {
	return slice.Map(traced.Objects, func(object *trace.Object) manifest.Object { return object.Object })
}

// traceOf builds an addon in memory. Errors name the files' origins, and the trace has paths within the addon.
func traceOf(dir string, base, patches []File, options engine.Options) (*trace.Template, error) {
	contents, origins := map[string][]byte{}, map[string]string{}
	for sub, files := range map[string][]File{source.AddonBase: base, source.AddonPatches: patches} {
		for _, file := range files {
			name := path.Join(sub, file.Name)
			contents[name], origins[name] = file.Data, file.Origin
		}
	}
	traced, err := new(engine.Builder).Trace(tree.InMemory(contents), ".", options)
	problems := finding.All(err)
	for _, pos := range slice.FlatMap(problems, (*finding.Finding).Places) {
		if origin, known := origins[pos.File]; known {
			pos.File = origin
		} else if pos.File != "" {
			*pos = finding.Pos{File: dir}
		}
	}
	return traced, finding.Join(problems)
}

func byName(files []File) map[string]File {
	named := map[string]File{}
	for _, file := range files {
		named[file.Name] = file
	}
	return named
}
