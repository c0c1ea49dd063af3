package addon

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Move is what migration does for one addon.
type Move struct {
	Name  string
	Flat  string   // the file that goes away, or "" if it has already
	Base  []string // the files that take its place
	Patch string   // the patch with the user's edits, or ""

	writes []File // by their names from the directory of addons; none if Flat is only renamed
}

func (m *Move) separateEdits(unedited []File, flat File) error {
	edits, err := editsAsPatch(m.Name, unedited, flat)
	if err != nil {
		return err
	}
	m.Base = nil
	for _, file := range unedited {
		file.Name = path.Join(m.Name, source.AddonBase, file.Name)
		m.Base = append(m.Base, file.Name)
		m.writes = append(m.writes, file)
	}
	if len(edits) > 0 {
		m.Patch = path.Join(m.Name, source.AddonPatches, editsPatchName)
		m.writes = append(m.writes, File{Name: m.Patch, Data: edits})
	}
	return nil
}

// checkNothingInTheWay refuses to write over, or beside, anything but what an interrupted run
// of the same migration has left.
func (m *Move) checkNothingInTheWay(files *tree.Tree, flat File) error {
	present, _, err := readFiles(files, path.Join(m.Name, source.AddonBase), source.AddonBase)
	if err != nil {
		return err
	}
	if m.Patch != "" {
		if file, err := files.Read(m.Patch); err == nil {
			present = append(present, File{Origin: m.Patch, Data: file.Data})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return source.Unreadable(finding.Pos{File: m.Patch}, editsPatchName, err)
		}
	}
	planned := byName(m.writes)
	for _, file := range present {
		want, isPlanned := planned[file.Origin]
		isCopy := slices.Contains(m.Base, file.Origin) && bytes.Equal(file.Data, flat.Data)
		if !isCopy && (!isPlanned || !bytes.Equal(file.Data, want.Data)) {
			return finding.In(file.Origin,
				"this file already exists, and differs from what %s would become", flat.Name).
				Noting(finding.Pos{File: m.Flat}, "this file was not moved").
				Then("delete whichever of the two is wrong; if a run with --upstream was interrupted, repeat that run")
		}
	}
	return nil
}

func (m *Move) check(out *output.Dir) error {
	for _, name := range append([]string{m.Flat, m.Patch}, m.Base...) {
		if name == "" {
			continue
		}
		if err := out.Check(name); err != nil {
			return err
		}
	}
	return nil
}

// apply writes the addon's files and removes the flat one, all or none.
func (m *Move) apply(out *output.Dir, flatOnDisk string) error {
	if err := out.MakeDir(path.Join(m.Name, source.AddonPatches)); err != nil || m.Flat == "" {
		return err
	}
	if len(m.writes) == 0 {
		return out.Move(m.Flat, m.Base[0])
	}
	flat, err := os.Stat(flatOnDisk) // for its mode, as it may be kept from others for a secret
	if err != nil {
		return source.Unreadable(finding.Pos{File: m.Flat}, path.Base(m.Flat), err)
	}
	edits := map[string][]byte{m.Flat: nil}
	for _, file := range m.writes {
		edits[file.Name] = file.Data
	}
	return out.WriteAllAs(edits, flat.Mode().Perm())
}
