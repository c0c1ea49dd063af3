package addon

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// editsPatchName holds the edits that were made to a flat file. It sorts before the
// patches that the user adds later.
const editsPatchName = "00-local-edits.yaml"

// Upstream is a directory of addons as they were before the user edited them.
type Upstream struct {
	Path  string // on disk
	Shown string // in messages
}

// Migration is what Migrate did, or would do.
type Migration struct {
	Moves    []*Move
	Current  []string // the addons that have the layout already
	Warnings []*finding.Finding
	Err      error // for each addon that was left as it was
}

// Migrate gives each flat addon under the root of files the addon layout. One that
// fails stops no other. upstream may be nil.
func Migrate(ctx context.Context, files *tree.Tree, upstream *Upstream, dryRun bool) (*Migration, error) {
	names, err := files.List(".")
	if err != nil {
		return nil, source.Unreadable(finding.Pos{File: "."}, "the directory", err)
	}
	out, err := output.Open(files.Root())
	if err != nil {
		return nil, err
	}
	defer out.Close()
	m := &Migration{}
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if strings.HasPrefix(name, ".") {
			continue
		}
		move, err := m.plan(files, name, upstream)
		if move != nil && err == nil {
			err = move.check(out)
			if err == nil && !dryRun {
				err = move.apply(out, files.Abs(move.Flat))
			}
			if err == nil {
				m.Moves = append(m.Moves, move)
			}
		}
		m.Err = errors.Join(m.Err, err)
	}
	foundNothing := len(m.Moves)+len(m.Current) == 0 && m.Err == nil
	isFlat := len(flatFiles(files, ".", filepath.Base(files.Root()))) > 0
	if foundNothing && (isFlat || source.IsAddon(files, ".")) {
		return nil, finding.In(".", "this is a single addon, and migrate takes the directory that holds the addons").
			Then("name the directory above it")
	}
	return m, nil
}

func (m *Migration) warn(file, format string, args ...any) {
	m.Warnings = append(m.Warnings, finding.In(file, format, args...).AsWarning())
}

// plan returns nil if there is nothing to do in a directory.
func (m *Migration) plan(files *tree.Tree, name string, upstream *Upstream) (*Move, error) {
	if _, err := files.List(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		m.warn(name, "this directory is skipped, because it cannot be read: %s", finding.Reason(err))
	}
	flats, baseDir := flatFiles(files, name, name), path.Join(name, source.AddonBase)
	kustomizations := kustomizationsOf(files, name)
	switch {
	case len(flats) == 0 && !source.IsAddon(files, name):
		return nil, nil
	case len(flats) == 0 && files.IsDir(path.Join(name, source.AddonPatches)):
		m.Current = append(m.Current, name)
		return nil, nil
	case len(flats) == 0:
		return &Move{Name: name}, nil
	case len(flats) > 1:
		return nil, finding.In(path.Join(name, flats[1]), "there is a %s too", flats[0]).
			Then("join the two files, or delete one")
	case len(kustomizations) > 0:
		m.warn(kustomizations[0], "%s is skipped, because it has a kustomization", name)
		return nil, nil
	}
	move := &Move{Name: name, Flat: path.Join(name, flats[0]), Base: []string{path.Join(baseDir, flats[0])}}
	file, err := files.Read(move.Flat)
	if err != nil {
		return nil, source.Unreadable(finding.Pos{File: move.Flat}, flats[0], err)
	}
	flat := File{flats[0], move.Flat, file.Data}
	unedited, err := upstream.find(name, flat.Name)
	switch {
	case err != nil:
		return nil, err
	case upstream != nil && unedited == nil:
		m.warn(move.Flat, "upstream has no addon %s, so the file becomes the base with any edits in it", name)
	case len(unedited) > 1 || len(unedited) == 1 && !bytes.Equal(unedited[0].Data, flat.Data):
		if err := move.separateEdits(unedited, flat); err != nil {
			return nil, err
		}
	}
	if err := move.checkNothingInTheWay(files, flat); err != nil {
		return nil, err
	}
	m.checkBuilds(name, flat)
	return move, nil
}

// checkBuilds warns of a file that `addon build` will not give back as it is.
func (m *Migration) checkBuilds(dir string, flat File) {
	written, err := readObjects([]File{flat})
	var built []manifest.Object
	if err == nil {
		built, err = buildOf(dir, []File{flat}, nil, engine.Options{})
	}
	if err == nil {
		err = patch.Mismatch(written, patch.WithoutNulls(patch.Manifests(written)), patch.WithoutNulls(built))
	}
	for _, problem := range finding.All(err) {
		m.Warnings = append(m.Warnings, problem.AsWarning())
	}
}

// find returns upstream's version of an addon, in either layout or as NAME.yaml, or nil.
func (u *Upstream) find(name, flatName string) ([]File, error) {
	if u == nil {
		return nil, nil
	}
	files, err := tree.OnDisk(u.Path)
	if err != nil {
		return nil, finding.In(u.Shown, "cannot be read: %s", finding.Reason(err)).
			Then("check the path after --upstream")
	}
	if source.IsAddon(files, name) {
		base, _, err := ReadBase(files.Abs(name), path.Join(u.Shown, name))
		return base, err
	}
	for _, dir := range []string{name, "."} {
		if flats := flatFiles(files, dir, name); len(flats) > 0 {
			origin := path.Join(u.Shown, dir, flats[0])
			file, err := files.Read(path.Join(dir, flats[0]))
			if err != nil {
				return nil, source.Unreadable(finding.Pos{File: origin}, flats[0], err)
			}
			return []File{{flatName, origin, file.Data}}, nil
		}
	}
	return nil, nil
}
