package tree

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
)

// InMemory returns a tree of these files and no others, so that sources can be
// built before they are written. Nothing is read from the disk.
func InMemory(files map[string][]byte) *Tree {
	root, _ := filepath.Abs("/template-gen") // kustomize wants absolute paths; this fails only without a drive
	empty := &Tree{snapshot: &snapshot{store: emptyStore{}, boundary: root, prefix: "."}}
	return empty.WithOutputs(slices.Collect(maps.Keys(files))).Fresh(func(name string) (*File, error) {
		return NewFile(name, files[name]), nil
	})
}

type emptyStore struct{}

func (emptyStore) lstat(string) (fs.FileMode, error) { return 0, fs.ErrNotExist }
func (emptyStore) readlink(string) (string, error)   { return "", fs.ErrNotExist }
func (emptyStore) read(string) ([]byte, error)       { return nil, fs.ErrNotExist }
func (emptyStore) list(string) ([]string, error)     { return nil, fs.ErrNotExist }
