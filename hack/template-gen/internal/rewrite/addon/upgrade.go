package addon

import (
	"bytes"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Upgrade is a new base that the user's patches are known to apply to.
type Upgrade struct {
	Dir       string
	Changes   *diff.Result // in the built result
	Overrides []Override
	Written   []string // the files of base/ that are new or change
	Removed   []string
	Warnings  []*finding.Finding

	root     string
	old, now map[string]File
}

// PlanUpgrade tries the patches of the addon in dir on a new base, which may be one
// file without a name. It changes nothing.
func PlanUpgrade(files *tree.Tree, dir string, base []File, options engine.Options) (*Upgrade, error) {
	baseDir := path.Join(dir, source.AddonBase)
	old, _, baseErr := readFiles(files, baseDir, source.AddonBase)
	patches, skipped, patchErr := readFiles(files, path.Join(dir, source.AddonPatches), source.AddonPatches)
	if base[0].Name == "" {
		base = []File{{nameFor(path.Base(base[0].Origin), old, filepath.Base(files.Abs(dir))), base[0].Origin, base[0].Data}}
	}
	written, newErr := readObjects(base)
	if err := errors.Join(baseErr, patchErr, newErr); err != nil {
		return nil, err
	}
	u := &Upgrade{Dir: dir, Warnings: skipped, root: files.Root(), old: byName(old), now: byName(base)}
	newPlain, err := buildOf(dir, base, nil, options)
	if err != nil {
		return nil, err
	}
	oldPlain, oldErr := buildOf(dir, old, nil, options)
	documents := patchDocuments(patches)
	after, err := traceOf(dir, base, patches, options)
	if err != nil {
		if unmatched := unmatchedPatches(documents, oldPlain, written); unmatched != nil {
			return nil, unmatched
		}
		return nil, err
	}
	var before []manifest.Object
	if oldErr == nil {
		before = u.oldResult(old, patches, oldPlain, options)
		u.Overrides = findOverrides(dir, oldVersions(oldPlain, written, documents), newPlain, after)
	} else {
		u.Warnings = append(u.Warnings, finding.In(baseDir, "the old base does not build, so every object shows as added").AsWarning())
	}
	u.Changes = diff.Objects(before, objectsOf(after), diff.Options{QuotesCount: options.KeepQuotes})

	for _, file := range base {
		if was, known := u.old[file.Name]; !known || !bytes.Equal(was.Data, file.Data) {
			u.Written = append(u.Written, path.Join(baseDir, file.Name))
		}
	}
	for _, file := range old {
		if _, stays := u.now[file.Name]; !stays {
			u.Removed = append(u.Removed, path.Join(baseDir, file.Name))
		}
	}
	return u, nil
}

// nameFor names a base of one file. It takes the place of the one that is there,
// so that the upgrade is one atomic step and git shows it as an edit.
func nameFor(own string, old []File, addon string) string {
	switch {
	case source.IsKustomizationName(own):
		return own // to be refused
	case len(old) == 1 && manifest.IsYAMLName(old[0].Name):
		return old[0].Name
	case manifest.IsYAMLName(own) && !strings.HasPrefix(own, "."):
		return own
	}
	return addon + ".yaml"
}

// oldResult builds the old base with the patches that still apply to it. After a
// failed upgrade, the user may have changed some patches to fit the new base.
func (u *Upgrade) oldResult(base, patches []File, result []manifest.Object, options engine.Options) []manifest.Object {
	if whole, err := buildOf(u.Dir, base, patches, options); err == nil {
		return whole
	}
	var fitting []File
	for _, file := range patches {
		if further, err := buildOf(u.Dir, base, append(slices.Clip(fitting), file), options); err == nil {
			fitting, result = append(fitting, file), further
		} else {
			u.Warnings = append(u.Warnings, finding.In(file.Origin, "this patch applies only to the new base, so the old result is shown without it").AsWarning())
		}
	}
	return result
}

// Apply replaces the manifests in base/. If that fails it puts the old ones back.
func (u *Upgrade) Apply() error {
	out, err := output.Open(u.root)
	if err != nil {
		return err
	}
	defer out.Close()
	// Writes come first, so that a killed run leaves an addon on which it can be repeated.
	touched := slices.Concat(u.Written, u.Removed)
	if slices.ContainsFunc(u.Removed, u.differsInCaseOnly) {
		slices.Reverse(touched) // some file systems take the two for one file
	}
	for _, name := range touched {
		if err := out.Check(name); err != nil {
			return err
		}
	}
	baseDir := path.Join(u.Dir, source.AddonBase)
	out.Sweep(baseDir)
	set := func(name string, files map[string]File) error {
		if file, wanted := files[strings.TrimPrefix(name, baseDir+"/")]; wanted {
			out.Sweep(path.Dir(name))
			return out.Write(name, file.Data, 0o666)
		}
		return out.Remove(name)
	}
	for i, name := range touched {
		if err := set(name, u.now); err != nil {
			for _, name := range slices.Backward(touched[:i]) {
				err = errors.Join(err, set(name, u.old))
			}
			return err
		}
	}
	return nil
}

func (u *Upgrade) differsInCaseOnly(removed string) bool {
	return slices.ContainsFunc(u.Written, func(written string) bool { return strings.EqualFold(written, removed) })
}
