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

	root  string
	edits map[string][]byte // the content of each Written file, and nil for each Removed one
}

// PlanUpgrade tries the patches of the addon in dir on a new base, which may be one
// file without a name. It changes nothing.
func PlanUpgrade(files *tree.Tree, dir string, base []File, options engine.Options) (*Upgrade, error) {
	baseDir := path.Join(dir, source.AddonBase)
	old, _, baseErr := readFiles(files, baseDir, source.AddonBase)
	patches, skipped, patchErr := readFiles(files, path.Join(dir, source.AddonPatches), source.AddonPatches)
	if base[0].Name == "" {
		base[0].Name = nameFor(path.Base(base[0].Origin), old, filepath.Base(files.Abs(dir)))
	}
	written, newErr := readObjects(base)
	if err := errors.Join(baseErr, patchErr, newErr); err != nil {
		return nil, err
	}
	u := &Upgrade{Dir: dir, Warnings: append(MisplacedPatches(files, dir), skipped...), root: files.Root()}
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
		u.warn(baseDir, "the old base does not build, so every object shows as added")
	}
	u.Changes = diff.Objects(before, objectsOf(after), diff.Options{QuotesCount: options.KeepQuotes})
	u.planEdits(baseDir, old, base)
	return u, nil
}

func (u *Upgrade) warn(file, cause string) {
	u.Warnings = append(u.Warnings, finding.In(file, "%s", cause).AsWarning())
}

func (u *Upgrade) planEdits(baseDir string, oldBase, newBase []File) {
	old, now := byName(oldBase), byName(newBase)
	u.edits = map[string][]byte{}
	for _, file := range newBase {
		if was, known := old[file.Name]; !known || !bytes.Equal(was.Data, file.Data) {
			name := path.Join(baseDir, file.Name)
			u.Written = append(u.Written, name)
			u.edits[name] = append([]byte{}, file.Data...) // nil would delete an empty file
		}
	}
	for _, file := range oldBase {
		if _, stays := now[file.Name]; !stays {
			name := path.Join(baseDir, file.Name)
			u.Removed = append(u.Removed, name)
			u.edits[name] = nil
		}
	}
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
			fitting = append(fitting, file)
			result = further
		} else {
			u.warn(file.Origin, "this patch applies only to the new base, so the old result is shown without it")
		}
	}
	return result
}

// Apply replaces the manifests in base/, all or none.
func (u *Upgrade) Apply() error {
	out, err := output.Open(u.root)
	if err != nil {
		return err
	}
	defer out.Close()
	return out.WriteAll(u.edits)
}
