package output

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// edit is what one WriteAll changes, as its journal records it.
type edit struct {
	ID      string     `json:"id"` // part of the name of each staged file
	Files   []fileEdit `json:"files"`
	NewDirs []string   `json:"newDirs,omitempty"`
}

type fileEdit struct {
	Name string   `json:"name"`
	Old  checksum `json:"old,omitempty"`
	New  checksum `json:"new,omitempty"`
}

// checksum stands for a file's content.
type checksum string

const noFile checksum = ""

func sumOf(data []byte) checksum {
	if data == nil {
		return noFile
	}
	return checksum(fmt.Sprintf("%x", sha256.Sum256(data)))
}

func (d *Dir) sum(name string) (checksum, error) {
	data, err := d.root.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return noFile, nil
	}
	return sumOf(data), err
}

func (e *edit) names() []string {
	return slice.Map(e.Files, func(file fileEdit) string { return file.Name })
}

// step takes one file from one content to another, which waits in a staged file beside it.
type step struct {
	name, staged string
	from, to     checksum
}

func (s step) deletes() bool { return s.to == noFile }

// forward are the steps that make the edit.
func (e *edit) forward() (steps []step) {
	for i, file := range e.Files {
		steps = append(steps, step{name: file.Name, staged: e.stagedName(i, "new"), from: file.Old, to: file.New})
	}
	return steps
}

// back are the steps that undo the edit.
func (e *edit) back() (steps []step) {
	for i, file := range slices.Backward(e.Files) {
		steps = append(steps, step{name: file.Name, staged: e.stagedName(i, "old"), from: file.New, to: file.Old})
	}
	return steps
}

// stagedName does not end in tempSuffix, so that another run's Sweep leaves the file alone.
func (e *edit) stagedName(i int, version string) string {
	return path.Join(path.Dir(e.Files[i].Name), fmt.Sprintf("%s-%s-%d.%s", JournalName, e.ID, i, version))
}
