// Package tree is the read-only view of files that everything else reads
// through: the disk or a git commit, with fresh outputs on top.
//
// A Tree is a snapshot, since it asks about each file once. It never leaves its
// boundary, which is git's top level or else the project root. It can record
// what was read and missed, from which the cache, deps and orphans follow.
//
// Names are slash paths relative to the project root. A remote source that was fetched lies
// beside the project, under a name that starts with its URL; see RemoteRoot.
package tree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// MaxFileSize is the largest file that is read, in bytes.
const MaxFileSize = 32 << 20

// The reasons, besides fs.ErrNotExist, for which a name cannot be read.
var (
	ErrOutside    = errors.New("it lies outside the repository")
	ErrGitDir     = errors.New("it lies in .git")
	ErrLinkLoop   = errors.New("its symbolic links form a loop")
	ErrNotRegular = errors.New("it is not a regular file")
	ErrIsDir      = errors.New("it is a directory")
	ErrTooLarge   = fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize>>20)
)

// Entry is a file or a directory, with all symbolic links resolved.
type Entry struct {
	Path  string
	IsDir bool
}

// Digest identifies a file's content.
type Digest [sha256.Size]byte

// File is a regular file. Data is shared between readers and must not be changed.
type File struct {
	Path   string // with all symbolic links resolved
	Data   []byte
	Digest Digest
}

// NewFile wraps data that did not come from a Tree.
func NewFile(name string, data []byte) *File {
	return &File{Path: name, Data: data, Digest: sha256.Sum256(data)}
}

// Tree reads the files of one project.
type Tree struct {
	*snapshot
	fresh   func(output string) (*File, error)
	log     *Log
	remotes Remotes // nil if the tree fetches nothing
}

// Root is the absolute path of the project root on disk.
func (t *Tree) Root() string { return t.Abs(".") }

// Abs is the absolute path on disk that a name stands for.
func (t *Tree) Abs(name string) string {
	return filepath.Join(t.boundary, filepath.FromSlash(t.prefix), filepath.FromSlash(name))
}

// Name is the inverse of Abs.
func (t *Tree) Name(abs string) string {
	rel, err := filepath.Rel(t.Root(), abs)
	if err != nil {
		return filepath.ToSlash(abs)
	}
	return filepath.ToSlash(rel)
}

// Top is the name of the boundary: "." or a chain of "..".
func (t *Tree) Top() string { return t.Name(t.boundary) }

// WorkingTree returns a new snapshot of the same project as it is on disk.
func (t *Tree) WorkingTree() *Tree { return t.over(diskStore(t.boundary)) }

// over returns a new snapshot of the same project, whose files come from another store.
func (t *Tree) over(files store) *Tree {
	return &Tree{snapshot: &snapshot{store: files, boundary: t.boundary, prefix: t.prefix}}
}

// Fresh returns a tree that calls build for the content of outputs.
func (t *Tree) Fresh(build func(output string) (*File, error)) *Tree {
	view := *t
	view.fresh = build
	return &view
}

// Stat resolves a name.
func (t *Tree) Stat(name string) (Entry, error) {
	found, err := t.resolve(name)
	t.record(opStat, name)
	if err != nil {
		return Entry{}, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return Entry{Path: found.name, IsDir: found.mode.IsDir()}, nil
}

// Resolved is a name without its symbolic links, or the name itself if it leads nowhere.
func (t *Tree) Resolved(name string) string {
	if entry, err := t.Stat(name); err == nil {
		return entry.Path
	}
	return name
}

// IsFile reports whether name exists and is no directory.
func (t *Tree) IsFile(name string) bool {
	entry, err := t.Stat(name)
	return err == nil && !entry.IsDir
}

// IsDir reports whether name is a directory.
func (t *Tree) IsDir(name string) bool {
	entry, err := t.Stat(name)
	return err == nil && entry.IsDir
}

// IsExecutable reports whether name has its owner's execute bit.
func (t *Tree) IsExecutable(name string) bool {
	found, err := t.resolve(name)
	return err == nil && found.mode&0o100 != 0
}

// Read returns a regular file.
func (t *Tree) Read(name string) (*File, error) {
	file, err := t.read(name)
	t.record(opRead, name)
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return file, nil
}

func (t *Tree) read(name string) (*File, error) {
	found, err := t.resolve(name)
	switch {
	case err != nil:
		return nil, err
	case found.mode.IsDir():
		return nil, ErrIsDir
	case !found.mode.IsRegular():
		return nil, ErrNotRegular
	case found.in.outputs[found.full]:
		return t.fresh(found.name)
	}
	return found.in.files.Get(found.full, func() (*File, error) {
		data, err := found.in.store.read(found.full)
		if err != nil {
			return nil, withoutPath(err)
		}
		return NewFile(found.name, data), nil
	})
}

// List returns the sorted names in a directory, without .git.
func (t *Tree) List(dir string) ([]string, error) {
	names, err := t.list(dir)
	t.record(opList, dir)
	if err != nil {
		return nil, &fs.PathError{Op: "list", Path: dir, Err: err}
	}
	return names, nil
}

func (t *Tree) list(dir string) ([]string, error) {
	found, err := t.resolve(dir)
	if err != nil {
		return nil, err
	}
	if !found.mode.IsDir() {
		return nil, fs.ErrNotExist
	}
	return found.in.listings.Get(found.full, func() ([]string, error) {
		names, err := found.in.store.list(found.full)
		return slice.Unique(slices.DeleteFunc(names, IsGitDir)), withoutPath(err)
	})
}

// IsGitDir reports whether a path element names git's own directory, on a file
// system that ignores case too.
func IsGitDir(element string) bool { return strings.EqualFold(element, ".git") }

// Within reports whether name is dir or lies below it.
func Within(dir, name string) bool {
	if dir == "." {
		return name != ".." && !strings.HasPrefix(name, "../") && !path.IsAbs(name) && !IsRemote(name)
	}
	return name == dir || strings.HasPrefix(name, dir+"/")
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
