package source

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// The two directories of an addon.
const (
	AddonBase    = "base"
	AddonPatches = "patches"
)

// IsAddon reports whether dir has a base/ with manifests in it, and no kustomization in either.
func IsAddon(files *tree.Tree, dir string) bool {
	base := path.Join(dir, AddonBase)
	if !files.IsDir(base) || len(KustomizationFiles(files, dir)) > 0 || len(KustomizationFiles(files, base)) > 0 {
		return false
	}
	if len(YAMLFiles(files, base)) > 0 {
		return true
	}
	// Many repositories have a base/ of kustomizations, which is no addon.
	found, err := ListAddonFiles(files, base, AddonBase)
	return err == nil && len(found.Names) > 0 && !found.hasKustomization
}

// AddonFiles are the files of a base or of patches.
type AddonFiles struct {
	Names   []string           // relative to the directory, in the order in which they apply
	Skipped []*finding.Finding // a warning for each file that looks as if it were meant to be used

	hasKustomization bool
}

// ListAddonFiles finds the YAML and JSON files in dir and below it, except hidden ones.
// role is AddonBase or AddonPatches. A directory that does not exist has no files.
func ListAddonFiles(files *tree.Tree, dir, role string) (AddonFiles, error) {
	l := addonListing{files: files, dir: dir, role: role}
	err := l.walk(".", nil)
	return l.AddonFiles, err
}

type addonListing struct {
	AddonFiles
	files     *tree.Tree
	dir, role string
}

// walk lists one directory. above are the directories that lead to it, with their links resolved.
func (l *addonListing) walk(sub string, above []string) error {
	dir := path.Join(l.dir, sub)
	names, err := l.files.List(dir)
	if isMissing(err) {
		return nil
	}
	entry, _ := l.files.Stat(dir) // List has any error
	if err == nil && slices.Contains(above, entry.Path) {
		err = tree.ErrLinkLoop
	}
	if err != nil {
		return Unreadable(finding.Pos{File: dir}, path.Base(dir), err)
	}
	if i := slices.IndexFunc(names, IsKustomizationName); i >= 0 {
		problem := finding.In(path.Join(dir, names[i]),
			"an addon's %s/ holds plain manifests, and this is a kustomization", l.role)
		if sub == "." {
			return problem.Then("use the output of `kustomize build` instead")
		}
		problem.Cause += ", so its directory is skipped"
		l.skip(problem.Then("replace the directory by the output of `kustomize build`, or move it out"))
		l.hasKustomization = true
		return nil
	}
	for _, name := range names {
		switch file := path.Join(dir, name); {
		case strings.HasPrefix(name, "."):
		case l.files.IsDir(file):
			if err := l.walk(path.Join(sub, name), append(above, entry.Path)); err != nil {
				return err
			}
		default:
			l.add(file, path.Join(sub, name))
		}
	}
	return nil
}

func (l *addonListing) skip(why *finding.Finding) { l.Skipped = append(l.Skipped, why.AsWarning()) }

func (l *addonListing) add(file, name string) {
	const silence = "move the file out, or start its name with a dot to skip it silently"
	switch extension := strings.ToLower(path.Ext(name)); {
	case extension == ".md":
	case !manifest.IsYAMLName(name) && extension != ".json":
		if l.isManifest(file) {
			l.skip(finding.In(file, "this file is skipped, because its name does not end in .yaml, .yml or .json").
				Then("rename it to use it; or else %s", silence))
		}
	// The file may be a dashboard, or a chart's values.
	case (extension == ".json" || path.Dir(name) != ".") && !l.isManifest(file):
		l.skip(finding.In(file, "this file is skipped, because it holds no Kubernetes object").Then(silence))
	default:
		l.Names = append(l.Names, name)
	}
}

// isManifest reports whether a file has a Kubernetes object or a JSON patch in it. One
// that is broken or unreadable counts, so that the build says what is wrong with it.
func (l *addonListing) isManifest(name string) bool {
	file, err := l.files.Read(name)
	if err != nil {
		return manifest.IsYAMLName(name) || strings.EqualFold(path.Ext(name), ".json")
	}
	documents, err := manifest.Decode(name, file.Data)
	if err != nil {
		return regexp.MustCompile(`(?m)^[\s{]*"?(kind|apiVersion)"?:`).Match(file.Data)
	}
	return slices.ContainsFunc(manifest.Objects(documents), func(object manifest.Object) bool {
		return object.ID.Kind != "" || manifest.Path{"0", "op"}.In(object.Node) != nil
	})
}

// addonKustomization makes up the kustomization that an addon directory stands for.
func (w *walk) addonKustomization(dir string) (*Kustomization, error) {
	base, err := ListAddonFiles(w.tree, path.Join(dir, AddonBase), AddonBase)
	if err != nil {
		return nil, err
	}
	patches, err := ListAddonFiles(w.tree, path.Join(dir, AddonPatches), AddonPatches)
	if err != nil {
		return nil, err
	}
	var spec types.Kustomization
	spec.Resources = slice.Map(base.Names, func(name string) string { return path.Join(AddonBase, name) })
	for _, name := range patches.Names {
		patch, err := w.readYAML(path.Join(dir, AddonPatches, name))
		if err == nil && patch.Malformed == nil && len(patch.Documents) == 0 {
			continue // kustomize refuses a patch that is all comments
		}
		spec.Patches = append(spec.Patches, types.Patch{Path: path.Join(AddonPatches, name)})
	}
	data, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	k, err := parseKustomization(dir, path.Join(dir, konfig.DefaultKustomizationFileName()), data)
	if err != nil {
		return nil, err
	}
	k.IsAddon, k.Deprecations = true, slices.Concat(base.Skipped, patches.Skipped)
	for i := range k.Refs {
		name := path.Join(dir, k.Refs[i].Value)
		k.Refs[i].Pos = finding.Pos{File: name}
		if file, err := w.tree.Read(name); err == nil { // follow reports an error
			if lost := manifest.HiddenSeparator(name, file.Data); lost != nil {
				return nil, lost
			}
		}
	}
	return k, nil
}
