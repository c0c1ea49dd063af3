// Package output writes files so that each is whole, old or new, whenever the
// process is stopped, and keeps paths from a config inside the project.
//
// WriteAll edits several files as one. It records the edit in a journal, stages the old and the
// new content beside each file, and only then renames. Recover finishes what a killed run began.
package output

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const (
	tempPrefix = ".template-gen-"
	tempSuffix = ".tmp"
)

// Dir is a directory that writes cannot leave. Names are slash paths within it.
type Dir struct{ root *os.Root }

// Open opens a directory that exists.
func Open(osPath string) (*Dir, error) {
	root, err := os.OpenRoot(osPath)
	if err != nil {
		return nil, finding.In(filepath.ToSlash(osPath), "cannot open the directory: %s", finding.Reason(err)).
			Then("check that it exists, and its permissions")
	}
	return &Dir{root}, nil
}

// Close releases the directory.
func (d *Dir) Close() { _ = d.root.Close() } // nothing is buffered in a directory handle

// CheckName returns why an output cannot have this name, or nil. It does not look at the disk.
func CheckName(name string) error {
	switch {
	case !filepath.IsLocal(filepath.FromSlash(name)) || path.Clean(name) == ".":
		return errors.New("it lies outside the project root")
	case slices.ContainsFunc(strings.Split(strings.ReplaceAll(name, `\`, "/"), "/"), tree.IsGitDir):
		return tree.ErrGitDir
	}
	return nil
}

// Check refuses a name that is, or leads through, anything but directories and a regular file.
func (d *Dir) Check(name string) error {
	if err := CheckName(name); err != nil {
		return finding.In(name, "cannot be an output: %v", err).Then("choose a path within the project")
	}
	at := "."
	for element := range strings.SplitSeq(name, "/") {
		at = path.Join(at, element)
		info, err := d.root.Lstat(at)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return failure(name, "write", err)
		case info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // the latter is a junction on Windows
			return finding.In(at, "is a symbolic link, and outputs are never written through links").
				Then("remove the link, or name its destination as the output")
		case at == name && !info.Mode().IsRegular():
			return finding.In(name, "cannot be an output: %v", tree.ErrNotRegular).
				Then("move or delete what is at this path")
		}
	}
	return nil
}

// Write replaces a file atomically. An existing file keeps its mode, and a new
// one gets perm less the umask.
func (d *Dir) Write(name string, data []byte, perm fs.FileMode) error {
	if err := d.Check(name); err != nil {
		return err
	}
	// Another run's Sweep may take the temporary file, once for each such run.
	const attempts = 5
	var err error
	for range attempts {
		err = d.replace(name, data, perm)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err != nil {
		return failure(name, "write", err)
	}
	return nil
}

func (d *Dir) replace(name string, data []byte, perm fs.FileMode) error {
	temp := path.Join(path.Dir(name), tempPrefix+rand.Text()+tempSuffix)
	err := d.writeTemp(name, temp, data, perm)
	if err == nil {
		err = d.root.Rename(temp, name)
	}
	if err != nil {
		_ = d.root.Remove(temp) // the first error is the one to report
	}
	return err
}

// writeTemp creates temp, with the mode that name has if it exists.
func (d *Dir) writeTemp(name, temp string, data []byte, perm fs.FileMode) error {
	if err := d.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	old, statErr := d.root.Lstat(name)
	if statErr == nil {
		perm = old.Mode().Perm()
	}
	file, err := d.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && statErr == nil {
		err = file.Chmod(perm) // the umask may have taken bits
	}
	return cmp.Or(err, file.Close())
}

// Remove deletes a file.
func (d *Dir) Remove(name string) error {
	if err := d.Check(name); err != nil {
		return err
	}
	if err := d.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return failure(name, "delete", err)
	}
	return nil
}

// Sweep deletes the temporary files that a killed run left beside these files.
// One that cannot be deleted is harmless, and the next run tries again.
func (d *Dir) Sweep(names ...string) {
	for _, dir := range slice.Unique(slice.Map(names, path.Dir)) {
		entries, _ := fs.ReadDir(d.root.FS(), dir)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), tempPrefix) && strings.HasSuffix(entry.Name(), tempSuffix) {
				_ = d.root.Remove(path.Join(dir, entry.Name()))
			}
		}
	}
}

func failure(name, verb string, err error) error {
	return finding.In(name, "cannot %s it: %s", verb, finding.Reason(err)).
		Then("check the directory's permissions and free space; the old file is untouched")
}

// MakeDir creates a directory and its parents, unless they are there.
func (d *Dir) MakeDir(name string) error {
	if err := d.root.MkdirAll(name, 0o777); err != nil {
		return failure(name, "create", err)
	}
	return nil
}

// Move renames a file atomically, over any file of the new name. Like WriteAll, it heeds Interrupt.
func (d *Dir) Move(from, to string) error {
	if err := errors.Join(d.Check(from), d.Check(to)); err != nil {
		return err
	}
	if err := d.MakeDir(path.Dir(to)); err != nil {
		return err
	}
	if !PassPointOfNoReturn() {
		return context.Canceled
	}
	if err := d.root.Rename(from, to); err != nil {
		return failure(from, "move", err)
	}
	return nil
}
