package tree

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
)

// WithEdits returns the tree as it would be with these files written. A nil value deletes the file.
func (t *Tree) WithEdits(files map[string][]byte) *Tree {
	edited := editedStore{outputStore: newOutputStore(t.store), data: map[string][]byte{}}
	for name, data := range files {
		full := path.Join(t.prefix, name)
		edited.data[full] = data
		if data != nil {
			edited.add(full)
		}
	}
	view := *t
	view.snapshot = &snapshot{store: edited, history: t.history, boundary: t.boundary, prefix: t.prefix, outputs: t.outputs}
	return &view
}

// editedStore lays changed, new and deleted files over a store.
type editedStore struct {
	outputStore
	data map[string][]byte
}

func (e editedStore) isDeleted(full string) bool {
	data, isEdited := e.data[full]
	return isEdited && data == nil
}

func (e editedStore) lstat(full string) (fs.FileMode, error) {
	if e.isDeleted(full) {
		return 0, fs.ErrNotExist
	}
	return e.outputStore.lstat(full)
}

func (e editedStore) read(full string) ([]byte, error) {
	if data := e.data[full]; data != nil {
		return data, nil
	}
	return e.outputStore.read(full)
}

func (e editedStore) list(full string) ([]string, error) {
	names, err := e.outputStore.list(full)
	return slices.DeleteFunc(names, func(name string) bool { return e.isDeleted(path.Join(full, name)) }), err
}

// outputStore lays files that are yet to be built, and their directories, over a store.
type outputStore struct {
	store
	files    map[string]bool
	children map[string][]string
}

func newOutputStore(below store) outputStore {
	return outputStore{store: below, children: map[string][]string{}, files: map[string]bool{}}
}

func (o outputStore) add(full string) {
	o.files[full] = true
	for ; full != "."; full = path.Dir(full) {
		dir := path.Dir(full)
		known := o.children[dir] != nil
		o.children[dir] = append(o.children[dir], path.Base(full))
		if known {
			return
		}
	}
}

func (o outputStore) lstat(full string) (fs.FileMode, error) {
	if o.files[full] {
		return 0, nil
	}
	mode, err := o.store.lstat(full)
	if errors.Is(err, fs.ErrNotExist) && o.children[full] != nil {
		return fs.ModeDir, nil
	}
	return mode, err
}

func (o outputStore) list(full string) ([]string, error) {
	names, err := o.store.list(full)
	if errors.Is(err, fs.ErrNotExist) && o.children[full] != nil {
		err = nil
	}
	return append(names, o.children[full]...), err
}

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
