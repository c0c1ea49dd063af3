package tree

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
)

// overlay lays files, and the directories that lead to them, over a store.
type overlay struct {
	store
	files    map[string]*laidFile // nil for a file that is deleted
	children map[string][]string
}

type laidFile struct {
	mode fs.FileMode
	read func() ([]byte, error) // a symbolic link reads as its destination
}

func fileWith(data []byte) *laidFile {
	return &laidFile{read: func() ([]byte, error) { return data, nil }}
}

func newOverlay(below store) overlay {
	return overlay{store: below, files: map[string]*laidFile{}, children: map[string][]string{}}
}

func (o overlay) add(full string, file *laidFile) {
	o.files[full] = file
	for ; full != "."; full = path.Dir(full) {
		dir := path.Dir(full)
		known := o.children[dir] != nil
		o.children[dir] = append(o.children[dir], path.Base(full))
		if known {
			return
		}
	}
}

func (o overlay) isDeleted(full string) bool {
	file, isLaid := o.files[full]
	return isLaid && file == nil
}

func (o overlay) lstat(full string) (fs.FileMode, error) {
	if o.isDeleted(full) {
		return 0, fs.ErrNotExist
	}
	if file := o.files[full]; file != nil {
		return file.mode, nil
	}
	mode, err := o.store.lstat(full)
	if errors.Is(err, fs.ErrNotExist) && o.children[full] != nil {
		return fs.ModeDir, nil
	}
	return mode, err
}

func (o overlay) readlink(full string) (string, error) {
	if file := o.files[full]; file != nil {
		destination, err := file.read()
		return string(destination), err
	}
	return o.store.readlink(full)
}

func (o overlay) read(full string) ([]byte, error) {
	if file := o.files[full]; file != nil {
		return file.read()
	}
	return o.store.read(full)
}

func (o overlay) list(full string) ([]string, error) {
	names, err := o.store.list(full)
	if errors.Is(err, fs.ErrNotExist) && o.children[full] != nil {
		err = nil
	}
	names = append(names, o.children[full]...)
	return slices.DeleteFunc(names, func(name string) bool { return o.isDeleted(path.Join(full, name)) }), err
}

// WithEdits returns the tree as it would be with these files written. A nil value deletes the file.
func (t *Tree) WithEdits(files map[string][]byte) *Tree {
	edited := newOverlay(t.store)
	for name, data := range files {
		if data == nil {
			edited.files[path.Join(t.prefix, name)] = nil
		} else {
			edited.add(path.Join(t.prefix, name), fileWith(data))
		}
	}
	view := *t
	view.snapshot = t.over(edited).snapshot
	view.history, view.outputs = t.history, t.outputs
	return &view
}

// WithOutputs returns a tree in which the named files exist, whatever lies
// below. Their content comes from the function given to Fresh.
func (t *Tree) WithOutputs(outputs []string) *Tree {
	top := newOverlay(t.store)
	view := t.over(top)
	view.history, view.outputs = t.history, map[string]bool{}
	for _, output := range outputs {
		full := path.Join(t.prefix, output)
		top.add(full, fileWith(nil))
		view.outputs[full] = true
	}
	return view
}

// InMemory returns a tree of these files and no others, so that sources can be
// built before they are written. Nothing is read from the disk.
func InMemory(files map[string][]byte) *Tree {
	root, _ := filepath.Abs("/template-gen") // kustomize wants absolute paths; this fails only without a drive
	memory := newOverlay(emptyStore{})
	for name, data := range files {
		memory.add(path.Clean(name), fileWith(data))
	}
	return &Tree{snapshot: &snapshot{store: memory, boundary: root, prefix: "."}}
}

type emptyStore struct{}

func (emptyStore) lstat(string) (fs.FileMode, error) { return 0, fs.ErrNotExist }
func (emptyStore) readlink(string) (string, error)   { return "", fs.ErrNotExist }
func (emptyStore) read(string) ([]byte, error)       { return nil, fs.ErrNotExist }
func (emptyStore) list(string) ([]string, error)     { return nil, fs.ErrNotExist }
